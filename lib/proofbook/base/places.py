"""Where things are on this machine."""

import os
from pathlib import Path

from platformdirs import user_cache_path

LIBRARY = Path(__file__).resolve().parents[1]
# A wheel carries notebooks/ and params/ inside the package; a checkout has them beside lib/.
SHIPPED = LIBRARY if (LIBRARY / "notebooks").is_dir() else LIBRARY.parents[1]
EXAMPLES = SHIPPED / "params" / "inputs"


def cache_folder() -> Path:
    return Path(os.environ.get("PROOFBOOK_CACHE") or user_cache_path("proofbook")).absolute()


def cache_file(kind: str, name: str) -> Path:
    folder = cache_folder() / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name


def absolute(path: str | os.PathLike[str], start: Path) -> Path:
    """Without following links, so that a link which is pointed elsewhere later shows as a change."""
    return Path(os.path.normpath(start / Path(path).expanduser()))


def public_name(path: Path, cwd: Path) -> str:
    """The relative path of something under the working directory, and only the name of anything else."""
    return path.relative_to(cwd).as_posix() if path.is_relative_to(cwd) and cwd != cwd.parent else path.name

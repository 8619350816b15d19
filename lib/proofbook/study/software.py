"""The code behind a run: proofbook's source, package versions and the user's own modules."""

import platform
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from proofbook.base.digests import digest_files, digest_value, files_under
from proofbook.base.places import LIBRARY
from proofbook.base.sources import is_own_file

# The packages whose versions can move a number in a shipped study, by the name that they are imported as.
_PACKAGES = {
    "proofbook": "proofbook",
    "ahocorasick_rs": "ahocorasick-rs",
    "charset_normalizer": "charset-normalizer",
    "markdown_it": "markdown-it-py",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "papermill": "papermill",
    "pytest": "pytest",
    "scipy": "scipy",
    "simpleeval": "simpleeval",
    "swisseph": "pyswisseph",
    "tzdata": "tzdata",
    "yaml": "pyyaml",
}


@cache
def library_digest() -> str:
    """Taken once a process, so that it stays the digest of the code that was imported."""
    names = [name for name in files_under(LIBRARY) if not name.startswith(("notebooks/", "params/"))]
    return digest_value(
        digest_files(LIBRARY, [name for name in names if name.endswith((".py", ".html", ".css"))])
    )


@cache
def version_of(package: str) -> str | None:
    try:
        return platform.python_version() if package == "python" else metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def own_modules() -> dict[Path, ModuleType]:
    """The imported modules that are neither installed nor proofbook's."""
    files = {getattr(module, "__dict__", {}).get("__file__"): module for module in list(sys.modules.values())}
    return {
        Path(file): module for file, module in files.items() if isinstance(file, str) and is_own_file(file)
    }


def versions(namespaces: Iterable[Mapping[str, Any]] = ()) -> dict[str, str | None]:
    """Of Python, of proofbook's packages, and of any others that the user's code has imported by name."""
    imported = {
        str(value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")).partition(
            "."
        )[0]
        for namespace in namespaces
        for name, value in namespace.items()
        if (isinstance(value, ModuleType) or callable(value)) and not name.startswith("_")
    }
    others = imported - sys.stdlib_module_names - _PACKAGES.keys() - {"", "__main__", "IPython"}
    distributions = metadata.packages_distributions() if others else {}
    packages = {*_PACKAGES.values(), *(each for name in others for each in distributions.get(name, []))}
    return {package: version_of(package) for package in ["python", *sorted(packages)]}


def changes_since(library: str, recorded: Mapping[str, str | None]) -> list[str]:
    """How the software here differs from that of a stamp."""
    moved = [
        f"{name} {then} is now {version_of(name) or 'missing'}"
        for name, then in recorded.items()
        if version_of(name) != then
    ]
    return ["proofbook's source has changed"] * (library != library_digest()) + moved

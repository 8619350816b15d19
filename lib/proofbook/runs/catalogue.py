"""The shipped studies: what they ask, what they take, and copies of them to edit."""

import json
import shutil
import textwrap
from pathlib import Path

from proofbook.base.digests import files_under
from proofbook.base.places import SHIPPED
from proofbook.study.notebook import find_notebook, read_notebook, shipped_notebooks


def _wrapped(text: str, first: str) -> str:
    width = min(shutil.get_terminal_size().columns, 110)
    return textwrap.fill(text, max(width, 60), initial_indent=first, subsequent_indent=" " * len(first))


def overview() -> str:
    notebooks = shipped_notebooks()
    return "\n".join(
        _wrapped(read_notebook(path).opening[1], f"{name:<18}") for name, path in notebooks.items()
    )


def describe(study: str) -> str:
    notebook = find_notebook(study, Path.cwd())
    lines = [_wrapped(notebook.opening[1], f"{notebook.name}: ") or notebook.name, ""]
    for each in notebook.parameters.values():
        default = json.dumps(each.default, ensure_ascii=False) if each.is_literal else each.default
        lines += [
            f"{each.name}: {each.annotation} = {default}" if each.annotation else f"{each.name} = {default}"
        ]
        lines += [_wrapped(each.help, "    ")] if each.help else []
    return "\n".join(lines)


def copy_out(folder: Path) -> tuple[list[str], list[str]]:
    """The files that were copied, and those that were there already."""
    names = [f"{part}/{name}" for part in ("notebooks", "params") for name in files_under(SHIPPED / part)]
    kept = [name for name in names if (folder / name).exists() or (folder / name).is_symlink()]
    copied = [name for name in names if name not in kept]
    for name in copied:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SHIPPED / name, folder / name)
    (folder / "outputs").mkdir(exist_ok=True)
    return copied, kept

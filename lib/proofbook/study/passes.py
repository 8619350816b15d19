"""Did a live kernel make one clean pass through its notebook? Only then can a stamp be true."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from types import ModuleType
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.observing import Reading, Seen
from proofbook.base.phrases import listed, shortened
from proofbook.study import leftovers
from proofbook.study.notebook import Notebook, has_tag, read_notebook
from proofbook.study.parameters import without_defaults
from proofbook.study.session import Execution, Session

Cell = dict[str, Any]

RUN_ALL = "Run All to get a report."
RESTART = "Restart the kernel and Run All."
SAVE = "Save the notebook, restart the kernel and Run All."


class Draft(Exception):
    """Why there is no stamp, and what to do, in one line."""


@dataclass(frozen=True)
class Pass:
    saved: Notebook
    ran: Notebook  # with the source that was executed
    executions: dict[int, Execution]  # by the index of their cell in `ran`
    first: int  # how many of them come before the parameters cell


def clean_pass(session: Session, name: str, folder: Path) -> Pass:
    """Since the parameters cell last ran, each cell down to this one ran once, in order and without error."""
    saved = _saved_notebook(name, folder)
    history = [each for each in session.executions if each.source.strip()]
    cells = [cell for cell in saved.document["cells"] if cell.get("id") not in session.deleted_cells]
    code = [
        (index, cell)
        for index, cell in enumerate(cells)
        if cell["cell_type"] == "code"
        and not has_tag(cell, "skip-execution")
        and (cell["source"].strip() or any(_has_id(cell, each) for each in history))
    ]
    ids = {cell.get("id") for cell in cells}

    def last_run(cell: Cell, before: int) -> int:
        found = next((at for at in reversed(range(before)) if _matches(cell, history[at], ids)), None)
        if found is None:
            raise Draft(f"{_named(cell, cells)} has not run as it is saved. {SAVE}")
        return found

    first = next((at for at, (_, cell) in enumerate(code) if has_tag(cell, "parameters")), 0)
    if not code:
        raise Draft(f"the saved notebook has no code. {SAVE}")
    start = last_run(code[first][1], len(history))
    ran: dict[int, Execution] = {}
    for place, execution in zip_longest(code[first:][: len(history) - start], history[start:]):
        if place is None or not _matches(place[1], execution, ids):
            raise Draft(_out_of_order(place and place[1], execution, cells, ids, set(ran)))
        ran[place[0]] = execution
    before = start
    for index, cell in reversed(code[:first]):
        before = last_run(cell, before)
        ran[index] = history[before]
    for index, execution in ran.items():
        if execution.has_failed and not has_tag(cells[index], "raises-exception"):
            raise Draft(f"{_named(cells[index], cells)} failed. Mend it, then {RUN_ALL}")
    _check_leftovers(history[:start], [ran[index] for index, _ in code[:first]], history[start:], session)
    executed = [_as_run(cell, ran.get(index)) for index, cell in enumerate(cells)]
    return Pass(
        saved, Notebook(saved.path, saved.document | {"cells": executed}), dict(sorted(ran.items())), first
    )


def check_unchanged(seen: Seen, files: dict[str, Reading], reloaded: set[str], code: str) -> None:
    for path in reloaded & seen.modules.keys():
        # A name that was taken from a module keeps its old value when the module is reloaded.
        if len(seen.modules) > 1 or re.search(rf"from\s+[\w.]*\b{re.escape(Path(path).stem)}\s+import", code):
            raise Draft(
                f"{Path(path).name} was reloaded, and names taken from it may be the old ones. {RESTART}"
            )
    inputs = {path: each for path, each in files.items() if path not in seen.written | seen.databases}
    if changed := [path for path, each in (inputs | seen.modules).items() if each.has_changed]:
        names = listed([Path(each).name for each in changed], 3)
        raise Draft(f"{names} changed on disk after it was loaded. {RESTART}")


def _saved_notebook(name: str, folder: Path) -> Notebook:
    """The name is a whole path, or one from the server's folder, which is the kernel's or above it."""
    for path in (folder / name, *(each / name for each in folder.parents), folder / Path(name).name):
        if path.is_file():
            try:
                return read_notebook(path)
            except InputError:
                break
    raise Draft(f"no saved notebook is named {Path(name).name}. {SAVE}")


def _has_id(cell: Cell, execution: Execution) -> bool:
    return bool(execution.cell_id) and execution.cell_id == cell.get("id")


def _matches(cell: Cell, execution: Execution, ids: set[str | None]) -> bool:
    if execution.cell_id and execution.cell_id in ids:
        return _has_id(cell, execution)
    if cell["source"].strip() == execution.source.strip():
        return True
    shape = has_tag(cell, "parameters") and without_defaults(cell["source"])
    return bool(shape) and shape == without_defaults(execution.source)


def _as_run(cell: Cell, execution: Execution | None) -> Cell:
    if execution is None or execution.source.strip() == cell["source"].strip():
        return cell
    return cell | {"source": execution.source}


def _named(cell: Cell, cells: list[Cell]) -> str:
    number = next(at for at, each in enumerate(cells, 1) if each is cell)
    return f"cell {number} ({shortened(cell['source'], 30)})"


def _out_of_order(
    expected: Cell | None, execution: Execution, cells: list[Cell], ids: set[str | None], done: set[int]
) -> str:
    found = [
        at for at, cell in enumerate(cells) if cell["cell_type"] == "code" and _matches(cell, execution, ids)
    ]
    if not found:
        return f"a cell ran that is not in the saved notebook ({shortened(execution.source, 30)}). {SAVE}"
    if expected is None or found[0] in done:
        return f"{_named(cells[found[0]], cells)} ran again since the parameters cell did. {RUN_ALL}"
    return f"{_named(expected, cells)} was skipped, or ran out of order. Save the notebook, then {RUN_ALL}"


def _check_leftovers(
    before: list[Execution], above: list[Execution], below: list[Execution], session: Session
) -> None:
    """`before` is all that ran before the parameters cell, and `above` those of them that stand for a cell."""
    sources = [each.source for each in above + below]
    others = {each.source for each in before} - set(sources)
    namespace = session.shell.user_ns
    gone = leftovers.read_before_bound(sources) & leftovers.bound_by(others) & namespace.keys()
    if gone and not leftovers.hides_its_names(sources):
        raise Draft(
            f"{listed(sorted(gone), 3)} came from a cell that is no longer in the notebook. {RESTART}"
        )
    if altered := leftovers.modules_among(
        leftovers.altered_by(others) - leftovers.altered_by(sources), namespace, session.earlier.modules
    ):
        raise Draft(f"{listed(altered, 3)} was altered by a cell that is not in the notebook. {RESTART}")
    # The cells above the parameters need not run again, so long as nothing has changed what they gave.
    needed = leftovers.read_before_bound(each.source for each in below)
    for execution in above:
        since = [each.source for each in before[before.index(execution) :] if each not in above]
        changed = leftovers.bound_by(since) | leftovers.altered_by(since)
        if names := {
            name
            for name in needed & changed & leftovers.bound_by([execution.source])
            if not isinstance(namespace.get(name), ModuleType)
        }:
            raise Draft(
                f"{listed(sorted(names), 3)} was set again after the cells above the parameters ran. {RUN_ALL}"
            )

"""Runs a notebook's cells in order, as papermill does. Failure is what the kernel replies."""

import math
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any

from proofbook.base.errors import InputError
from proofbook.base.phrases import shortened
from proofbook.runs.kernel import Choice, Died, Halted, Kernel
from proofbook.study.notebook import INJECTED_HEADING, Notebook, has_tag
from proofbook.study.outputs import CellOutputs, Collector

_CALL = "__import__('proofbook.runs.in_kernel').runs.in_kernel.{}()"
_EXIT_SECONDS = 5  # As long as papermill lets a kernel take to shut down.


@dataclass(frozen=True)
class Executed:
    notebook: Notebook
    failure: str | None
    was_interrupted: bool = False


def with_parameters(notebook: Notebook, given: Mapping[str, Any], choice: Choice) -> Notebook:
    """Emptied, and with a cell after the parameters that sets those that were given, and no others."""
    prepared = notebook.emptied()
    if given:
        cells = prepared.document["cells"]
        after = next((at + 1 for at, cell in enumerate(cells) if has_tag(cell, "parameters")), None)
        cell: dict[str, Any] = {
            "id": "injected-parameters",
            "cell_type": "code",
            "source": _assignments(given, choice),
            "metadata": {"tags": ["injected-parameters"]},
            "outputs": [],
            "execution_count": None,
        }
        first_code = next((at for at, each in enumerate(cells) if each["cell_type"] == "code"), len(cells))
        cells.insert(after or first_code, cell)
    return prepared


def _assignments(given: Mapping[str, Any], choice: Choice) -> str:
    if choice.language == "python":
        return INJECTED_HEADING + "".join(f"{name} = {_python(value)}\n" for name, value in given.items())
    # Importing papermill loads every engine that is installed, which can take as long as ten small runs.
    from papermill.exceptions import PapermillException
    from papermill.translators import translate_parameters

    try:
        return str(translate_parameters(choice.name, choice.language, dict(given)))
    except PapermillException:
        raise InputError(f"parameters cannot be passed to a notebook in {choice.language}") from None


def _python(value: Any) -> str:
    match value:
        case dict():
            return "{" + ", ".join(f"{_python(key)}: {_python(each)}" for key, each in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_python, value)) + "]"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | int() | float():
            return str(value)
    return repr(str(value))


def run_cells(
    kernel: Kernel, notebook: Notebook, is_ours: bool, log: Callable[[str], str] | None
) -> Executed:
    """Fills in `notebook`'s outputs. With `log`, what it makes of each text is printed as it comes."""
    collector, collected = Collector(), {}
    outputs, place = CellOutputs(), ""
    failure, was_interrupted = None, False

    def listen(kind: str, content: dict[str, Any]) -> None:
        collector.add(outputs, kind, content)
        if log and kind in ("stream", "execute_result", "display_data"):
            text = content["text"] if kind == "stream" else content["data"].get("text/plain", "") + "\n"
            print(log(text), end="", file=sys.stderr, flush=True)

    try:
        kernel.wait_until_ready()
        number = 0
        for index, cell in enumerate(notebook.document["cells"]):
            number += not has_tag(cell, "injected-parameters")
            if cell["cell_type"] != "code" or not cell["source"].strip() or has_tag(cell, "skip-execution"):
                continue
            place = f"cell {number} ({shortened(cell['source'], 40)})"
            outputs = collected[index] = CellOutputs()
            reply = kernel.execute(cell["source"], listen)
            cell["execution_count"] = reply.get("execution_count")
            if reply["status"] != "ok" and not has_tag(cell, "raises-exception"):
                failure = _worded(reply, place)
                break
        if is_ours:
            reply = kernel.execute(_CALL.format("hand_over"), listen, silent=True)
            failure = failure or (None if reply["status"] == "ok" else _worded(reply, "stamping"))
            kernel.deadline = monotonic() + _EXIT_SECONDS
            with suppress(Halted, Died):
                kernel.execute(_CALL.format("wind_up"), lambda *_: None, silent=True)
        else:
            kernel.shut_down(_EXIT_SECONDS)
    except Died:
        failure = f"the kernel died in {place}" if place else "the kernel did not start"
    except (Halted, KeyboardInterrupt) as cause:
        was_interrupted = isinstance(cause, KeyboardInterrupt)
        why = "it was stopped" if was_interrupted or kernel.stop.is_set() else "its time ran out"
        failure = f"{why} in {place}" if place else f"{why} before the first cell"
        kernel.wind_down(listen)
    for index, each in collected.items():
        notebook.document["cells"][index]["outputs"] = collector.outputs(each)
    return Executed(notebook, failure, was_interrupted)


def _worded(reply: dict[str, Any], place: str) -> str:
    name, value = reply.get("ename", "an error"), str(reply.get("evalue", ""))
    if name == InputError.__name__:
        return value
    if name == "SystemExit":
        return f"{place} called sys.exit, so the notebook did not run to its end"
    return f"{place} raised {name}: {shortened(value, 300)}".removesuffix(": ")

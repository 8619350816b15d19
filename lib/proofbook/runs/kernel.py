"""Executes a notebook through papermill, on a kernel from the launcher."""

import logging
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from time import monotonic
from typing import Any

import nbformat
import papermill
import psutil
import zmq
import zmq.asyncio
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from papermill.parameterize import parameterize_notebook

from proofbook.base.errors import InputError
from proofbook.base.phrases import shortened
from proofbook.base.processes import end_process_tree
from proofbook.runs.launcher import Launcher
from proofbook.study.notebook import Notebook

# Failures are reported once, by the caller.
logging.getLogger("papermill").addHandler(logging.NullHandler())

# The last one makes ipykernel drop the output of subprocesses.
_NOT_INHERITED = ("PYTHONSTARTUP", "MPLBACKEND", "PYTEST_CURRENT_TEST")
_KERNEL_OPTIONS = (
    "--HistoryManager.enabled=False",
    "--log-level=ERROR",
    # IPython's own exit() only asks the kernel to stop soon, and lets the next cells race it.
    "--IPKernelApp.exec_lines=from sys import exit, exit as quit",
)


@dataclass(frozen=True)
class Executed:
    document: dict[str, Any]
    failure: str | None


class _Client(AsyncKernelClient):
    async def wait_for_ready(self, timeout: float | None = None) -> None:
        """Ready once output arrives. The stock client then waits out a fifth of a second of silence."""
        deadline = monotonic() + (timeout or 60)
        while monotonic() < deadline and await self._async_is_alive():
            self.kernel_info()
            with suppress(Empty):
                await self._async_get_shell_msg(timeout=1)
                await self._async_get_iopub_msg(timeout=0.02)
                return
        raise DeadKernelError("the kernel did not start")


class _Manager(AsyncKernelManager):
    """Adopts a kernel that the launcher starts: this interpreter, whatever kernelspecs are installed."""

    process: psutil.Process | None = None
    connected: _Client | None = None

    @property
    def kernel_spec(self) -> KernelSpec:
        return KernelSpec(language="python")

    @property
    def has_kernel(self) -> bool:
        return self.process is not None

    async def is_alive(self) -> bool:  # type: ignore[override]
        try:
            return bool(self.process and self.process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False

    _async_is_alive = is_alive

    def client(self, **kwargs: Any) -> _Client:  # type: ignore[override]
        context = zmq.asyncio.Context()
        context.setsockopt(zmq.RECONNECT_IVL, 5)  # The kernel is listening within milliseconds.
        self.connected = _Client(parent=self, context=context, **self.get_connection_info(session=True))
        return self.connected

    def close(self) -> None:
        if self.process:
            end_process_tree(self.process)
        if self.connected:
            self.connected.stop_channels()
            self.connected.context.destroy(linger=0)


def execute(
    launcher: Launcher,
    notebook: Notebook,
    parameters: Mapping[str, Any],
    cwd: Path,
    scratch: Path,
    env: Mapping[str, str],
    modules: Sequence[str],
) -> Executed:
    """Success means that every cell ran to its end. `scratch` is a private folder for this kernel alone."""
    document = _prepared(notebook, parameters)
    sockets = (
        {"transport": "ipc", "ip": str(scratch / "k")} if zmq.has("ipc") and sys.platform != "win32" else {}
    )
    manager = _Manager(connection_file=str(scratch / "kernel.json"), **sockets)
    manager.write_connection_file()
    for name in ("profile", "tmp"):
        (scratch / name).mkdir()
    private = {"IPYTHONDIR": str(scratch / "profile"), "TMPDIR": str(scratch / "tmp")}
    inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
    arguments = ["-f", manager.connection_file, *_KERNEL_OPTIONS]
    reached: list[int] = []
    failure = None

    def note_cell(cell: Any, cell_index: int) -> None:
        # Papermill works on a copy and, after a failure, rearranges it; these are the cells that ran.
        document.cells[cell_index] = cell
        reached.append(cell_index)

    try:
        manager.process = launcher.start(arguments, cwd, inherited | private | dict(env), modules)
        papermill.execute_notebook(
            document,
            None,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            km=manager,
            on_cell_start=note_cell,
            record_timing=False,
            force_raise_errors=True,
        )
    except papermill.PapermillExecutionError:
        pass  # Worded below, together with the `sys.exit(0)` that papermill takes for success.
    except DeadKernelError:
        if launcher.is_closed:
            raise InputError("stopped before it finished") from None
        failure = (
            f"the kernel died in {_place(document, reached[-1])}" if reached else "the kernel did not start"
        )
    finally:
        manager.close()
    return Executed(document, failure or _first_error(document))


def _prepared(notebook: Notebook, parameters: Mapping[str, Any]) -> Any:
    document = nbformat.from_dict(notebook.document)
    document.nbformat, document.nbformat_minor = 4, 5
    # Other metadata may name a person or a machine, and none of it is needed.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    document.metadata = {"kernelspec": kernel, "language_info": {"name": "python"}, "papermill": {}}
    for index, cell in enumerate(document.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.get("metadata", {}).get("tags", []), "papermill": {}}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return parameterize_notebook(document, dict(parameters)) if parameters else document


def _first_error(document: Any) -> str | None:
    for index, cell in enumerate(document.cells):
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                if output.ename == InputError.__name__:
                    return str(output.evalue)
                if output.ename == "SystemExit":
                    return (
                        f"{_place(document, index)} called sys.exit, so the notebook did not run to its end"
                    )
                return f"{_place(document, index)} raised {output.ename}: {shortened(output.evalue, 300)}"
    return None


def _place(document: Any, index: int) -> str:
    """A cell by its number in the user's notebook, which has no injected cell, and by how it starts."""
    number = sum("injected-parameters" not in cell.metadata.tags for cell in document.cells[: index + 1])
    return f"cell {number} ({shortened(document.cells[index].source, 40)})"

"""Follows a kernel from the moment that proofbook is imported: each cell that runs, and what it uses."""

import ast
import os
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proofbook.base import observing
from proofbook.base.observing import Reading, Seen
from proofbook.base.sources import is_own_file
from proofbook.study.context import RunContext
from proofbook.study.outputs import CellOutputs, Collector

MAX_EXECUTIONS = 2_000

_NEVER = 2**63


@dataclass(eq=False)
class Execution:
    source: str
    cell_id: str | None = None
    count: int | None = None
    has_failed: bool = False
    seen: Seen = field(default_factory=Seen)
    ended_ns: int = _NEVER
    outputs: CellOutputs = field(default_factory=CellOutputs)
    request: str = ""


class Session:
    """Under `proofbook run` the runner knows the cells, so one execution stands for the whole notebook."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.context = RunContext.take()
        self.executions: deque[Execution] = deque(maxlen=MAX_EXECUTIONS)
        self.collector = Collector()
        self.earlier = Seen()
        self.reloaded: set[str] = set()  # with other source than before
        self.deleted_cells: set[str] = set()
        self.is_interactive = False
        self.first_cwd = Path(shell.starting_dir)
        self.way: Any = None  # of the `Study` that a run of the command has made
        self._depth = 0
        self._seen = Seen()
        observing.start(self._seen)
        if self.context:
            observing.leave_out(self.context.scratch)
            observing.on_variable_set.append(self.context.note_variable)
            self.executions.append(Execution("", seen=self._seen))
            return
        observing.leave_out(shell.ipython_dir)
        importing = self._recall_history()
        self._begin()
        self._seen.update(importing)
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)
        self._listen()

    @property
    def notebook_name(self) -> str | None:
        """The saved notebook, as JupyterLab or VS Code names it."""
        name = os.environ.get("JPY_SESSION_NAME") or self.shell.user_ns.get("__vsc_ipynb_file__")
        if name and not self.is_interactive:
            import psutil

            with suppress(psutil.Error):  # papermill, started from a notebook, hands that one's name on.
                if psutil.Process(os.getppid()).environ().get("JPY_SESSION_NAME") == name:
                    return None
        return name

    def _begin(self, _: Any = None) -> None:
        self._depth += 1
        if self._depth > 1:  # A magic such as %%capture runs a cell within a cell.
            return
        request = self.shell.kernel.get_parent()
        content, about = request.get("content", {}), request.get("metadata") or {}
        execution = Execution(content.get("code", ""), about.get("cellId"), self.shell.execution_count)
        execution.request = request.get("header", {}).get("msg_id", "")
        self.is_interactive = bool(content.get("allow_stdin"))
        self.deleted_cells.update(about.get("deletedCells") or [])
        self.deleted_cells.discard(execution.cell_id or "")  # Its deletion was undone.
        for earlier in self.executions:
            if execution.cell_id and earlier.cell_id == execution.cell_id:
                self.collector.clear(earlier.outputs)
        self.executions.append(execution)
        self._observe(execution.seen)

    def _end(self, result: Any) -> None:
        self._depth = max(self._depth - 1, 0)
        if not self._depth and self.executions[-1].ended_ns == _NEVER:
            self.executions[-1].has_failed = not (result and result.success)
            self.executions[-1].count = result and result.execution_count
            self.executions[-1].ended_ns = time.time_ns()
            self._observe(Seen())  # Between cells, only the loading of a module matters.

    def _observe(self, seen: Seen) -> None:
        self.note_modules()
        observing.active[:] = [seen if each is self._seen else each for each in observing.active]
        self._seen = seen

    def note_modules(self) -> None:
        """Keeps what may outlast its cell: the modules that were loaded, and the latest reading of each file."""
        seen, earlier = self._seen, self.earlier
        self.reloaded |= {
            file
            for file in seen.reloaded & earlier.modules.keys()
            if seen.modules[file].digest != earlier.modules[file].digest
        }
        earlier.modules |= seen.modules
        earlier.read |= seen.read
        for file in seen.modules:
            earlier.imports[file], earlier.by_module[file] = seen.imports.get(file, set()), Seen()
        for file in seen.by_module.keys() & earlier.modules.keys():
            earlier.by_module[file].unseen |= seen.by_module[file].unseen
            earlier.by_module[file].read |= seen.by_module[file].read
            earlier.by_module[file].environment |= seen.by_module[file].environment

    def _listen(self) -> None:
        """A report made in the kernel needs the outputs, which the kernel itself does not keep."""
        session = self.shell.kernel.session
        send = session.send

        def send_and_keep(*arguments: Any, **options: Any) -> Any:
            message = send(*arguments, **options)
            if message and not message["msg_type"].endswith(("_reply", "status", "_input")):
                request = message["parent_header"].get("msg_id")
                cell = next(
                    (each for each in reversed(list(self.executions)) if each.request == request), None
                )
                with suppress(
                    KeyError, TypeError, ValueError
                ):  # A widget's odd message must not break a cell.
                    content = session.unpack(session.pack(message["content"]))
                    self.collector.add(cell.outputs if cell else CellOutputs(), message["msg_type"], content)
            return message

        session.send = send_and_keep

    def _recall_history(self) -> Seen:
        """What ran before the import was not observed, but its strings and imports tell much.

        Returns those of the cell that is running.
        """
        history = self.shell.history_manager
        sources = history.input_hist_raw[1:]
        failed = getattr(history, "exceptions", {})
        current = self.shell.kernel.get_parent().get("content", {}).get("code", "")
        if not sources or sources[-1].strip() != current.strip():
            sources.append(current)
        for count, source in enumerate(sources, 1):
            execution = Execution(source, count=count, has_failed=count in failed, ended_ns=0)
            self._observe(execution.seen)
            with suppress(SyntaxError, ValueError):
                tree = ast.parse(self.shell.transform_cell(source))
                observing.note_code(compile(tree, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT))
                if count < len(sources) and _calls_in(tree):
                    execution.seen.unseen.add("the cells that ran before proofbook was imported")
            self.executions.append(execution)
        self._observe(Seen())
        self._recall_modules()
        return self.executions.pop().seen

    def _recall_modules(self) -> None:
        import psutil

        started = psutil.Process().create_time()

        def as_loaded(path: str) -> Reading:
            """One that was saved since the kernel started may have been loaded before that."""
            with observing.unobserved():
                reading = Reading.of(path)
            return reading if reading and Path(path).stat().st_mtime < started + 1 else Reading(path, (0,))

        for file in own_modules():
            self._observe(seen := Seen())
            seen.modules[file], seen.by_module[file] = as_loaded(file), Seen()
            with observing.unobserved(), suppress(SyntaxError, ValueError):
                tree = ast.parse(Path(file).read_bytes())
                observing.note_code(compile(tree, file, "exec"))
                if any(
                    _calls_in(each)
                    for each in tree.body
                    if not isinstance(each, ast.FunctionDef | ast.ClassDef)
                ):
                    seen.by_module[file].read = {
                        path: as_loaded(path) for path, each in seen.named.items() if each.signature
                    }
                    seen.by_module[file].unseen.add("the modules that loaded before proofbook was imported")


def own_modules() -> dict[str, str]:
    """The top-level name of each of the user's modules that is loaded, by its file."""
    files = {
        getattr(module, "__dict__", {}).get("__file__"): name for name, module in list(sys.modules.items())
    }
    return {
        file: name.partition(".")[0]
        for file, name in files.items()
        if isinstance(file, str) and is_own_file(file)
    }


def _calls_in(tree: ast.AST) -> bool:
    return any(isinstance(node, ast.Call) and ast.unparse(node.func) != "print" for node in ast.walk(tree))


_session: Session | None = None


def current() -> Session | None:
    """This kernel's session, which starts at the first call; `None` outside a kernel."""
    global _session
    if _session is None and "ipykernel" in sys.modules:
        from IPython.core.getipython import get_ipython

        shell = get_ipython()
        if hasattr(shell, "kernel"):
            _session = Session(shell)
    return _session

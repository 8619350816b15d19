"""What runs inside a kernel of `proofbook run`, before the first cell and after the last."""

import atexit
import gc
import io
import json
import os
import sys
import tempfile
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import zmq
from ipykernel.iostream import OutStream
from ipykernel.kernelapp import IPKernelApp

from proofbook.study import folder, session, software, ways

# Together these bound the memory that a flood of output can take on its way to the runner.
_FLUSH_CHARACTERS = 500_000
_QUEUED_MESSAGES = 50

# Not matplotlib_inline: imported before there is a shell, it would drop every figure.
_NEEDED_BY_EVERY_RUN = (
    *("ipykernel.ipkernel", "tornado.platform.asyncio", "IPython.core.debugger", "IPython.core.oinspect"),
    *(
        "IPython.core.completerlib",
        "IPython.core.logger",
        "IPython.core.pylabtools",
        "IPython.extensions.storemagic",
    ),
    "pandas",
)


def _leave_out_debugger() -> None:
    """Nobody can attach to such a kernel, and debugpy is slow to load."""
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    import_module("ipykernel.debugger")
    del sys.modules["debugpy"]


class Stream(OutStream):
    """Makes a cell that prints faster than the runner reads wait for it."""

    _pending = 0

    def write(self, string: str) -> int:
        for start in range(0, len(string) or 1, _FLUSH_CHARACTERS):
            self._pending += super().write(string[start : start + _FLUSH_CHARACTERS]) or 0
            if self._pending >= _FLUSH_CHARACTERS:
                self._pending = 0
                self.flush()  # type: ignore[no-untyped-call]
        return len(string)


class _Forgetful(dict[int, list[Any]]):
    def __missing__(self, _: int) -> list[Any]:
        return []


class App(IPKernelApp):
    def log_connection_info(self) -> None:
        """Its banner about Ctrl-C is for people who start a kernel by hand."""

    def init_iopub(self, context: Any) -> None:
        context.setsockopt(zmq.SNDHWM, _QUEUED_MESSAGES)
        super().init_iopub(context)  # type: ignore[no-untyped-call]
        self.iopub_thread.socket.setsockopt(zmq.XPUB_NODROP, 1)


def be_kernel(request: dict[str, Any]) -> None:
    _leave_out_debugger()
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    tempfile.tempdir = None
    if "matplotlib" in sys.modules and Path("matplotlibrc").is_file():  # It was imported in another folder.
        sys.modules["matplotlib"].rc_file("matplotlibrc")
    if "pandas" in sys.modules:  # Imported with no kernel in sight, it took this for a terminal.
        sys.modules["pandas"].set_option("display.max_columns", 20)
    # As in any notebook, the user's modules can be imported; but they cannot shadow the standard library.
    sys.path.insert(next((at for at, each in enumerate(sys.path) if each.endswith("-packages")), 0), "")
    sys.argv = ["ipykernel"]
    options = ["--HistoryManager.enabled=False", "--log-level=ERROR"]
    options.append(f"--IPKernelApp.outstream_class={__spec__.name}.Stream")
    if sys.platform != "win32":  # The kernel then ends itself, should the helper be killed too.
        options.append(f"--IPKernelApp.parent_handle={os.getppid()}")
    app: Any = App.instance()
    app.initialize([*request["arguments"], *options])
    # IPython's own exit() only asks the kernel to stop soon, and lets the next cells race it.
    app.shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    for handler in (app.close, app.shell.atexit_operations, app.iopub_thread.stop):
        atexit.unregister(handler)
    app.shell.history_manager.outputs = _Forgetful()  # Or it would keep a copy of all that is printed.
    session.current()
    app.start()


def hand_over() -> None:
    current = session.current()
    assert current
    ways.hand_over(current)


def wind_up() -> None:
    """What Python does at exit, but for unloading its modules, which would take as long as a small run."""
    for stop_workers in reversed(threading._threading_atexits):  # type: ignore[attr-defined]
        stop_workers()
    for thread in threading.enumerate():
        is_the_kernels = thread is threading.main_thread() or type(thread).__module__.startswith("ipykernel")
        if not thread.daemon and not is_the_kernels:
            thread.join()
    atexit._run_exitfuncs()
    app: Any = App.instance()
    # Dropped first, or `reset` would search all that they hold for cycles while it was still in use.
    for name in [each for each in app.shell.user_ns if not str(each).startswith("_")]:
        app.shell.user_ns.pop(name, None)
    app.shell.reset(new_session=False)
    gc.collect()
    folder.flush_open_files()  # Those that a module still holds.


def warm_up() -> None:
    """Does once, before any fork, what every run would otherwise do first."""
    _leave_out_debugger()
    for name in _NEEDED_BY_EVERY_RUN:
        with suppress(ImportError):
            import_module(name)
    software.versions()
    software.library_digest()


@cache
def warm_up_pyplot() -> None:
    """Drawing once loads the backend and looks up the fonts, in a figure that pyplot never hears of."""
    import pandas as pd
    from matplotlib.figure import Figure

    for name in ("matplotlib.pyplot", "pandas.plotting._matplotlib"):
        import_module(name)
    pd.DataFrame({"a": [0.5]}).to_html()
    figure = Figure()
    figure.add_subplot(title="a").plot([0.5, 1.5])
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")


if __name__ == "__main__":
    be_kernel(json.load(sys.stdin))

"""Starts kernels quickly, and makes sure that none outlives the command that wanted it.

Importing pandas and matplotlib is most of a small run. So one helper process imports them once
and forks a real ipykernel for each run; where forking is unsafe (macOS, Windows) it starts a
fresh interpreter instead. The helper waits on a pipe from its owner. However the owner ends, even
by SIGKILL, the pipe closes, and the helper ends every kernel and removes their scratch folder.
"""

import atexit
import gc
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import psutil

from proofbook.base.errors import InputError
from proofbook.base.processes import end_process_tree

FRESH_KERNELS = "PROOFBOOK_FRESH_KERNELS"

# A socket's path must fit in 107 bytes, and the names below the scratch folder take up to 45.
_LONGEST_TEMP_FOLDER = 55
# Not matplotlib_inline: imported before there is a shell, it would drop every figure.
_PRELOADED = ("ipykernel.kernelapp", "ipykernel.ipkernel", "ipykernel.debugger", "proofbook.study.record")
_HELPER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # The helper must have one thread when it forks.
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # A set must iterate alike in every run.
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # Or importing the debugger prints a warning.
    # A kernel sets this as it starts, which is too late for a matplotlib that is already imported.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
_SELF = [sys.executable, "-P", "-m", __spec__.name]


class Launcher:
    """The owner's end of the helper."""

    def __init__(self, modules: Iterable[str]) -> None:
        too_long = os.name == "posix" and len(os.fsencode(tempfile.gettempdir())) > _LONGEST_TEMP_FOLDER
        self.scratch = Path(tempfile.mkdtemp(prefix="pb-", dir="/tmp" if too_long else None)).resolve()
        self._lock = threading.Lock()
        self._helper = subprocess.Popen(
            [*_SELF, "serve", str(self.scratch), *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _HELPER_ENVIRONMENT,
            cwd=self.scratch.parent,
            start_new_session=True,
            text=True,
        )
        atexit.register(self.close)

    @property
    def is_alive(self) -> bool:
        return self._helper.poll() is None

    @property
    def is_closed(self) -> bool:
        return bool(self._helper.stdin and self._helper.stdin.closed)

    def start(
        self, arguments: list[str], cwd: Path, env: Mapping[str, str], modules: Iterable[str]
    ) -> psutil.Process:
        assert self._helper.stdin and self._helper.stdout
        request = {"arguments": arguments, "cwd": str(cwd), "env": dict(env), "modules": list(modules)}
        try:
            with self._lock:
                print(json.dumps(request), file=self._helper.stdin, flush=True)
                return psutil.Process(int(self._helper.stdout.readline()))
        except (OSError, ValueError, psutil.Error):
            raise InputError(
                "could not start a kernel; the cause, if there is one to show, is above"
            ) from None

    def close(self) -> None:
        assert self._helper.stdin
        with suppress(OSError):
            self._helper.stdin.close()
        self._helper.wait()


_shared: dict[bool, Launcher] = {}
_sharing = threading.Lock()


def launcher(modules: Iterable[str] = ()) -> Launcher:
    """This process's launcher, which begins to import `modules` as soon as it is first asked for."""
    with _sharing:
        if _forks() not in _shared or not _shared[_forks()].is_alive:
            _shared[_forks()] = Launcher(modules)
        return _shared[_forks()]


def _forks() -> bool:
    return sys.platform == "linux" and not os.environ.get(FRESH_KERNELS)


def _serve(scratch: str, modules: list[str]) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The owner's standard output may be promised to --json.
    try:
        if _forks():
            _warm_up(modules)
        for line in sys.stdin:
            _reap()
            print(_start(json.loads(line), replies), file=replies, flush=True)
    except BrokenPipeError:
        pass
    finally:
        kernels = psutil.Process().children()
        for kernel in kernels:
            end_process_tree(kernel)
        psutil.wait_procs(kernels, timeout=5)
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)  # The owner is waiting, and unloading pandas would only keep it longer.


def _reap() -> None:
    psutil.wait_procs(
        [each for each in psutil.Process().children() if each.status() == psutil.STATUS_ZOMBIE], 0
    )


def _preload(modules: Iterable[str]) -> None:
    for name in modules:
        with suppress(ImportError):  # The name may be a function's; and the kernel reports a real fault.
            import_module(name)
    gc.freeze()


def _warm_up(modules: list[str]) -> None:
    """Does once what every run would otherwise do first: load drawing backends and look up versions."""
    gc.disable()
    _preload([*_PRELOADED, *modules])
    import matplotlib

    from proofbook.base.theme import canvas
    from proofbook.study import parameters, pictures, software

    with matplotlib.rc_context():
        pictures.rendered(canvas("warm", 1)[0], "", "")
    parameters.Parameter("warm", "list[int] | None", None, "").read("1")
    software.versions()
    software.library_digest()
    gc.enable()


def _start(request: dict[str, Any], replies: Any) -> int:
    if not _forks():
        kernel = subprocess.Popen(
            [*_SELF, "kernel"], stdin=subprocess.PIPE, start_new_session=True, text=True
        )
        assert kernel.stdin
        with kernel.stdin:
            json.dump(request, kernel.stdin)
        return kernel.pid
    _preload(request["modules"])
    if pid := os.fork():
        return pid
    try:
        import numpy as np

        os.setsid()
        replies.close()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        np.random.seed()  # Or every kernel would draw the same "random" numbers.
        _be_kernel(request)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _be_kernel(request: dict[str, Any]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    tempfile.tempdir = None
    # As in any notebook, the user's modules can be imported; but they cannot shadow the standard library.
    sys.path.insert(next((at for at, each in enumerate(sys.path) if each.endswith("-packages")), 0), "")
    # With a parent handle the kernel ends itself, should the helper be killed too.
    watch = [] if sys.platform == "win32" else [f"--IPKernelApp.parent_handle={os.getppid()}"]
    sys.argv = ["ipykernel", *request["arguments"], *watch]
    IPKernelApp.launch_instance()


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        _serve(sys.argv[2], sys.argv[3:])
    else:
        _be_kernel(json.load(sys.stdin))

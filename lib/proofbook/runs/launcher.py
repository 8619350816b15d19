"""Starts kernels quickly.

Importing pandas and matplotlib is most of a small run. So the supervisor's helper imports them once
and forks a real ipykernel for each run. Where forking is unsafe (macOS, Windows) it starts a fresh
interpreter instead.
"""

import atexit
import gc
import json
import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib import import_module
from typing import Any

from proofbook.base.supervisor import Supervisor, serve

FRESH_KERNELS = "PROOFBOOK_FRESH_KERNELS"

_HELPER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # The helper must have one thread when it forks.
    "OMP_NUM_THREADS": "1",
    # glibc would hand freed arrays back to the system, and fault their pages in again for the next ones.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0"),  # A set must iterate alike in every run.
    # A kernel sets this as it starts, which is too late for a matplotlib that is already imported.
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
}
_IN_KERNEL = "proofbook.runs.in_kernel"

_shared: dict[bool, Supervisor] = {}
_sharing = threading.Lock()


def launcher(modules: Iterable[str] = ()) -> Supervisor:
    """This process's launcher, which begins to import `modules` as soon as it is first asked for."""
    with _sharing:
        if _forks() not in _shared or not _shared[_forks()].is_alive:
            _shared[_forks()] = Supervisor(__spec__.name, list(modules), _HELPER_ENVIRONMENT)
            atexit.register(_shared[_forks()].close)
        return _shared[_forks()]


def _forks() -> bool:
    return sys.platform == "linux" and not os.environ.get(FRESH_KERNELS)


def _prepare() -> Callable[[dict[str, Any], int], int]:
    if _forks():
        gc.disable()
        import_module(_IN_KERNEL).warm_up()
        _preload(sys.argv[2:])
    return _start


def _preload(modules: Iterable[str]) -> None:
    gc.disable()
    for name in modules:
        module, _, attribute = name.partition(":")
        with suppress(ImportError, AttributeError):  # The kernel reports a real fault.
            getattr(import_module(module), attribute or "__name__")
        if module == "matplotlib.pyplot":
            import_module(_IN_KERNEL).warm_up_pyplot()
    gc.freeze()
    gc.enable()


def _start(request: dict[str, Any], replies: int) -> int:
    """`request` has the `cwd` and `env`, and the `command` of another kernel or the `arguments` of ours."""
    if "command" in request or not _forks():
        is_ours = "command" not in request
        try:
            kernel = subprocess.Popen(
                [sys.executable, "-P", "-m", _IN_KERNEL] if is_ours else request["command"],
                stdin=subprocess.PIPE,
                cwd=request["cwd"],
                env=None if is_ours else request["env"],
                start_new_session=True,
                text=True,
            )
        except OSError as error:
            print(error, file=sys.stderr)
            return -1
        with suppress(OSError), kernel.stdin:  # type: ignore[union-attr]
            kernel.stdin.write(json.dumps(request) if is_ours else "")  # type: ignore[union-attr]
        return kernel.pid
    _preload(request["modules"])
    if pid := os.fork():
        return pid
    try:
        import numpy as np

        os.setsid()
        os.close(replies)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        np.random.seed()  # Or every kernel would draw the same "random" numbers.
        import_module(_IN_KERNEL).be_kernel(request)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


if __name__ == "__main__":
    serve(sys.argv[1], _prepare)

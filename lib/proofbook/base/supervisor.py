"""Makes sure that no kernel or command outlives the process that wanted it, and that none leaves a file.

A helper process waits on a pipe from its owner. However the owner ends, even by SIGKILL, the pipe
closes, and the helper ends every process in its care and removes their scratch folder.
"""

import json
import os
import shutil
import stat
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

# How long a process has to clean up, between being asked to end and being killed.
GRACE_SECONDS = 3.0

# A helper within a kernel is killed with it, so it keeps its files where the kernel's own are removed.
OUTER_SCRATCH = "PROOFBOOK_OUTER_SCRATCH"

# A socket's path must fit in 107 bytes, and the names below the scratch folder take up to 45.
_LONGEST_TEMP_FOLDER = 55


class Supervisor:
    """The owner's end. Threads may share one. `module` is run as the helper, and must call `serve`."""

    def __init__(
        self, module: str = __name__, arguments: Sequence[str] = (), env: Mapping[str, str] | None = None
    ) -> None:
        parent = os.environ.get(OUTER_SCRATCH, "")
        parent = parent if parent and Path(parent).is_dir() else tempfile.gettempdir()
        too_long = os.name == "posix" and len(os.fsencode(parent)) > _LONGEST_TEMP_FOLDER
        self.scratch = Path(tempfile.mkdtemp(prefix="pb-", dir="/tmp" if too_long else parent)).resolve()
        self._lock = threading.Lock()
        self._helper = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(self.scratch), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **(env or {})},
            cwd=self.scratch.parent,
            start_new_session=True,
            text=True,
        )

    @property
    def is_alive(self) -> bool:
        return self._helper.poll() is None

    def watch(self, pid: int) -> None:
        self._send({"watch": pid})

    def end(self, pid: int) -> None:
        """Has the helper kill a process in its care, with all that it started. This does not wait."""
        with suppress(OSError, ValueError):
            self._send({"end": pid})

    def start(self, request: Mapping[str, Any]) -> psutil.Process:
        """Has the helper start a process itself."""
        assert self._helper.stdout
        with self._lock:
            print(json.dumps({"start": request}), file=self._helper.stdin, flush=True)
            return psutil.Process(int(self._helper.stdout.readline()))

    def close(self) -> None:
        with self._lock, suppress(OSError, ValueError):
            self._helper.communicate()

    def _send(self, message: dict[str, Any]) -> None:
        with self._lock:
            print(json.dumps(message), file=self._helper.stdin, flush=True)


def serve(scratch: str, prepare: Callable[[], Callable[[dict[str, Any], int], int]] | None = None) -> None:
    """The helper's end. `prepare` gives the function that starts a process, which must close the descriptor."""
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The owner's standard output may be promised to --json.
    in_care: dict[int, psutil.Process] = {}
    try:
        _adopt_orphans()
        start = prepare() if prepare else None
        for message in map(json.loads, sys.stdin):
            if start and "start" in message:
                print(pid := start(message["start"], replies.fileno()), file=replies, flush=True)
                message = {"watch": pid}
            if "watch" in message:
                with suppress(psutil.Error):
                    in_care[message["watch"]] = psutil.Process(message["watch"])
            elif process := in_care.pop(message["end"], None):
                end_process_tree(process)
            _reap()
    except BrokenPipeError:
        pass
    finally:
        for process in in_care.values():
            ask_to_end(process)
        psutil.wait_procs(in_care.values(), GRACE_SECONDS)
        left = [*in_care.values(), *psutil.Process().children()]
        for process in left:
            end_process_tree(process)
        psutil.wait_procs(left, GRACE_SECONDS)
        remove_folder(Path(scratch))
    os._exit(0)  # The owner is waiting, and unloading pandas would only keep it longer.


def ask_to_end(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        # On Windows, ending a process is killing it, and its children could not be found afterwards.
        (end_process_tree if sys.platform == "win32" else psutil.Process.terminate)(process)


def end_process_tree(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, 9)  # Its group also holds the children whose own parent has gone.


def remove_folder(folder: Path) -> None:
    """Even where a test has left something read-only in it."""
    shutil.rmtree(folder, ignore_errors=True)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in ["", *folders, *files]):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)


def _adopt_orphans() -> None:
    """On Linux, a daemon that a kernel leaves behind then becomes the helper's child, and ends with it."""
    if sys.platform == "linux":
        import ctypes

        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def _reap() -> None:
    if sys.platform != "win32":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


if __name__ == "__main__":
    serve(sys.argv[1])

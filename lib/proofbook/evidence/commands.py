"""Runs other people's commands under a time limit, and leaves neither process nor file behind."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil

from proofbook.base.errors import InputError
from proofbook.base.git import REDIRECTS
from proofbook.base.supervisor import Supervisor, end_process_tree

MAX_OUTPUT_BYTES = 1_000_000
MAX_SECONDS = 86_400

# A kernel sets these for itself. They would colour a command's output, or send its plots to a notebook.
_KERNEL_SETTINGS = {"CLICOLOR", "CLICOLOR_FORCE", "FORCE_COLOR", "MPLBACKEND", "JPY_PARENT_PID"}
_NO_LITTER = {"PYTHONDONTWRITEBYTECODE": "1", "GIT_OPTIONAL_LOCKS": "0"}


@dataclass(frozen=True)
class Ended:
    code: int | None  # None when it ran out of time
    output: bytes  # its last `MAX_OUTPUT_BYTES`


def check_time_limit(seconds: float) -> None:
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"timeout_seconds must be above 0 and at most {MAX_SECONDS:,}")


def on_this_interpreter(command: Sequence[str]) -> list[str]:
    """A bare `python` or `pytest` is the one that runs proofbook, whatever is on the PATH."""
    programs = {"python": [sys.executable], "pytest": [sys.executable, "-m", "pytest"]}
    return [*programs.get(command[0], command[:1]), *command[1:]]


class Commands:
    """Runs commands under one supervisor. Threads may share one."""

    def __enter__(self) -> Self:
        self._supervisor = Supervisor()
        self.scratch = self._supervisor.scratch
        self._lock = threading.Lock()
        self._stopped = False
        self._running: set[psutil.Popen] = set()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._supervisor.close()

    def stop(self) -> None:
        """Ends what is running, and lets nothing else start."""
        with self._lock:
            self._stopped = True
            for process in self._running:
                end_process_tree(process)

    def run(
        self,
        command: Sequence[str],
        cwd: Path,
        seconds: float,
        settings: Mapping[str, str] | None = None,
        with_errors: bool = False,
    ) -> Ended:
        """Never through a shell. Children that are left when the command ends are ended too."""
        env = {name: each for name, each in os.environ.items() if name not in _KERNEL_SETTINGS | REDIRECTS}
        with self._lock:
            if self._stopped:
                raise KeyboardInterrupt
            try:
                process = psutil.Popen(
                    command,
                    cwd=cwd,
                    env={**env, **_NO_LITTER, **(settings or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT if with_errors else subprocess.DEVNULL,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", error)
                raise InputError(
                    f"the command {command[0]!r} could not start ({cause}); "
                    "name an installed program, since no shell is used"
                ) from None
            self._running.add(process)
            self._supervisor.watch(process.pid)
        try:
            return _awaited(process, seconds)
        finally:
            with self._lock:
                self._running.remove(process)
                self._supervisor.end(process.pid)


def _awaited(process: psutil.Popen, seconds: float) -> Ended:
    output = bytearray()

    def collect() -> None:
        with process.stdout as pipe:
            while chunk := pipe.read1():
                output.extend(chunk)
                del output[:-MAX_OUTPUT_BYTES]

    reader = threading.Thread(target=collect, daemon=True)
    reader.start()
    try:
        code: int | None = process.wait(seconds)
    except psutil.TimeoutExpired:
        code = None
    finally:
        end_process_tree(process)
        process.wait()
    reader.join(1)  # A daemon that has left the process group may hold the pipe open for ever.
    return Ended(None if code is None else int(code), bytes(output))

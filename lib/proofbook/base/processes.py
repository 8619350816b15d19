"""Ends a process with all that it started."""

import os
import sys
from contextlib import suppress

import psutil


def end_process_tree(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.kill()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, 9)  # Its group also holds the children whose own parent has gone.

"""Shares tasks with a forked process. Where forking is unsafe, this process does them all."""

import gc
import io
import math
import mmap
import multiprocessing
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from proofbook.base.observing import unobserved
from proofbook.base.terminal import progress

# A fork may inherit a lock that another thread held, so it is not waited for without end.
PATIENCE_SECONDS = 20.0

_WAITING, _BEGUN, _DONE = range(3)

Task = Callable[[], object]


def can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def shared_array(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that a task can fill in either process."""
    return np.ndarray(shape, dtype, mmap.mmap(-1, math.prod(shape) * np.dtype(dtype).itemsize + 1))


def share(tasks: Sequence[Task], meanwhile: Task = lambda: None, doing: str = "") -> None:
    """Does `meanwhile` here, and each task here or in the fork. With `doing`, there is a progress bar.

    A task only writes files or a `shared_array`, and can be repeated. What the fork does not finish in silence
    is done again here, so errors and warnings are as without it.
    """
    with mmap.mmap(-1, len(tasks) + 1) as states:
        fork = _forked(lambda: _help(tasks, states)) if tasks else None
        try:
            meanwhile()
            _take_waiting(progress(tasks, doing) if doing else tasks, states)
            if fork:
                fork.join(PATIENCE_SECONDS)
        finally:
            if fork:
                fork.kill()
                fork.join()
        for number, task in enumerate(tasks):
            if states[number] != _DONE:
                task()


def _take_waiting(tasks: Iterable[Task], states: mmap.mmap) -> None:
    """There is no lock: should both take one task in the same instant, both write the same bytes."""
    for number, task in enumerate(tasks):
        if states[number] == _WAITING:
            states[number] = _BEGUN
            task()
            states[number] = _DONE


def _forked(work: Task) -> multiprocessing.process.BaseProcess | None:
    if can_fork():
        with unobserved(), warnings.catch_warnings(), suppress(OSError):
            warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
            fork = multiprocessing.get_context("fork").Process(target=work)
            fork.start()
            return fork
    return None


class _Silence(io.TextIOBase):
    def write(self, _: str) -> int:
        os._exit(1)


def _help(tasks: Sequence[Task], states: mmap.mmap) -> None:
    try:
        gc.disable()  # A collection would copy every page that it looks at.
        sys.stdout = sys.stderr = _Silence()
        _take_waiting(tasks, states)
    finally:
        os._exit(0)

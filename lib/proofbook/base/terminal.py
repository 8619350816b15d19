"""Reaches the person who is running a study without going through the notebook, which is saved."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO, TypeVar

T = TypeVar("T")

NO_PROGRESS = "PROOFBOOK_NO_PROGRESS"


def _terminal() -> TextIO:
    # In a kernel, `sys.stderr.fileno()` is the descriptor that the kernel was started with.
    try:
        descriptor = sys.stderr.fileno()
    except io.UnsupportedOperation:
        descriptor = 2
    # Never closed: a logger that the user's code sets up goes on writing to it.
    return os.fdopen(descriptor, "w", encoding="utf-8", errors="replace", buffering=1, closefd=False)


@contextmanager
def off_the_record() -> Iterator[None]:
    """Sends all that is printed, by Python, C or a child process, to the terminal alone."""
    terminal = _terminal()
    with redirect_stdout(terminal), redirect_stderr(terminal):
        saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        for descriptor in saved:
            os.dup2(terminal.fileno(), descriptor)
        try:
            yield
        finally:
            for stream in filter(None, (terminal, sys.__stdout__, sys.__stderr__)):
                stream.flush()
            for descriptor, original in saved.items():
                os.dup2(original, descriptor)
                os.close(original)


def tell(message: str) -> None:
    print(message, file=_terminal())


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """`items`, with a bar on the terminal once the work has taken a second."""
    from tqdm import tqdm

    terminal = _terminal()
    hidden = NO_PROGRESS in os.environ or not terminal.isatty()
    yield from tqdm(items, doing, total, leave=False, file=terminal, disable=hidden, delay=1)

"""Shares tasks between this process and others. This one never waits for the others to start."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext, suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

from proofbook.base.errors import InputError
from proofbook.base.observing import Seen, unobserved
from proofbook.base.terminal import off_the_record, progress

if TYPE_CHECKING:
    from proofbook.rectification.scoring.scorers import Scorer

# Work that is over sooner than this is not worth another process.
PATIENCE_SECONDS = 1.0
_TURN_SECONDS = 0.0002

Task = TypeVar("Task")
Result = TypeVar("Result")

_scorer: "Scorer"  # in a worker, its own copy


class Workers:
    """Processes that each hold one scorer. They start when first needed, and last until `close`."""

    def __init__(self) -> None:
        self._pool: Any = None
        self._is_closed = False
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock, unobserved():
            self._is_closed = True
            if self._pool:
                self._pool.shutdown(kill_workers=True)

    def as_finished(
        self,
        scorer: "Scorer",
        work: Callable[["Scorer", Task], Result],
        tasks: Iterable[Task],
        total: int,
        jobs: int | None,
    ) -> Iterator[tuple[int, Result]]:
        """As `Scorer.as_finished`. Each worker has a thread here that hands it the next task when it is free."""
        count = min(process_count(scorer, jobs), total) - 1
        numbered, taking, is_over = enumerate(tasks), threading.Lock(), threading.Event()
        returned: SimpleQueue[tuple[int, Result, Seen | None] | BaseException] = SimpleQueue()

        def take() -> tuple[int, Task] | None:
            with taking:
                return None if is_over.is_set() else next(numbered, None)

        def feed() -> None:
            try:
                if jobs is None and not self._pool:
                    if is_over.wait(
                        0 if scorer.seconds_a_call * total > PATIENCE_SECONDS else PATIENCE_SECONDS
                    ):
                        return
                    self._call(scorer, count, _warm_up, work)
                while taken := take():
                    result, seen = self._call(scorer, count, _work_on, work, taken[1])
                    returned.put((taken[0], result, seen))
            except BaseException as error:
                returned.put(error)

        def finished() -> Iterator[tuple[int, Result]]:
            for _ in range(total):
                if returned.empty() and (taken := take()):
                    yield taken[0], work(scorer, taken[1])
                elif isinstance(outcome := returned.get(), BaseException):
                    raise outcome
                else:
                    if scorer.usage and outcome[2]:
                        scorer.usage.include(outcome[2])
                    yield outcome[:2]

        with _sharing() if count else nullcontext():
            for _ in range(count):
                threading.Thread(target=feed, daemon=True).start()
            try:
                yield from progress(finished(), "Scoring", total)
            finally:
                with self._lock:  # No worker may start once prints go back to the notebook.
                    is_over.set()

    def _call(self, scorer: "Scorer", count: int, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            with self._lock, unobserved():
                if self._is_closed:
                    raise BrokenExecutor
                if not self._pool:
                    from loky import ProcessPoolExecutor

                    self._pool = ProcessPoolExecutor(
                        count,
                        initializer=_hold,
                        initargs=(scorer.for_worker(), os.getpid()),
                        env={"OPENBLAS_NUM_THREADS": "1"},
                    )
                future = self._pool.submit(function, *arguments)
            return future.result()
        except BrokenExecutor:
            raise InputError(
                f"a process that ran the scorer {scorer.name} died, perhaps for lack of memory; set jobs to 1"
            ) from None


@contextmanager
def _sharing() -> Iterator[None]:
    """A worker stands idle while a thread here waits its turn to read a result, so turns come often."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_TURN_SECONDS)
    try:
        with off_the_record():  # The workers inherit where their prints go.
            yield
    finally:
        sys.setswitchinterval(usual)


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and jobs < 1:
        raise InputError("jobs must be 1 or more")


def process_count(scorer: "Scorer", jobs: int | None) -> int:
    """By default every core for a user's scorer, and one for a built-in."""
    check_jobs(jobs)
    if jobs == 1 or not (jobs or scorer.source):
        return 1
    with unobserved():
        from loky import cpu_count

        cores = int(cpu_count())
    return min(jobs or cores, cores)


def _hold(scorer: "Scorer", parent: int) -> None:
    global _scorer
    _scorer = scorer
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot close the pool, and its workers would wait for ever."""
    with unobserved():
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    os._exit(1)


def _warm_up(work: object) -> None:
    """Receiving `work` imports its study. With the scorer imported too, a task will not be kept waiting."""
    _scorer.load()


def _work_on(work: Callable[["Scorer", Task], Result], task: Task) -> tuple[Result, Seen | None]:
    return work(_scorer, task), _scorer.usage.seen if _scorer.usage else None

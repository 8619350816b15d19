"""Where a batch's jobs are attempted: in threads here, each driving a kernel, or on a Dask cluster."""

import os
import sys
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from queue import Empty, SimpleQueue

from proofbook.base.errors import InputError, describe
from proofbook.base.phrases import printable
from proofbook.base.terminal import NO_PROGRESS
from proofbook.runs.jobs import Job
from proofbook.runs.launcher import launcher
from proofbook.runs.runner import RunFailed, execute
from proofbook.study.folder import Run
from proofbook.study.locations import InputLocations
from proofbook.study.software import library_digest

_TICK_SECONDS = 0.25
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


@dataclass(frozen=True)
class Outcome:
    job: Job
    run: Run | None = None
    error: str = ""
    reused: bool = False
    seen: InputLocations | None = None  # sent back, since a worker's cache may not be ours


def attempt(job: Job, library: str, stop: threading.Event | None = None) -> Outcome:
    """A failure is an outcome, so that one run cannot stop the others."""
    try:
        if library != library_digest() or not job.notebook.path.is_file() or not job.outputs.is_dir():
            raise InputError("a worker has another version of proofbook, or does not see the same files")
        run = execute(job, stop)
        return Outcome(job, run, seen=InputLocations.recall(run.stamp.invocation))
    except Exception as error:
        cause = (
            f"{error.cause} (see {error.kept})"
            if isinstance(error, RunFailed)
            else describe(error)
            if isinstance(error, InputError | OSError)
            else f"proofbook itself failed ({error!r})"
        )
        return Outcome(job, error=job.redactor().text(cause))


def locally(jobs: Sequence[Job], at_once: int) -> Generator[Outcome | None]:
    """Each outcome as it comes, and `None` now and then while there is none."""
    launcher(jobs[0].modules)
    stop, numbers = threading.Event(), count(1)

    def announced(job: Job) -> Outcome:
        _announce(f"Running {next(numbers)} of {len(jobs)}: {job.label}")
        return attempt(job, library_digest(), stop)

    with ThreadPoolExecutor(at_once) as pool:
        done: SimpleQueue[Future[Outcome]] = SimpleQueue()
        try:
            for job in jobs:
                pool.submit(announced, job).add_done_callback(done.put)
            left = len(jobs)
            while left:
                try:
                    outcome = done.get(timeout=_TICK_SECONDS).result()
                except Empty:
                    outcome = None
                left -= bool(outcome)
                yield outcome
        except BaseException:
            stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def _announce(line: str) -> None:
    if NO_PROGRESS not in os.environ:
        print(printable(line) + "\n", end="", file=sys.stderr, flush=True)


def on_cluster(jobs: Sequence[Job], address: str) -> Generator[Outcome | None]:
    """Dask gives the job of a worker that dies to another; a run is published whole or not at all."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask; install the extra with pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}; check that `dask scheduler` is running"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {address} has no workers; start `dask worker {address}`"
            ) from None
        futures = {client.submit(attempt, job, library_digest(), pure=False): job for job in jobs}
        for number, future in enumerate(distributed.as_completed(futures, loop=client.loop), 1):
            _announce(f"Back from the cluster, {number} of {len(jobs)}: {futures[future].label}")
            if future.status == "finished":
                yield future.result()
            else:
                cause = type(future.exception()).__name__ if future.status == "error" else future.status
                yield Outcome(futures[future], error=f"the cluster could not finish it ({cause})")

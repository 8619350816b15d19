"""Where a batch's jobs are attempted: in threads here, each driving a kernel, or on a Dask cluster."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from proofbook.base.errors import InputError, describe
from proofbook.runs.runner import Job, RunFailed, execute
from proofbook.study.folder import Run
from proofbook.study.redaction import Redactor
from proofbook.study.software import library_digest
from proofbook.study.stamp import Whereabouts

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60


@dataclass(frozen=True)
class Outcome:
    job: Job
    run: Run | None = None
    error: str = ""
    reused: bool = False
    seen: Whereabouts | None = None  # sent back, since a worker's cache may not be ours


def attempt(job: Job, library: str) -> Outcome:
    """A failure is an outcome, so that one run cannot stop the others."""
    try:
        if library != library_digest() or not job.notebook.path.is_file() or not job.outputs.is_dir():
            raise InputError("a worker has another version of proofbook, or does not see the same files")
        run = execute(job)
        return Outcome(job, run, seen=Whereabouts.recall(run.stamp))
    except (InputError, OSError) as error:
        cause = f"{error.cause} (see {error.kept})" if isinstance(error, RunFailed) else describe(error)
        return Outcome(job, error=Redactor(job.cwd, job.parameters, [job.outputs])(cause))


def locally(jobs: Sequence[Job], at_once: int) -> Generator[Outcome]:
    from proofbook.runs.launcher import launcher

    kernels = launcher(jobs[0].modules)
    with ThreadPoolExecutor(at_once) as pool:
        try:
            for done in as_completed([pool.submit(attempt, job, library_digest()) for job in jobs]):
                yield done.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            kernels.close()
            raise


def on_cluster(jobs: Sequence[Job], address: str) -> Generator[Outcome]:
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
        for future in distributed.as_completed(futures, loop=client.loop):
            if future.status == "finished":
                yield future.result()
            else:
                cause = type(future.exception()).__name__ if future.status == "error" else future.status
                yield Outcome(futures[future], error=f"the cluster could not finish it ({cause})")

"""A batch: reuse what is finished, attempt the rest, and index it all."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.findings import Status, worst
from proofbook.base.phrases import counted
from proofbook.base.places import absolute
from proofbook.runs import executors, index, reuse
from proofbook.runs.batch_file import read_batch
from proofbook.runs.executors import Outcome
from proofbook.study.publishing import check_room

# Each kernel holds a few hundred megabytes, so a large machine is filled only on request.
_MOST_JOBS_BY_DEFAULT = 4
# While runs finish, the index rests this many times as long as it took to write.
_INDEX_PAUSE = 10


@dataclass(frozen=True)
class Batch:
    outcomes: list[Outcome]  # in the order of the file
    index: Path

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.run]

    @property
    def verdict(self) -> Status:
        """The worst, once each check that passes on a small p is adjusted for the number of tries."""
        return worst(verdict for _, verdict in index.adjusted_verdicts(self.outcomes))

    @property
    def tally(self) -> str:
        total, failed = len(self.outcomes), len(self.failures)
        reused = sum(each.reused for each in self.outcomes)
        made = f"{total - reused - failed} made, {reused} reused, {failed} could not run"
        lucky = sum(verdict != run.verdict for run, verdict in index.adjusted_verdicts(self.outcomes))
        luck = f" Among so many tries, {counted(lucky, 'pass', 'passes')} may be luck." if lucky else ""
        return f"{counted(total, 'run')}: {made}. Worst verdict: {self.verdict}.{luck}"


def run_batch(
    file: str | Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    out: str | Path = "outputs",
    jobs: int | None = None,
    scheduler: str | None = None,
    **controls: Any,
) -> Batch:
    """Runs a batch file, as `proofbook batch` does.

    Parameters
    ----------
    file
        The batch file.
    parameters
        Values that reach every run that declares the name.
    out
        Where the runs and their index go.
    jobs
        Runs at a time; by default one for each core, up to 4.
    scheduler
        The address of a Dask cluster to run on.
    **controls
        `kernel`, `cwd`, `timeout` and `log_output`, as for `run`, for entries that set none of their own.

    Examples
    --------
    >>> with open("one.batch.yaml", "w") as file:
    ...     print("runs: [{study: repro-layers}]", file=file)
    >>> pb.run_batch("one.batch.yaml").tally
    '1 run: 1 made, 0 reused, 0 could not run. Worst verdict: open.'
    """
    root = Path.cwd()
    outputs, name = absolute(out, root), digest_value(str(absolute(file, root)))
    wanted = {job.key: job for job in read_batch(Path(file), parameters or {}, root, outputs, controls)}
    check_room(outputs)
    index.check_replaceable(outputs)
    outputs.mkdir(parents=True, exist_ok=True)
    attempt = reuse.Attempt(absolute(file, root), outputs)
    done = {
        key: Outcome(job, run, reused=True)
        for key, job in wanted.items()
        if (run := reuse.finished(job, attempt))
    }

    def indexed() -> Path:
        return index.update(outputs, name, [done[key] for key in wanted if key in done])

    if pending := [job for key, job in wanted.items() if key not in done]:
        attempt.begin()
        at_once = jobs or min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
        attempts = (
            executors.on_cluster(pending, scheduler) if scheduler else executors.locally(pending, at_once)
        )
        in_index, due = 0, monotonic() + 1
        with closing(attempts):
            for outcome in attempts:
                if outcome:
                    done[outcome.job.key] = outcome
                    if outcome.run and outcome.seen:
                        reuse.remember(outcome.job, outcome.run, outcome.seen, attempt)
                if in_index < len(done) < len(wanted) and (started := monotonic()) > due:
                    indexed()
                    in_index, due = len(done), monotonic() + 1 + _INDEX_PAUSE * (monotonic() - started)
    attempt.end()
    return Batch([done[key] for key in wanted], indexed())

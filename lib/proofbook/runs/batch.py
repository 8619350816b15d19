"""A batch: reuse what is finished, attempt the rest, and index it all."""

import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.findings import Status, worst
from proofbook.base.phrases import counted
from proofbook.base.places import absolute
from proofbook.base.terminal import progress
from proofbook.runs import executors, index, reuse
from proofbook.runs.batch_file import read_batch
from proofbook.runs.executors import Outcome

# Each kernel holds a few hundred megabytes, so a large machine is filled only on request.
_MOST_JOBS_BY_DEFAULT = 4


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
) -> Batch:
    """Runs a batch file, as `proofbook batch` does. `parameters` reach every run that declares the name."""
    cwd = Path.cwd()
    outputs = absolute(out, cwd)
    wanted = read_batch(Path(file), parameters or {}, cwd, outputs)
    index.check_replaceable(outputs)
    outputs.mkdir(parents=True, exist_ok=True)
    done = {job.key: Outcome(job, run, reused=True) for job in wanted if (run := reuse.finished(job))}
    if pending := [job for job in wanted if job.key not in done]:
        at_once = jobs or min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
        attempts = (
            executors.on_cluster(pending, scheduler) if scheduler else executors.locally(pending, at_once)
        )
        with closing(attempts):
            for outcome in progress(attempts, "Running", len(pending)):
                done[outcome.job.key] = outcome
                if outcome.run and outcome.seen:
                    reuse.remember(outcome.job, outcome.run, outcome.seen)
    outcomes = [done[job.key] for job in wanted]
    return Batch(outcomes, index.update(outputs, digest_value(str(absolute(file, cwd))), outcomes))

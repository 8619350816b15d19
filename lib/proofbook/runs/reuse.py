"""Finds a finished run that a job would only repeat.

No observer sees everything. So a run of a user's own notebook is reused only on request, or by the
batch that made it and was then interrupted.
"""

import json
import uuid
from pathlib import Path

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.places import cache_file
from proofbook.runs.jobs import Job
from proofbook.study.folder import Run, altered_outputs, load_run
from proofbook.study.locations import InputLocations, private_digest
from proofbook.study.software import changes_since


class Attempt:
    """One go at a batch. It lasts through interruptions, until the batch has tried every run."""

    def __init__(self, batch: Path, outputs: Path) -> None:
        self._file = cache_file("unfinished", digest_value([str(batch), str(outputs)]))
        self.name = self._file.read_text(encoding="ascii") if self._file.exists() else str(uuid.uuid4())

    def begin(self) -> None:
        self._file.write_text(self.name, encoding="ascii")

    def end(self) -> None:
        self._file.unlink(missing_ok=True)


def _note(job: Job) -> Path:
    """A stamp names outside inputs by file name alone, so which request made a run is kept in the cache."""
    return cache_file("finished", str(private_digest([job.key, job.notebook.digest, str(job.outputs)])))


def remember(job: Job, run: Run, seen: InputLocations, attempt: Attempt) -> None:
    seen.remember(run.stamp)
    _note(job).write_text(json.dumps([str(run.folder), run.stamp.invocation, attempt.name]), encoding="utf-8")


def finished(job: Job, attempt: Attempt) -> Run | None:
    """The run, if its code, parameters, versions, variables, inputs and outputs are all as they were."""
    try:
        folder, invocation, made_by = json.loads(_note(job).read_bytes())
        is_vouched_for = job.reuse or made_by == attempt.name
        if not is_vouched_for and not (job.reuse is None and job.notebook.is_shipped):
            return None
        run, seen = load_run(folder), InputLocations.recall(invocation)
        stamp = run.stamp
        if not seen or InputLocations.recall(stamp.invocation) != seen or stamp.never_reused:
            return None
        if (
            (stamp.unseen and not is_vouched_for)
            or seen.changed_variables()
            or changes_since(stamp.library, stamp.versions)
        ):
            return None
        moved = any(
            each.measured(Path(path)).changed_since(each)
            for each, path in zip(stamp.inputs, seen.paths, strict=True)
        )
        return None if moved or altered_outputs(stamp, run.folder) else run
    except (OSError, ValueError, InputError):
        return None

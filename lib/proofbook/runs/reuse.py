"""Finds a finished run that a job would only repeat."""

import json
from pathlib import Path

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.places import cache_file
from proofbook.runs.runner import Job
from proofbook.study.folder import Run, altered_outputs, load_run
from proofbook.study.software import changes_since
from proofbook.study.stamp import Whereabouts


def _note(job: Job) -> Path:
    """A stamp names outside inputs by file name alone, so which request made a run is kept in the cache."""
    return cache_file("finished", digest_value([job.key, job.notebook.digest, str(job.outputs)]))


def remember(job: Job, run: Run, seen: Whereabouts) -> None:
    seen.remember(run.stamp)
    _note(job).write_text(json.dumps([str(run.folder), run.stamp.id, seen.paths]), encoding="utf-8")


def finished(job: Job) -> Run | None:
    """The run, if its code, parameters, versions, inputs and outputs are all as they were."""
    try:
        folder, run_id, paths = json.loads(_note(job).read_bytes())
        run = load_run(folder)
        stamp = run.stamp
        if stamp.id != run_id or stamp.never_reused or changes_since(stamp.library, stamp.versions):
            return None
        fresh = all(
            each.measured(Path(path)).digest == each.digest
            for each, path in zip(stamp.inputs, paths, strict=True)
        )
        return run if fresh and not altered_outputs(stamp, run.folder) else None
    except (OSError, ValueError, InputError):
        return None

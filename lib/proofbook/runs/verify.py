"""Does a run still hold? Its outputs, its inputs and its software are each compared with its stamp."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed
from proofbook.runs.locating import Found, locate
from proofbook.study import pages
from proofbook.study.folder import Run, altered_outputs, load_run
from proofbook.study.inputs import STAMP, Input
from proofbook.study.software import changes_since
from proofbook.study.stamp import Stamp, read_stamp

_CODES = {"altered": 3, "stale": 3, "differs": 3, "missing": 2, "software": 2}


class Finding(NamedTuple):
    state: str
    detail: str


def verify_run(path: Path, inputs: Path | None = None, rerun: bool = False) -> tuple[int, list[str]]:
    """An exit code, and a line for each finding. `path` is a run folder or a report on its own."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder; check the path")
    path = path.parent if path.name == STAMP else path
    if path.is_file() and pages.is_altered(path):
        return 3, [f"altered: {path.name} is not as it was written"]
    stamp = pages.embedded_stamp(path) if path.is_file() else read_stamp(path)
    found = locate(stamp, path, inputs)
    findings = [*([] if path.is_file() else _output_findings(stamp, path)), *_drift(stamp, found)]
    findings += [Finding("software", change) for change in changes_since(stamp.library, stamp.versions)]

    notes = []
    only_software = all(finding.state == "software" for finding in findings)
    if rerun and only_software:
        from proofbook.runs.rerunning import differences

        findings = [
            Finding("differs", f"{name} came out differently when it was run again")
            for name in differences(load_run(path), found)
        ]
        notes = [] if findings else ["reproduced: running it again gave the same results and tables"]
    elif rerun:
        notes = ["It was not run again, since that would not be the same run."]
    elif findings and only_software:
        notes = ["Outputs and inputs are as stamped. Pass --rerun to see whether the results still hold."]
    elif not findings:
        notes = list(_limits(stamp, found))
    if path.is_dir() and (added := set(files_under(path)) - {STAMP, *stamp.outputs}):
        notes.append(f"Not part of the run, and not checked: {listed(sorted(added))}.")

    checked = path.name if path.is_file() else counted(len(stamp.outputs), "output")
    intact = f"intact: {stamp.study} {stamp.id}; {checked} and {counted(len(stamp.inputs), 'input')} match the stamp"
    lines = [f"{state}: {detail}" for state, detail in sorted(findings, key=lambda each: -_CODES[each.state])]
    return max((_CODES[each.state] for each in findings), default=0), (lines or [intact]) + notes


def moved_on(run: Run) -> list[str]:
    """How a run's inputs and code have changed since. Package versions are left to `verify_run`."""
    changes = [finding.detail for finding in _drift(run.stamp, locate(run.stamp, run.folder))]
    return changes + changes_since(run.stamp.library, {})


def _output_findings(stamp: Stamp, folder: Path) -> Iterator[Finding]:
    altered = altered_outputs(stamp, folder)
    for name in altered:
        what = "is not as it was written" if (folder / name).exists() else "has been removed"
        yield Finding("altered", f"{name} {what}")
    # The report carries a second copy of the stamp, which shows an edit to the first.
    report = folder / "report.html"
    if report.is_file() and report.name not in altered:
        own = {name: digest for name, digest in stamp.outputs.items() if name != report.name}
        if pages.is_altered(report) or pages.embedded_stamp(report) != replace(stamp, outputs=own):
            yield Finding("altered", f"{STAMP} and {report.name} do not agree")


def _drift(stamp: Stamp, found: Found) -> Iterator[Finding]:
    for record, place in zip(stamp.inputs, found.places, strict=True):
        yield from _input_findings(record, place)
    # A token that was replaced is no new input, and a variable that is not set here may be set for runs alone.
    for name in found.seen.changed_variables() if found.seen else []:
        if name in os.environ and found.seen and name not in found.seen.secret_variables:
            yield Finding("stale", f"the variable {name} has another value than in the run")


def _limits(stamp: Stamp, found: Found) -> Iterator[str]:
    if stamp.never_reused:
        yield f"The stamp cannot cover all that the run depended on: {stamp.never_reused}."
    if stamp.unseen:
        yield f"The stamp could not see inside {listed(stamp.unseen)}."
    if unchecked := found.seen.changed_variables() if found.seen else stamp.environment:
        yield f"The run read {listed(unchecked)} from the environment, which could not be compared here."


def _input_findings(record: Input, place: Path | None) -> Iterator[Finding]:
    now = record.measured(place) if place else replace(record, digest=None)
    if not (changed := now.changed_since(record)) or (record.left_as and now.digest == record.left_as):
        return
    gone = now.digest is None or (record.kind == "files" and not any(now.members.values()))
    if record.origin == "shipped":
        yield Finding("software", f"proofbook's {record.name} has changed")
    elif gone and record.kind == "prefix" and place and place.parent.is_dir():
        yield Finding("stale", f"{record.name} ({record.role}) is gone, and the run's entry with it")
    elif gone:
        yield Finding(
            "missing", f"{record.name} ({record.role}) is not there to compare; point --inputs at its folder"
        )
    elif record.kind == "prefix":
        yield Finding(
            "stale", f"{record.name} ({record.role}) no longer holds the run's entry as it was written"
        )
    else:
        yield Finding("stale", f"{listed(changed, 20)} ({record.role}) changed since the run")

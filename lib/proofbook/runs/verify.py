"""Does a run still hold? Its outputs, its inputs and its software are each compared with its stamp."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from proofbook.base.digests import files_under
from proofbook.base.errors import InputError
from proofbook.base.phrases import counted, listed
from proofbook.base.places import SHIPPED
from proofbook.runs import pages, runner
from proofbook.study.folder import Run, altered_outputs
from proofbook.study.inputs import Input
from proofbook.study.notebook import find_notebook
from proofbook.study.parameters import effective
from proofbook.study.redaction import each_text
from proofbook.study.software import changes_since
from proofbook.study.stamp import STAMP, Stamp, Whereabouts, read_stamp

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
    stamp = pages.embedded_run(path).stamp if path.is_file() else read_stamp(path)
    findings = [] if path.is_file() else list(_output_findings(stamp, path))

    seen = Whereabouts.recall(stamp)
    places = [
        _locate(
            each, Path(seen.paths[at]) if seen else None, path.absolute(), seen, inputs and inputs.absolute()
        )
        for at, each in enumerate(stamp.inputs)
    ]
    findings += [
        finding
        for each, place in zip(stamp.inputs, places, strict=True)
        for finding in _input_findings(each, place)
    ]
    findings += [Finding("software", change) for change in changes_since(stamp.library, stamp.versions)]

    notes = []
    if rerun and all(finding.state == "software" for finding in findings):
        findings = list(_rerun(stamp, [place or Path() for place in places], seen))
        notes = ["reproduced: running it again gave the same results and tables"] * (not findings)
    elif rerun:
        notes = ["It was not run again, since that would not be the same run."]
    elif findings and all(finding.state == "software" for finding in findings):
        notes = ["Outputs and inputs are as stamped. Pass --rerun to see whether the results still hold."]
    elif stamp.never_reused and not findings:
        notes = [f"The stamp cannot cover all that the run depended on: {stamp.never_reused}."]
    if path.is_dir() and (added := set(files_under(path)) - {STAMP, *stamp.outputs}):
        notes.append(f"Not part of the run, and not checked: {listed(sorted(added))}.")

    checked = path.name if path.is_file() else counted(len(stamp.outputs), "output")
    intact = f"intact: {stamp.study} {stamp.id}; {checked} and {counted(len(stamp.inputs), 'input')} match the stamp"
    lines = [f"{state}: {detail}" for state, detail in sorted(findings, key=lambda each: -_CODES[each.state])]
    return max((_CODES[each.state] for each in findings), default=0), (lines or [intact]) + notes


def _output_findings(stamp: Stamp, folder: Path) -> Iterator[Finding]:
    altered = altered_outputs(stamp, folder)
    for name in altered:
        yield Finding(
            "altered",
            f"{name} {'is not as it was written' if (folder / name).exists() else 'has been removed'}",
        )
    # The report carries a second copy of the stamp, which shows an edit to the first.
    report = folder / "report.html"
    if report.is_file() and report.name not in altered:
        own = {name: digest for name, digest in stamp.outputs.items() if name != report.name}
        if pages.is_altered(report) or pages.embedded_run(report).stamp != replace(stamp, outputs=own):
            yield Finding("altered", f"{STAMP} and {report.name} do not agree")


def _locate(
    record: Input, was: Path | None, run: Path, seen: Whereabouts | None, inputs: Path | None
) -> Path | None:
    """Where an input is now, or would be. `--inputs` comes first; then the run's own project, moved or not."""
    if record.origin == "shipped":
        return SHIPPED / record.name
    name = Path(record.name)
    options = [inputs / name, inputs / name.name] if inputs else []
    if inputs and (inputs.name == name.name or record.kind == "commit" or _holds_members(record, inputs)):
        options.append(inputs)
    if inputs and record.kind not in ("folder", "files", "commit"):
        options += sorted(inputs.rglob(name.name))[:1] if not any(each.exists() for each in options) else []
    at_home = seen and (run.is_relative_to(seen.cwd) or not name.name)
    if record.origin == "relative" and not at_home:
        project = [parent.parent for parent in run.parents if parent.name == "outputs"]
        options += [start / name for start in (*project[:1], Path.cwd())]
    options += [was] if was else []
    usable = (
        each for each in options if each.exists() and (record.kind != "files" or _holds_members(record, each))
    )
    return next(usable, options[-1] if options else None)


def _holds_members(record: Input, folder: Path) -> bool:
    present = [name for name, digest in record.members.items() if digest]
    return any((folder / name).exists() for name in present) if present else record.kind == "files"


def _input_findings(record: Input, place: Path | None) -> Iterator[Finding]:
    now = record.measured(place) if place else replace(record, digest=None)
    if now.digest == record.digest:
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
        yield Finding(
            "stale", f"{listed(now.changed_since(record), 20)} ({record.role}) changed since the run"
        )


def _rerun(stamp: Stamp, places: list[Path], seen: Whereabouts | None) -> Iterator[Finding]:
    found = {
        each.name: place for each, place in zip(stamp.inputs, places, strict=True) if each.origin != "shipped"
    }
    at_home = seen and all(
        str(place) == was or each.origin == "shipped"
        for each, place, was in zip(stamp.inputs, places, seen.paths, strict=True)
    )
    cwd = Path(seen.cwd) if seen and at_home and Path(seen.cwd).is_dir() else Path.cwd()

    def relocated(text: str) -> str:
        for name in sorted(found, key=len, reverse=True):
            if text == name or text.startswith((f"{name}/", f"{name}:")):
                return str(found[name]) + text[len(name) :]
        return text

    own = stamp.notebook and found.get(stamp.notebook.name)
    notebook = find_notebook(own or stamp.study, cwd)
    given = (
        seen.parameters
        if seen and at_home and cwd == Path(seen.cwd)
        else each_text(stamp.parameters, relocated)
    )
    with tempfile.TemporaryDirectory() as scratch:
        again = runner.execute(
            runner.Job(notebook, effective(notebook.parameters, given), cwd, Path(scratch), verifying=True)
        )
    yield from _differences(stamp, again)


def _differences(stamp: Stamp, again: Run) -> Iterator[Finding]:
    for name in sorted(stamp.outputs.keys() | again.stamp.outputs.keys()):
        if name.startswith(("results.json", "tables/")) and stamp.outputs.get(
            name
        ) != again.stamp.outputs.get(name):
            yield Finding("differs", f"{name} came out differently when it was run again")

"""One run from start to finish: check the parameters, execute, add the report, publish."""

import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.places import absolute, public_name
from proofbook.base.terminal import NO_PROGRESS
from proofbook.study import folder, summary
from proofbook.study.folder import Run
from proofbook.study.notebook import Notebook, find_notebook, has_tag
from proofbook.study.origins import Brief, Origins
from proofbook.study.parameters import effective
from proofbook.study.redaction import Redactor
from proofbook.study.stamp import STAMP, Stamp, Whereabouts, read_stamp

_OWN_IMPORTS = re.compile(r"^from (proofbook[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@dataclass(frozen=True)
class Job:
    """A run to make. Every path is absolute, so that any process which sees the same files can make it."""

    notebook: Notebook
    parameters: dict[str, Any]
    cwd: Path
    outputs: Path  # the run goes to <outputs>/<study>/<id>
    exact: Path | None = None  # or exactly here
    force: bool = False
    quiet: bool = False
    verifying: bool = False

    @property
    def key(self) -> str:
        """The same for every attempt at one notebook with one set of parameters."""
        return digest_value([str(self.notebook.path), self.parameters, str(self.cwd)])

    @property
    def changed(self) -> dict[str, Any]:
        """The parameters that differ from their defaults, without this machine's paths."""
        declared = self.notebook.parameters
        values = {name: value for name, value in self.parameters.items() if value != declared[name].default}
        return dict(Redactor(self.cwd, values)(values))

    @property
    def label(self) -> str:
        return " ".join([self.notebook.name, *(f"{name}={value}" for name, value in self.changed.items())])

    @property
    def modules(self) -> list[str]:
        """The parts of proofbook that the notebook imports, which a launcher may import ahead of it."""
        imports = _OWN_IMPORTS.findall(self.notebook.code)
        return [f"{package}.{name}" for package, names in imports for name in re.findall(r"\w+", names)]

    @property
    def failed_notebook(self) -> Path:
        if self.exact:
            return self.exact.with_name(f"{self.exact.name}.failed.ipynb")
        return self.outputs / self.notebook.name / f"failed-{self.key[:12]}.ipynb"


class RunFailed(InputError):
    """The notebook did not run to its end."""

    def __init__(self, cause: str, kept: str = "") -> None:
        super().__init__(cause, kept)
        self.cause, self.kept = cause, kept

    def __str__(self) -> str:
        return f"{self.cause}\nThe notebook as far as it ran: {self.kept}"


def run(
    study: str | Path,
    parameters: Mapping[str, Any] | None = None,
    *,
    out: str | Path | None = None,
    force: bool = False,
) -> Run:
    """Runs a study by name, or any notebook by path, as `proofbook run` does."""
    cwd = Path.cwd()
    notebook = find_notebook(study, cwd)
    values = effective(notebook.parameters, parameters or {})
    return execute(Job(notebook, values, cwd, cwd / "outputs", absolute(out, cwd) if out else None, force))


def execute(job: Job) -> Run:
    from proofbook.runs.launcher import launcher

    if job.exact:
        folder.check_replaceable(job.exact, job.force)
    kernels = launcher(job.modules)
    # Imported only now, so that papermill loads here while the launcher loads pandas.
    from proofbook.runs import kernel, report

    with tempfile.TemporaryDirectory(prefix="", dir=kernels.scratch, ignore_cleanup_errors=True) as scratch:
        built = Path(scratch, "run")
        notebook = job.notebook
        brief = Brief(
            str(notebook.path), notebook.digest, notebook.parameters_source, str(built), job.verifying
        )
        env = brief.environment() | ({NO_PROGRESS: "1"} if job.quiet else {})
        executed = kernel.execute(kernels, notebook, job.parameters, job.cwd, Path(scratch), env, job.modules)
        failure = executed.failure
        if not failure and not (built / STAMP).exists() and re.search(r"\bStudy\(", notebook.code):
            failure = (
                "the notebook made a Study but never called its finish(); end with study.finish(headline)"
            )
        if failure:
            redact = Redactor(job.cwd, job.parameters, [notebook.path, Path(scratch)])
            folder.write_json(job.failed_notebook, _cleaned(executed.document, redact))
            raise RunFailed(failure, public_name(job.failed_notebook, job.cwd))

        stamp = read_stamp(built) if (built / STAMP).exists() else _stamp_plain_notebook(job, built)
        seen = Whereabouts.recall(stamp)
        redact = Redactor(job.cwd, job.parameters, [*map(Path, seen.paths if seen else []), Path(scratch)])
        document = _cleaned(executed.document, redact)
        folder.write_json(built / "notebook.ipynb", document)
        draft = replace(folder.load_run(built), stamp=folder.with_outputs(stamp, built))
        folder.write_text(built / "report.html", report.render(draft, notebook.opening, document))
        stamp = folder.write_stamp(draft.stamp, built)
        target = job.exact or job.outputs / stamp.study / stamp.id
        folder.publish(built, target, job.force)
    job.failed_notebook.unlink(missing_ok=True)
    return Run(target, stamp, draft.results)


def _stamp_plain_notebook(job: Job, built: Path) -> Stamp:
    """A notebook that never made a `Study` still gets a folder, a stamp and a report."""
    origins = Origins(job.notebook.name, job.cwd, job.notebook.parameters, job.parameters)
    origins.add("notebook", job.notebook.path, "notebook", digest=job.notebook.digest)
    origins.never_reused = "the notebook does not record its inputs"
    stamp = origins.stamp()
    headline = "Every cell ran. The notebook recorded no result."
    summary.write_summaries(built, summary.results(stamp, headline), stamp)
    return folder.write_stamp(stamp, built)


def _cleaned(document: dict[str, Any], redact: Redactor) -> dict[str, Any]:
    """The executed notebook, less timings and this machine's paths."""

    def cleaned_output(output: dict[str, Any]) -> dict[str, Any]:
        images = {
            kind: data for kind, data in output.get("data", {}).items() if kind in ("image/png", "image/jpeg")
        }
        if not images:
            return dict(redact(output))
        rest = redact(
            output | {"data": {kind: data for kind, data in output["data"].items() if kind not in images}}
        )
        return dict(rest, data=rest["data"] | images)

    cells = []
    for cell in document["cells"]:
        cell = dict(cell, source=redact(cell["source"]), metadata={"tags": cell["metadata"].get("tags", [])})
        if has_tag(cell, "injected-parameters"):
            cell["id"] = "injected-parameters"
        if "outputs" in cell:
            cell["outputs"] = list(map(cleaned_output, cell["outputs"]))
        cells.append(cell)
    metadata = {key: value for key, value in document["metadata"].items() if key != "papermill"}
    return dict(document, cells=cells, metadata=metadata)

"""One run from start to finish: check the parameters, execute, add the report, publish."""

import pickle
import re
import tempfile
import threading
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from proofbook.base import observing
from proofbook.base.errors import InputError
from proofbook.base.files import read_json
from proofbook.base.places import absolute, public_name
from proofbook.base.secrets import said_in, secret_values
from proofbook.base.terminal import NO_PROGRESS
from proofbook.runs.jobs import Job
from proofbook.runs.launcher import launcher
from proofbook.study import executed, folder, pages, publishing, summary
from proofbook.study.context import RunContext
from proofbook.study.folder import Run
from proofbook.study.inputs import STAMP
from proofbook.study.locations import InputLocations, private_digest
from proofbook.study.notebook import find_notebook
from proofbook.study.origins import Origins

if TYPE_CHECKING:
    from proofbook.runs.cells import Executed

_FAILED = {"proofbook": {"failed": True}}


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
    kernel: str | None = None,
    cwd: str | Path | None = None,
    timeout: float | None = None,
    log_output: bool = False,
    inputs_of: str | None = None,
) -> Run:
    """Runs a notebook in a kernel of its own and stamps it, as `proofbook run` does.

    Parameters
    ----------
    study
        A shipped study's name, or the path of a notebook: `.ipynb`, or jupytext's `.py` or `.md`.
    parameters
        Values for the notebook's parameters.
    out
        The run folder; by default `outputs/<study>/<id>`.
    force
        Write into a folder that holds added or edited files.
    kernel
        A kernelspec's name; by default this interpreter, or the notebook's own if it is not in Python.
    cwd
        The notebook's working directory.
    timeout
        Seconds for the whole run.
    log_output
        Print the cells' output as it comes.
    inputs_of
        A run's id. Files that it names from outside the working folder are taken from where they were.

    Examples
    --------
    >>> pb.run("repro-layers").verdict
    'open'
    """
    root = Path.cwd()
    earlier = InputLocations.recall(inputs_of) if inputs_of else None
    if earlier:
        places = {Path(each).name: each for each in [*earlier.paths, earlier.notebook_cwd]}
        study = study if Path(study).exists() else places.get(str(study), study)
        cwd = cwd if not cwd or Path(cwd).exists() else places.get(str(cwd), cwd)
    notebook = find_notebook(study, root)
    given = notebook.checked(dict(parameters or {}))
    job = Job(
        notebook,
        earlier.restored(given) if earlier else given,
        root,
        root / "outputs",
        absolute(out, root) if out else None,
        force,
        kernel=kernel,
        cwd=absolute(cwd, root) if cwd else None,
        timeout=timeout,
        log_output=log_output,
    )
    publishing.check_room(job.exact or job.outputs)
    if job.exact:
        publishing.check_replaceable(job.exact, force)
    return execute(job)


def execute(job: Job, stop: threading.Event | None = None) -> Run:
    """Setting `stop` ends the run as SIGTERM would."""
    kernels = launcher(job.modules)
    # Imported only now, so that these load here while the launcher loads pandas.
    from proofbook.runs import cells, kernel
    from proofbook.study.report import add_report

    choice = kernel.chosen(job.notebook, job.kernel)
    prepared = cells.with_parameters(job.notebook, job.given, choice)
    pages.compile_ahead()
    with tempfile.TemporaryDirectory(prefix="", dir=kernels.scratch, ignore_cleanup_errors=True) as scratch:
        context = _context(job, scratch, choice.name)
        env = context.environment() | job.running | ({NO_PROGRESS: "1"} if job.quiet else {})
        named = _named_files(job) if choice.name else None
        with closing(
            kernel.Kernel(kernels, choice, Path(context.cwd), Path(scratch), env, job.modules)
        ) as live:
            live.stop = stop or live.stop
            live.deadline = monotonic() + (job.timeout or float("inf"))
            done = cells.run_cells(
                live, prepared, not choice.name, job.redactor().masked if job.log_output else None
            )

        origins, has_study = _origins(job, context, named)
        redact = origins.redactor(Path(scratch), job.outputs)
        is_stamped = (context.built / STAMP).exists()
        if not done.failure and has_study and not is_stamped:
            done = replace(
                done,
                failure="the notebook made a Study but never called its finish(); end with study.finish(headline)",
            )
        if done.failure:
            kept = _failed_notebook(job)
            document = executed.cleaned(done.notebook.document, redact)
            folder.write_json(kept, document | {"metadata": document["metadata"] | _FAILED})
            failure = RunFailed(redact.masked(done.failure), public_name(kept, job.root))
            raise KeyboardInterrupt(failure) if done.was_interrupted else failure

        made = folder.load_run(context.built) if is_stamped else _stamp_outputs(done, origins, context.built)
        # A file of the run's own may have been open until the kernel ended.
        closed = {name: each for name, each in made.stamp.outputs.items() if not name.startswith("files/")}
        made = replace(made, stamp=replace(made.stamp, outputs=closed))
        made = add_report(made, done.notebook, redact)
        target = job.exact or job.outputs / made.stamp.study / made.stamp.id
        publishing.publish(context.built, target, job.force, was_clear=bool(job.exact))
    _failed_notebook(job).unlink(missing_ok=True)
    return replace(made, folder=target)


def _context(job: Job, scratch: str, kernel: str | None) -> RunContext:
    notebook = job.notebook
    return RunContext(
        str(notebook.path),
        notebook.digest,
        notebook.parameters_source,
        job.given,
        said_in(notebook.code),
        str(job.root),
        str(job.cwd or job.root),
        scratch,
        kernel,
        job.verifying,
    )


def _named_files(job: Job) -> observing.Seen:
    """No hook is in another's kernel, but its strings can be read from here."""
    strings = re.findall(r"""(?<=["'])[^"'\n]+(?=["'])""", job.notebook.code)
    strings += [each for each in job.given.values() if isinstance(each, str)]
    return observing.Seen(
        named=observing.named_files([str((job.cwd or job.root) / each) for each in strings], [])
    )


def _origins(job: Job, context: RunContext, named: observing.Seen | None) -> tuple[Origins, bool]:
    """What the kernel handed over, and whether it made a `Study`; or else what can be known from outside it."""
    if context.handed_over.exists():
        origins, has_study = pickle.loads(context.handed_over.read_bytes())
        return replace(origins, study=origins.study or job.notebook.name), has_study
    origins = Origins.told(context, job.notebook.name, Path(context.cwd))
    seen = named or observing.Seen()
    origins.observe(seen, seen.files)
    for name, value in context.variables_set():
        origins.secrets |= secret_values({}, {name: value}, origins.said)
    origins.unseen.add(f"the kernel {context.kernel}")
    origins.versions = {"proofbook": origins.versions["proofbook"]}
    return origins, bool(re.search(r"\bStudy\(", job.notebook.code)) and "proofbook" in job.notebook.code


def _stamp_outputs(done: "Executed", origins: Origins, built: Path) -> Run:
    """A notebook that never made a `Study` has what its cells showed as its results."""
    document = executed.cleaned(done.notebook.document, origins.redactor(built.parent))
    outputs = executed.outputs_as_results(document)
    results = summary.results(origins, "Every cell ran. The notebook recorded no result.", outputs=outputs)
    stamp = origins.stamp(executed.all_shown(document))
    summary.write_summaries(built, results, stamp)
    return Run(built, stamp, results)


def _failed_notebook(job: Job) -> Path:
    """The first name that is free, or that holds an earlier failure."""
    if not job.exact:
        return job.outputs / job.notebook.name / f"failed-{(private_digest(job.key) or '')[:12]}.ipynb"
    for number in count(1):
        path = job.exact.with_name(f"{job.exact.name}.failed{f'-{number}' if number > 1 else ''}.ipynb")
        with suppress(InputError, KeyError, TypeError):
            if not path.exists() or _FAILED.items() <= read_json(path)["metadata"].items():
                break
    return path

"""`proofbook report`: gives a run that plain papermill made its notebook and its report."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from proofbook.base.errors import InputError
from proofbook.base.files import read_text
from proofbook.base.phrases import listed
from proofbook.base.places import absolute
from proofbook.base.secrets import said_in
from proofbook.study import publishing, summary
from proofbook.study.folder import Run, altered_outputs, load_run
from proofbook.study.locations import InputLocations
from proofbook.study.notebook import INJECTED_HEADING, Notebook, digest_of_code, has_tag, read_notebook
from proofbook.study.origins import Origins
from proofbook.study.outputs import CellOutputs, Collector
from proofbook.study.parameters import declared_in
from proofbook.study.report import add_report

_REWRITTEN = ("report.html", "notebook.ipynb", "report.md", "manifest.json")


def complete(executed: Path) -> Run:
    """`executed` is the notebook that papermill wrote."""
    ran = read_notebook(executed, as_executed=True)
    about = ran.document.get("metadata", {}).get("papermill", {})
    if about.get("exception"):
        raise InputError(f"{executed}: a cell failed, so there is no run to report")
    run, seen = _run_of(ran)
    source = read_notebook(executed)
    root, cwd = Path(seen.cwd), Path(seen.notebook_cwd or seen.cwd)
    # papermill notes the path as it was typed, which was here unless it was given --cwd.
    places = [absolute(about.get("input_path") or executed, start) for start in (Path.cwd(), cwd)]
    path = next((each for each in places if each.is_file()), places[0])

    origins = Origins(
        run.stamp.study,
        root,
        cwd,
        declared=source.parameters,
        said=said_in(ran.code),
        example=run.stamp.example,
    )
    injected = next(
        (cell["source"] for cell in ran.code_cells if has_tag(cell, "injected-parameters")), INJECTED_HEADING
    )
    origins.given = source.checked({name: each.default for name, each in declared_in(injected).items()})
    origins.pinned = {name: each for name, each in seen.parameters.items() if name not in origins.given}
    origins.add("notebook", path, "notebook", digest=source.digest)
    origins.resume(run.stamp, seen)
    origins.secrets = seen.secrets_in(read_text(executed))
    public = origins.redactor()(origins.parameters)
    stamp = replace(
        run.stamp,
        inputs=list(origins.inputs.values()),
        parameters=public,
        changed=origins.changed,
        outputs={name: digest for name, digest in run.stamp.outputs.items() if name not in _REWRITTEN},
    )
    typed_in = Path.cwd() if root.is_relative_to(Path.cwd()) and not path.is_relative_to(root) else root
    stamp = origins.with_command(stamp, run.folder, typed_in)
    with tempfile.TemporaryDirectory() as scratch:
        built = Path(scratch, "run")
        for name in [*stamp.outputs, "report.md"]:
            (built / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(run.folder / name, built / name)
        summary.rewrite_summaries(built, run.results, stamp)
        made = add_report(Run(built, stamp, run.results), _with_outputs(ran, path), origins.redactor())
        publishing.publish(built, run.folder)
    return replace(made, folder=run.folder)


def _run_of(ran: Notebook) -> tuple[Run, InputLocations]:
    cells = [cell for cell in ran.code_cells if not has_tag(cell, "skip-execution")]
    marks = [
        (at, output["metadata"])
        for at, cell in enumerate(cells)
        for output in cell.get("outputs", [])
        if output.get("metadata", {}).get("proofbook") == "saved"
    ]
    if not marks:
        raise InputError(
            f"{ran.path}: no Study was finished in it; give papermill's output, or use proofbook run"
        )
    last, mark = marks[-1]
    seen = InputLocations.recall(mark["invocation"])
    if not seen or not seen.folder:
        raise InputError(
            f"{ran.path}: papermill did not run it as this user, with this cache; use proofbook run"
        )
    moved = Path(mark["folder"]).absolute()
    run = load_run(seen.folder if Path(seen.folder).is_dir() else moved)
    if altered := altered_outputs(run.stamp, run.folder):
        raise InputError(
            f"{run.folder}: {listed(altered)} is not as the run wrote it; run the notebook again"
        )
    # Given parameters are stamped apart from the code, where the kernel could tell that they were given.
    own = [cell for cell in cells[: last + 1] if not has_tag(cell, "injected-parameters")]
    if run.stamp.source not in (
        digest_of_code(cell["source"] for cell in each) for each in (own, cells[: last + 1])
    ):
        raise InputError(f"{ran.path}: its code is not what made run {run.stamp.id}; run the notebook again")
    return run, seen


def _with_outputs(ran: Notebook, path: Path) -> Notebook:
    """Passed through the collector, so that they are cut and merged as those of any other run."""
    collector, document = Collector(), ran.emptied().document
    for widget, about in (
        ran.document["metadata"]
        .get("widgets", {})
        .get("application/vnd.jupyter.widget-state+json", {})
        .get("state", {})
        .items()
    ):
        collector.add(
            CellOutputs(),
            "comm_open",
            {"comm_id": widget, "data": {"state": about["state"] | {"msg_id": ""}}},
        )
    for cell, source in zip(document["cells"], ran.document["cells"], strict=True):
        if cell["cell_type"] == "code":
            outputs = CellOutputs()
            for output in source.get("outputs", []):
                collector.add(
                    outputs, output["output_type"], output | {"text": "".join(output.get("text", ""))}
                )
            cell |= {"outputs": collector.outputs(outputs), "execution_count": source.get("execution_count")}
    return Notebook(path, document)

"""List, run, batch and check notebooks."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from proofbook.base.errors import InputError
from proofbook.base.findings import EXIT_CODES
from proofbook.base.phrases import printable
from proofbook.cli.shared import Pairs, check_option, near, pairs_option, say


@click.command("list")
@click.argument("study", required=False)
def list_studies(study: str | None) -> None:
    """List the studies, or one study's parameters."""
    from proofbook.runs import catalogue

    say(catalogue.describe(study) if study else catalogue.overview())


def _controls(command: Callable[..., int]) -> Callable[..., int]:
    """papermill's controls, under its names."""
    options = [
        click.option("-k", "--kernel", metavar="NAME", help="Run on this kernel."),
        click.option("--cwd", metavar="DIR", help="The notebook's working directory."),
        click.option("--timeout", type=float, metavar="SECONDS", help="End a run that takes longer."),
        click.option("--log-output/--no-log-output", help="Print the cells' output as it comes."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@click.argument("study")
@click.option(
    "-f",
    "--file",
    "--parameters_file",
    "files",
    type=Path,
    multiple=True,
    metavar="FILE",
    help="A YAML file of parameters.",
)
@pairs_option
@click.option(
    "-r", "--parameters_raw", "raw", nargs=2, multiple=True, metavar="NAME TEXT", help="Set one to text."
)
@click.option(
    "-y", "--parameters_yaml", "yaml_texts", multiple=True, metavar="YAML", help="Parameters as YAML."
)
@click.option("--out", type=Path, metavar="DIR", help="Write exactly this run folder.")
@click.option("--json", is_flag=True, help="Print results.json alone.")
@check_option
@click.option("--force", is_flag=True, help="Write into a folder that holds added or edited files.")
@_controls
@click.option("--inputs-of", metavar="ID", help="Take outside files from where this run found them.")
def run(
    study: str,
    files: tuple[Path, ...],
    pairs: Pairs,
    raw: Pairs,
    yaml_texts: tuple[str, ...],
    json: bool,
    check: bool,
    **options: Any,
) -> int:
    """Run a study by name, or any notebook by path."""
    from proofbook.runs.launcher import launcher

    launcher()  # It loads a kernel while the notebook and its parameters are checked here.
    from proofbook.runs import runner
    from proofbook.study.given import given_in

    done = runner.run(study, given_in(files, pairs, raw, yaml_texts), **options)
    if json:
        print((done.folder / "results.json").read_text(encoding="utf-8"), end="")
    else:
        say(done.headline, f"Verdict: {done.verdict}", near(done.report))
    return EXIT_CODES[done.verdict] if check else 0


@click.command()
@click.argument("file", type=Path)
@pairs_option
@click.option("--out", type=Path, default="outputs", metavar="DIR", help="Where the runs and their index go.")
@click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Runs at a time; by default one a core, up to 4."
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@check_option
@_controls
def batch(file: Path, pairs: Pairs, check: bool, **options: Any) -> int:
    """Run a batch file, and index its runs."""
    from proofbook.runs.batch import run_batch
    from proofbook.study.given import given_in

    done = run_batch(file, given_in(None, pairs), **options)
    for outcome in done.failures:
        print(printable(f"proofbook: {outcome.job.label}: {outcome.error}"), file=sys.stderr)
    say(done.tally, near(done.index))
    return 1 if done.failures else EXIT_CODES[done.verdict] if check else 0


@click.command()
@click.argument("notebook", type=Path, metavar="OUT.ipynb")
def report(notebook: Path) -> None:
    """Give a run that papermill made its report."""
    from proofbook.runs.completing import complete

    done = complete(notebook)
    say(done.headline, f"Verdict: {done.verdict}", near(done.report))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> None:
    """Open JupyterLab, with kernels that start in this folder."""
    from proofbook.runs.lab import open_lab

    open_lab(arguments)


@click.command()
@click.argument("paths", type=Path, nargs=-1, required=True, metavar="PATH...")
@click.option("--inputs", type=Path, metavar="DIR", help="Where the inputs are on this machine.")
@click.option("--rerun", is_flag=True, help="Execute the run again, and compare results and tables.")
def verify(paths: tuple[Path, ...], inputs: Path | None, rerun: bool) -> int:
    """Check run folders, lone reports or seals."""
    from proofbook.rectification.seal import seals
    from proofbook.runs.verify import verify_run

    if inputs and not inputs.exists():
        raise InputError(f"--inputs: no such folder: {inputs}")
    worst = 0
    for path in paths:
        is_seal = path.name.endswith(seals.SUFFIX)
        code, lines = seals.verify_seal(path, inputs) if is_seal else verify_run(path, inputs, rerun)
        say(*([f"{path}:", *(f"  {line}" for line in lines)] if len(paths) > 1 else lines))
        worst = max(worst, code)
    return worst


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the notebooks and parameter files out for editing."""
    from proofbook.runs import catalogue

    copied, kept = catalogue.copy_out(folder)
    say(
        f"Copied {len(copied)} files into {folder.absolute().name}."
        + (f" Left {len(kept)} as they were." if kept else "")
    )


COMMANDS = [list_studies, run, batch, report, lab, verify, init]

"""List, run, batch and check notebooks."""

import sys
from pathlib import Path

import click

from proofbook.base.errors import InputError
from proofbook.base.findings import EXIT_CODES
from proofbook.base.phrases import printable
from proofbook.cli.shared import Pairs, check_option, file_option, near, pairs_option, say


@click.command("list")
@click.argument("study", required=False)
def list_studies(study: str | None) -> None:
    """List the studies, or one study's parameters."""
    from proofbook.runs import catalogue

    say(catalogue.describe(study) if study else catalogue.overview())


@click.command()
@click.argument("study")
@file_option
@pairs_option
@click.option("--out", type=Path, metavar="DIR", help="Write exactly this run folder.")
@click.option("--json", is_flag=True, help="Print results.json alone.")
@check_option
@click.option("--force", is_flag=True, help="Write into a folder that holds added or edited files.")
def run(
    study: str, file: Path | None, pairs: Pairs, out: Path | None, json: bool, check: bool, force: bool
) -> int:
    """Run a study by name, or any notebook by path."""
    from proofbook.runs import runner
    from proofbook.study.parameters import given_in

    done = runner.run(study, given_in(file, pairs), out=out, force=force)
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
def batch(file: Path, pairs: Pairs, out: Path, jobs: int | None, scheduler: str | None, check: bool) -> int:
    """Run a batch file, reusing the runs that are finished."""
    from proofbook.runs.batch import run_batch
    from proofbook.study.parameters import given_in

    done = run_batch(file, given_in(None, pairs), out=out, jobs=jobs, scheduler=scheduler)
    for outcome in done.failures:
        print(printable(f"proofbook: {outcome.job.label}: {outcome.error}"), file=sys.stderr)
    say(done.tally, near(done.index))
    return 1 if done.failures else EXIT_CODES[done.verdict] if check else 0


@click.command()
@click.argument("path", type=Path)
@click.option("--inputs", type=Path, metavar="DIR", help="Where the inputs are on this machine.")
@click.option("--rerun", is_flag=True, help="Execute the run again, and compare results and tables.")
def verify(path: Path, inputs: Path | None, rerun: bool) -> int:
    """Check a run folder, a lone report.html or a seal."""
    from proofbook.rectification.seal import seals
    from proofbook.runs.verify import verify_run

    if inputs and not inputs.exists():
        raise InputError(f"--inputs: no such folder: {inputs}")
    is_seal = path.name.endswith(seals.SUFFIX)
    code, lines = seals.verify_seal(path, inputs) if is_seal else verify_run(path, inputs, rerun)
    say(*lines)
    return code


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the notebooks and parameter files out for editing."""
    from proofbook.runs import catalogue

    copied, kept = catalogue.copy_out(folder)
    say(
        f"Copied {len(copied)} files into {folder.absolute().name}."
        + f" Left {len(kept)} as they were." * bool(kept)
    )


COMMANDS = [list_studies, run, batch, verify, init]

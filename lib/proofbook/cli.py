"""The command line: arguments in, library calls, exit code out.

Each command imports what it needs when it runs, so that the light ones start quickly.
"""

import io
import signal
import sys
from pathlib import Path

import click

from proofbook.base.errors import InputError, describe
from proofbook.base.findings import EXIT_CODES
from proofbook.base.phrases import printable

Pairs = tuple[tuple[str, str], ...]

file_option = click.option("-f", "--file", type=Path, metavar="FILE", help="A YAML file of parameters.")
pairs_option = click.option(
    "-p", "--parameter", "pairs", nargs=2, multiple=True, metavar="NAME VALUE", help="Set one parameter."
)
check_option = click.option("--check", is_flag=True, help="Turn the verdict into the exit code.")


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="proofbook")
@click.pass_context
def app(context: click.Context) -> None:
    """Notebook studies that leave a stamped report.

    Exit codes: 0 fine, 2 valid with an open question, 3 a check is red, 1 could not run.
    """
    if context.invoked_subcommand is None:
        _say(context.get_help())


@app.command("list")
@click.argument("study", required=False)
def list_studies(study: str | None) -> None:
    """List the studies, or one study's parameters."""
    from proofbook.runs import catalogue

    _say(catalogue.describe(study) if study else catalogue.overview())


@app.command()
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
        _say(done.headline, f"Verdict: {done.verdict}", _near(done.report))
    return EXIT_CODES[done.verdict] if check else 0


@app.command()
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
    _say(done.tally, _near(done.index))
    return 1 if done.failures else EXIT_CODES[done.verdict] if check else 0


@app.command()
@click.argument("path", type=Path)
@click.option("--inputs", type=Path, metavar="DIR", help="Where the inputs are on this machine.")
@click.option("--rerun", is_flag=True, help="Execute the run again, and compare results and tables.")
def verify(path: Path, inputs: Path | None, rerun: bool) -> int:
    """Check a run folder, a lone report.html or a seal."""
    from proofbook.rectification import seals
    from proofbook.runs.verify import verify_run

    if inputs and not inputs.exists():
        raise InputError(f"--inputs: no such folder: {inputs}")
    is_seal = path.name.endswith(seals.SUFFIX)
    code, lines = seals.verify_seal(path, inputs) if is_seal else verify_run(path, inputs, rerun)
    _say(*lines)
    return code


@app.command()
@click.argument("runs", type=Path, nargs=2, metavar="RUN RUN")
def compare(runs: tuple[Path, Path]) -> None:
    """Say whether two runs are comparable, and how they differ."""
    from proofbook.runs.compare import comparison

    _say(*comparison(*runs))


@app.command()
@click.argument("cohort", type=Path)
@click.option("--scorer", metavar="S", help="A built-in, module:function or path/to/file.py:function.")
@file_option
@pairs_option
def seal(cohort: Path, scorer: str | None, file: Path | None, pairs: Pairs) -> None:
    """Freeze a holdout with one scorer and its settings."""
    from proofbook.rectification import protocol, seals
    from proofbook.study.notebook import find_notebook
    from proofbook.study.parameters import effective, given_in

    given = given_in(file, [*pairs, ("scorer", scorer)] if scorer else pairs)
    values = effective(find_notebook(seals.HOLDOUT, Path.cwd()).parameters, given)
    made = protocol.seal_cohort(**values | {"cohort": cohort})
    _say(f"Sealed. Commit {made.path} and {made.ledger_path}.", *seals.verify_seal(made.path)[1][1:])


@app.command()
@click.argument("manifest", type=Path)
@click.option("--json", is_flag=True, help="Print the outcome as JSON.")
@click.option("--require-files", is_flag=True, help="A digest with no file to compare it with is red.")
def gate(manifest: Path, json: bool, require_files: bool) -> int:
    """Check that a manifest's numbers have paid for their layers."""
    from proofbook.evidence.gate import gate_file

    outcome = gate_file(manifest, require_files=require_files)
    _say(outcome.as_json() if json else outcome.as_text())
    return outcome.exit_code


@app.command()
@click.argument("folder", type=Path, metavar="DIR")
def init(folder: Path) -> None:
    """Copy the notebooks and parameter files out for editing."""
    from proofbook.runs import catalogue

    copied, kept = catalogue.copy_out(folder)
    _say(
        f"Copied {len(copied)} files into {folder.absolute().name}."
        + f" Left {len(kept)} as they were." * bool(kept)
    )


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # An optional import of jsonschema's, which spends over a second compiling grammars that no notebook uses.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(app(prog_name="proofbook", standalone_mode=False, windows_expand_args=False))
    except click.ClickException as error:
        message = f"{error.format_message()} See proofbook --help."
    except click.Abort:
        message = "stopped; finished runs are kept, and the same command carries on"
    except (InputError, OSError) as error:
        message = describe(error)
    sys.exit(f"proofbook: {printable(message)}")


def _say(*lines: object) -> None:
    print(printable("\n".join(map(str, lines))))


def _near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

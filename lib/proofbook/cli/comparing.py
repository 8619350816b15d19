"""Compare runs, and list them."""

import sys
from pathlib import Path

import click

from proofbook.cli.shared import Pairs, near, say


@click.command()
@click.argument("base", type=Path)
@click.argument("new", type=Path)
@click.option("--check", is_flag=True, help="Exit 3 on a regression, and 2 if the runs cannot be compared.")
@click.option(
    "--tolerance",
    nargs=2,
    multiple=True,
    metavar="METRIC VALUE",
    help="How much worse a metric, or a glob of them, may be shown to be; by default 0.",
)
@click.option("--json", is_flag=True, help="Print the comparison as JSON.")
@click.option("--markdown", is_flag=True, help="Print a comment for a task or pull request.")
@click.option("--out", type=Path, metavar="DIR", help="Also write a stamped report, with a figure.")
def compare(
    base: Path, new: Path, check: bool, tolerance: Pairs, json: bool, markdown: bool, out: Path | None
) -> int:
    """Say whether a new run is better or worse than a base run."""
    from proofbook.runs import comparing
    from proofbook.runs.comparing import wording

    if json and markdown:
        raise click.UsageError("Give --json or --markdown, not both.")
    found = comparing.compare(base, new, dict(tolerance))
    report = comparing.write_report(base, new, dict(tolerance), out).report if out else None
    say((wording.as_json if json else wording.as_markdown if markdown else wording.as_text)(found))
    if report:
        print(near(report), file=sys.stderr if json or markdown else sys.stdout)
    return found.exit_code if check else 0


@click.command()
@click.argument("study", required=False)
@click.option("--out", type=Path, default="outputs", metavar="DIR", help="Where the runs are kept.")
def history(study: str | None, out: Path) -> None:
    """List every kept run, or those of one study, oldest first."""
    from proofbook.runs.history import listing

    say(*listing(out, study))


COMMANDS = [compare, history]

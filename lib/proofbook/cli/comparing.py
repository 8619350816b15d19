"""Compare runs."""

from pathlib import Path

import click

from proofbook.cli.shared import say


@click.command()
@click.argument("runs", type=Path, nargs=2, metavar="RUN RUN")
def compare(runs: tuple[Path, Path]) -> None:
    """Say whether two runs are comparable, and how they differ."""
    from proofbook.runs.compare import comparison

    say(*comparison(*runs))


COMMANDS = [compare]

"""Seal a holdout."""

from pathlib import Path

import click

from proofbook.cli.shared import Pairs, file_option, pairs_option, say


@click.command()
@click.argument("cohort", type=Path)
@click.option("--scorer", metavar="S", help="A built-in, module:function or path/to/file.py:function.")
@file_option
@pairs_option
def seal(cohort: Path, scorer: str | None, file: Path | None, pairs: Pairs) -> None:
    """Freeze a holdout with one scorer and its settings."""
    from proofbook.rectification.seal import protocol, seals
    from proofbook.study.notebook import find_notebook
    from proofbook.study.parameters import effective, given_in

    given = given_in(file, [*pairs, ("scorer", scorer)] if scorer else pairs)
    values = effective(find_notebook(seals.HOLDOUT, Path.cwd()).parameters, given)
    made = protocol.seal_cohort(**values | {"cohort": cohort})
    say(f"Sealed. Commit {made.path} and {made.ledger_path}.", *seals.verify_seal(made.path)[1][1:])


COMMANDS = [seal]

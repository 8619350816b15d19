"""Seal a holdout."""

from pathlib import Path

import click

from proofbook.cli.shared import Pairs, file_option, pairs_option, say


@click.command()
@click.argument("cohort", type=Path)
@click.option("--scorer", metavar="S", help="A built-in, module:function or path/to/file.py:function.")
@click.option("--amend", is_flag=True, help="Take a repaired scorer, while no evaluation has shown a result.")
@file_option
@pairs_option
def seal(cohort: Path, scorer: str | None, amend: bool, file: Path | None, pairs: Pairs) -> None:
    """Freeze a holdout with one scorer and its settings."""
    from proofbook.rectification.seal import protocol, seals
    from proofbook.rectification.seal.evaluations import HOLDOUT
    from proofbook.study.given import given_in
    from proofbook.study.notebook import find_notebook
    from proofbook.study.parameters import effective

    given = given_in(file, [*pairs, ("scorer", scorer)] if scorer else pairs)
    values = effective(find_notebook(HOLDOUT, Path.cwd()).parameters, given)
    settings = {name: values.get(name) for name in protocol.PARAMETERS}
    if amend:
        made = protocol.amend_seal(cohort, **settings)
        say(f"Amended. Commit {made.ledger_path}.")
    else:
        made = protocol.seal_cohort(cohort, **settings)
        say(f"Sealed. Commit {made.path} and {made.ledger_path}.")
    say(*seals.verify_seal(made.path)[1][1:])


COMMANDS = [seal]

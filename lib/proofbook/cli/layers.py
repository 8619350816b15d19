"""Gate a layer manifest."""

from pathlib import Path

import click

from proofbook.cli.shared import say


@click.command()
@click.argument("manifest", type=Path)
@click.option("--json", is_flag=True, help="Print the outcome as JSON.")
@click.option("--require-files", is_flag=True, help="A digest with no file to compare it with is red.")
def gate(manifest: Path, json: bool, require_files: bool) -> int:
    """Check that a manifest's digests support the layers that its numbers claim."""
    from proofbook.evidence.repro_layers.gate import gate_file

    outcome = gate_file(manifest, require_files=require_files)
    say(outcome.as_json() if json else outcome.as_text())
    return outcome.exit_code


COMMANDS = [gate]

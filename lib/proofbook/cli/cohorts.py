"""Convert other programs' files into a cohort."""

import click

COMMANDS: list[click.Command] = []

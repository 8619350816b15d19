"""The options and the printing that several commands share."""

from pathlib import Path

import click

from proofbook.base.phrases import printable

Pairs = tuple[tuple[str, str], ...]

file_option = click.option("-f", "--file", type=Path, metavar="FILE", help="A YAML file of parameters.")
pairs_option = click.option(
    "-p",
    "--parameter",
    "--parameters",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set one parameter.",
)
check_option = click.option("--check", is_flag=True, help="Turn the verdict into the exit code.")


def say(*lines: object) -> None:
    print(printable("\n".join(map(str, lines))))


def near(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path

"""Convert other programs' files into a cohort."""

import gc
from pathlib import Path

import click

from proofbook.base.errors import InputError
from proofbook.cli.shared import say


@click.command()
@click.argument("files", metavar="FILE...", type=Path, nargs=-1, required=True)
@click.option("--out", type=Path, required=True, metavar="FILE", help="The CSV to write. It must be new.")
@click.option(
    "--events",
    type=Path,
    multiple=True,
    metavar="TABLE",
    help="Dated events (name, event_domain, event_date), or domains for Astro-Databank's codes (code, domain).",
)
@click.option("--rating", "ratings", multiple=True, metavar="AA", help="Keep only this Rodden rating.")
@click.option("--keep-eventless", is_flag=True, help="Keep people without events, though others have some.")
@click.option("--names", is_flag=True, help="Add a column of names.")
def cohort(
    files: tuple[Path, ...],
    out: Path,
    events: tuple[Path, ...],
    ratings: tuple[str, ...],
    keep_eventless: bool,
    names: bool,
) -> None:
    """Convert Astro-Databank XML, AAF and Jagannatha Hora files into a cohort."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"{out}: the cohort is written as CSV; give a name that ends in .csv")
    if out.exists():
        raise InputError(f"{out}: already exists, and may hold events that were added to it; give a new name")
    from proofbook.rectification.cohort.converting import convert_charts
    from proofbook.study.cells import csv_text

    gc.set_threshold(
        100_000
    )  # An export makes millions of objects and no cycles; collecting took a third of the time.
    done = convert_charts(files, events, ratings=ratings, keep_eventless=keep_eventless, names=names)
    if done.cohort.empty:
        raise InputError(f"no chart could be used, so {out} was not written. {done}")
    free_text = [name for name in ("name", "rating", "event_domain", "event_source") if name in done.cohort]
    rows = done.cohort.assign(**{name: done.cohort[name].map(csv_text) for name in free_text})
    out.parent.mkdir(parents=True, exist_ok=True)
    rows.to_csv(out, mode="x", index=False, lineterminator="\n", encoding="utf-8")
    say(f"Wrote {out}: {done}")


COMMANDS = [cohort]

"""Writes a study's findings into a folder, and stamps it with an id that depends on them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_bytes, digest_files, files_under
from proofbook.base.second_core import share
from proofbook.study import folder, pictures, summary, tables
from proofbook.study.csv_files import write_csv
from proofbook.study.origins import Origins

if TYPE_CHECKING:
    import pandas as pd

    from proofbook.study.findings import Findings


def write_run(
    built: Path, origins: Origins, found: "Findings", headline: str, compact: "pd.DataFrame | None"
) -> folder.Run:
    redact = origins.redactor(built.parent)
    results: dict[str, Any] = redact(summary.results(origins, headline, **found.results()))
    drawings: dict[str, pictures.Drawing] = {}

    def draw() -> None:
        for name, (figure, alt) in found.figures.items():
            drawings[name] = pictures.Drawing(figure, alt, results, found.warning, redact.text)

    def save(signed: Callable[[str, str], dict[str, bytes]], name: str) -> None:
        for path, content in signed(name, stamp.id).items():
            (built / "figures" / path).parent.mkdir(parents=True, exist_ok=True)
            (built / "figures" / path).write_bytes(content)

    files = {built / "tables" / f"{name}.csv": frame for name, frame in found.tables.items()}
    share([partial(write_csv, frame, path, redact.text) for path, frame in files.items()], meanwhile=draw)
    drawn = {name: digest_bytes(each.unsigned_svg) for name, each in drawings.items()}
    stamp = origins.stamp([results, digest_files(built, files_under(built)), drawn])
    # The slower kind goes first, so that the two processes finish together.
    narrow = [partial(save, each.signed_narrow, name) for name, each in drawings.items()]
    share(narrow + [partial(save, each.signed, name) for name, each in drawings.items()])
    rows = (
        summary.metric_rows(results["metrics"])
        if compact is None
        else redact(tables.text_rows(tables.flat(compact)))
    )
    summary.write_summaries(built, results, stamp, rows)
    return folder.Run(built, folder.write_stamp(stamp, built), results)

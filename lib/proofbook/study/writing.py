"""Writes a study's findings into a folder, and stamps it with an id that depends on them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from proofbook.base.digests import digest_bytes, digest_files, files_under
from proofbook.study import folder, pictures, summary, tables
from proofbook.study.origins import Origins

if TYPE_CHECKING:
    import pandas as pd

    from proofbook.study.findings import Findings


def write_run(
    built: Path, origins: Origins, found: "Findings", headline: str, compact: "pd.DataFrame | None"
) -> folder.Run:
    redact = origins.redactor(built.parent)
    results: dict[str, Any] = redact(summary.results(origins, headline, **found.results()))
    for name, frame in found.tables.items():
        tables.write_csv(frame, built / "tables" / f"{name}.csv", redact.text)
    drawings = {
        name: pictures.Drawing(figure, alt, results, found.warning, redact.text)
        for name, (figure, alt) in found.figures.items()
    }
    drawn = {name: digest_bytes(each.unsigned_svg) for name, each in drawings.items()}
    stamp = origins.stamp([results, digest_files(built, files_under(built)), drawn])
    for name, drawing in drawings.items():
        for path, content in drawing.signed(name, stamp.id).items():
            (built / "figures" / path).parent.mkdir(parents=True, exist_ok=True)
            (built / "figures" / path).write_bytes(content)
    rows = (
        summary.metric_rows(results["metrics"])
        if compact is None
        else redact(tables.text_rows(tables.flat(compact)))
    )
    summary.write_summaries(built, results, stamp, rows)
    return folder.Run(built, folder.write_stamp(stamp, built), results)

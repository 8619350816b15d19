"""What the files are made of: their sections, and the headings that a cut takes away."""

import pandas as pd

from proofbook.agents.loading import checkpoints
from proofbook.agents.memory_audit.loaded import MemoryFile, distinct

PREAMBLE = "(preamble)"


def preamble_bytes(file: MemoryFile) -> int:
    spans = file.document.spans
    return spans[0].start if spans else len(file.data)


def lost_headings(files: list[MemoryFile]) -> pd.DataFrame:
    """The headings, of any level, that start in the part of a file that is cut."""
    rows = [
        (file.loader.name, file.path, heading.line, heading.text)
        for file in files
        for heading in file.document.headings
        if heading.start in file.load.lost
    ]
    return pd.DataFrame(rows, columns=["loader", "path", "line", "heading"])


def spans_table(files: list[MemoryFile]) -> pd.DataFrame:
    """The rows of a file, its preamble among them, add up to its size.

    `later_checkpoint` marks an entry that was added to under an old heading, so it is newer than it looks.
    """
    rows: list[tuple[str, str, int, int, str | None]] = []
    for file in distinct(files):
        if size := preamble_bytes(file):
            rows.append((file.path, PREAMBLE, 1, size, None))
        for span in file.document.spans:
            own = checkpoints.latest_in(span.heading)
            latest = 0 if own is None else checkpoints.latest_in(file.text(span)) or 0
            rows.append(
                (file.path, span.heading, span.line, span.size, f"S{latest}" if latest > (own or 0) else None)
            )
    return pd.DataFrame(rows, columns=["path", "heading", "line", "bytes", "later_checkpoint"])

"""What it costs an agent to list each directory, in characters of JSON."""

import pandas as pd

from proofbook.agents.corpus.navigator import Navigator, characters


def listing_costs(navigator: Navigator) -> pd.DataFrame:
    """For each directory, one listing of all its entries (`whole`) and its largest default page."""
    rows = []
    for directory in navigator.directories:
        pages = [navigator.read_dir(directory)]
        while offset := pages[-1]["next_offset"]:
            pages.append(navigator.read_dir(directory, offset=offset))
        entries = [entry for page in pages for entry in page["entries"]]
        whole = characters(pages[0] | {"entries": entries, "next_offset": None})
        rows.append((directory or ".", len(entries), whole, max(map(characters, pages))))
    costs = pd.DataFrame(rows, columns=["directory", "entries", "whole", "windowed"])
    return costs.sort_values("whole", ascending=False, kind="stable", ignore_index=True)

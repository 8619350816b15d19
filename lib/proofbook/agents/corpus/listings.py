"""What it costs an agent to list each directory, in characters of JSON."""

import json
from typing import Any

import pandas as pd

from proofbook.agents.corpus.navigator import Navigator
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, shortened


def characters(answer: dict[str, Any]) -> int:
    return len(json.dumps(answer, ensure_ascii=False))


def listing_costs(navigator: Navigator) -> pd.DataFrame:
    """For each directory, one listing of all its entries (`whole`) and its dearest default page."""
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


def check_budget(costs: pd.DataFrame, budget: int) -> Check:
    dearest = costs.loc[costs["windowed"].idxmax()]
    place = "the top directory" if dearest["directory"] == "." else shortened(dearest["directory"], 60)
    return Check(
        "pass" if dearest["windowed"] <= budget else "fail",
        f"The dearest default listing, of {place}, is {dearest['windowed']:,} characters against a budget "
        f"of {budget:,}. Listed whole, {(costs['whole'] > budget).sum():,} of "
        f"{counted(len(costs), 'directory', 'directories')} would be over it.",
    )

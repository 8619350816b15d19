"""The costs of start-up that a pull request can be held to."""

import pandas as pd

from proofbook.agents.loading.loaders import TITLES

_MEASURES = {"startup_tokens": ("Start-up cost", "tokens"), "lost_bytes": ("Text cut", "bytes")}


def costs(agents: pd.DataFrame, subagents: pd.DataFrame) -> pd.DataFrame:
    """A `metric`, `value`, `unit` and `label` for each.

    A metric that only one run has cannot be compared. So each measure also stands once for all agents, where a
    new agent or sub-agent shows.
    """
    owners = [
        (row["loader"], TITLES.get(row["loader"], "named files"), row) for row in agents.to_dict("records")
    ]
    owners += [
        (f"{row['loader']}.{row['agent']}", f"{TITLES[row['loader']]}'s sub-agent {row['agent']}", row)
        for row in subagents.to_dict("records")
    ]
    rows = []
    for measure, (noun, unit) in _MEASURES.items():
        if measure not in agents:
            continue
        if measure == "lost_bytes":
            rows.append((measure, int(agents[measure].sum()), unit, f"{noun}, over all agents"))
        else:
            highest = max((row[measure] for _, _, row in owners), default=0)
            rows.append((measure, highest, unit, f"{noun}, the highest of any agent"))
        rows += [(f"{measure}.{key}", row[measure], unit, f"{noun}, {who}") for key, who, row in owners]
    return pd.DataFrame(rows, columns=["metric", "value", "unit", "label"])

"""The costs of start-up that a pull request can be held to."""

import pandas as pd

_MEASURES = {"startup_tokens": ("Start-up cost", "tokens"), "lost_bytes": ("Text cut", "bytes")}


def costs(agents: pd.DataFrame, subagents: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """A `metric`, `value`, `unit` and `label` for each.

    A metric that only one run has cannot be compared. So each measure also stands once for all agents, where a
    new agent or sub-agent shows.
    """
    rows = []
    for measure, (noun, unit) in _MEASURES.items():
        each = [
            (
                f"{measure}.{row['loader']}",
                row[measure],
                unit,
                f"{noun}, {names.get(row['loader'], 'named files')}",
            )
            for row in agents.to_dict("records")
            if measure in row
        ]
        each += [
            (
                f"{measure}.{row['loader']}.{row['agent']}",
                row[measure],
                unit,
                f"{noun}, {names[row['loader']]}'s sub-agent {row['agent']}",
            )
            for row in subagents.to_dict("records")
            if measure in row
        ]
        if each and measure == "lost_bytes":
            rows.append((measure, agents[measure].sum(), unit, f"{noun}, over all agents"))
        elif each:
            rows.append((measure, max(row[1] for row in each), unit, f"{noun}, the highest of any agent"))
        rows += each
    return pd.DataFrame(rows, columns=["metric", "value", "unit", "label"])

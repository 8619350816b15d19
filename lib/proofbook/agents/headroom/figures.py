"""The figures of `headroom`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from proofbook.agents.headroom import level_chart, wording
from proofbook.agents.headroom.axes import EndLabel, date_axis, label_ends, token_axis
from proofbook.agents.headroom.transcripts import MAIN
from proofbook.agents.loading.figures import room_taken
from proofbook.base import theme
from proofbook.base.findings import Check, headline
from proofbook.base.phrases import counted
from proofbook.base.theme import BLUE, GREY, INK, ORANGE, RED

if TYPE_CHECKING:
    from proofbook.agents.headroom.result import Headroom

MOST_CONVERSATIONS = 40


def title(result: "Headroom", checks: Iterable[Check] = ()) -> str:
    """The lead figure's finding and what failed, in the headline's words."""
    if len(result.turns) and len(result.series) < 2:
        return headline(f"{wording.fullest_turn(result.main_turns)}.", checks)
    trend = wording.trend(result.line, result.whose(result.tightest), result.expect, with_span=False)
    return headline(f"{trend}.", checks)


def caption(result: "Headroom", checks: Iterable[Check] = ()) -> str:
    """The lead figure's title, and how to read it."""
    if len(result.turns) and len(result.series) < 2:
        return f"{title(result, checks)} Each line is one conversation."
    sentences = [title(result, checks), wording.losses(result.series, result.names)]
    if bounds := result.estimate_range:
        sentences.append(
            f"If the estimate of tokens is 30% off, it ends between {bounds[0]:,} and {bounds[1]:,}."
        )
    if len(result.line) > 1:
        sentences.append("The upper panel is the room left at start-up, and the lower is each step in it.")
    return " ".join(filter(None, sentences))


def conversations_caption(result: "Headroom") -> str:
    return f"{wording.fullest_turn(result.main_turns)}. Each line is one conversation."


def level(result: "Headroom", checks: Iterable[Check] = ()) -> Figure:
    """Each agent's headroom at start-up, above the steps of the one with the least."""
    checks = list(checks)
    lead, note = title(result, checks), wording.losses(result.series, result.names)
    if len(lead) > 2.7 * theme.TITLE_CHARACTERS:
        lead, note = title(result), f"{headline('', checks)} {note}".strip()
    return level_chart.draw(result, lead, note)


def conversations(result: "Headroom", checks: Iterable[Check] = ()) -> Figure:
    """Headroom at each turn. Sub-agents have a panel of their own."""
    turns = result.turns
    parts = {"Main agent": turns[turns["agent"] == MAIN], "Sub-agents": turns[turns["agent"] != MAIN]}
    parts = {name: part for name, part in parts.items() if len(part)}
    lead = headline(f"{wording.fullest_turn(result.main_turns)}.", checks)
    figure, panels = theme.canvas(lead, 2.0 + 2.2 * len(parts), len(parts), squeeze=False, sharey=True)
    for axes, (name, part) in zip(panels[:, 0], parts.items(), strict=True):
        _conversation_lines(axes, part, name)
    panels[0, 0].set_ylim(min(0, 1.05 * turns["headroom"].min()), 1.08 * max(1, turns["headroom"].max()))
    for axes, part in zip(panels[:, 0], parts.values(), strict=True):
        least = part["headroom"].min()
        label_ends(axes, [EndLabel(least, f"{least:,} at its lowest", BLUE, True)], 0.1)
    handles = {each.get_label(): each for axes in figure.axes for each in axes.get_legend_handles_labels()[0]}
    theme.legend_below(figure, list(handles.values()), columns=3)
    return figure


def _conversation_lines(axes: Axes, turns: pd.DataFrame, name: str) -> None:
    """The latest conversations, and always the one that came closest to the end of its window."""
    names, fullest = turns["conversation"].unique(), turns["conversation"][turns["headroom"].idxmin()]
    others = [each for each in names if each != fullest][-(MOST_CONVERSATIONS - 1) :]
    drawn = turns[turns["conversation"].isin([*others, fullest])]
    lines = {key: part[["turn", "headroom"]].to_numpy() for key, part in drawn.groupby("conversation")}
    if others:
        style: dict[str, Any] = {"color": GREY, "lw": 0.8, "alpha": 0.6, "label": "Other conversations"}
        axes.add_collection(LineCollection([lines[each] for each in others], **style))
        axes.plot(*np.array([lines[each][-1] for each in others]).T, ".", color=GREY, ms=3)
    marker = "o" if len(lines[fullest]) <= 30 else ""
    axes.plot(
        *lines[fullest].T,
        color=BLUE,
        marker=marker,
        ms=4,
        gid="fullest",
        label="The fullest conversation" if others else "",
    )
    axes.axhline(turns["headroom"].min(), color=BLUE, lw=0.6, ls=":")
    if len(after := drawn[drawn["after_compaction"]]):
        style = {"color": ORANGE, "mec": INK, "mew": 0.5, "ms": 7 if len(after) < 30 else 5}
        axes.plot(after["turn"], after["headroom"], "^", label="First turn after a compaction", **style)
    cut = f": {len(lines)} of {counted(len(names), 'conversation')} drawn" if len(lines) < len(names) else ""
    axes.set(title=name + cut, xlabel="Turn", xlim=(0, 1.02 * drawn["turn"].max() + 1))
    axes.xaxis.set(major_locator=MaxNLocator(8, integer=True), major_formatter=theme.grouped_digits())
    token_axis(axes, "Headroom (tokens)")


def estimates(result: "Headroom") -> Figure:
    """What each start-up was measured at, and what the repository's files were estimated at then."""
    figure, axes = theme.canvas(
        wording.estimate_share(result.estimates) or "No commit precedes a measured start-up"
    )
    handles: list[Line2D] = []
    for (loader, rows), colour, marker in zip(
        result.estimates.groupby("loader"), (BLUE, RED), "os", strict=False
    ):
        days, name = pd.to_datetime(rows["date"]), result.names[loader]
        style: dict[str, Any] = {"color": colour, "marker": marker, "ms": 5 if len(rows) < 60 else 2.5}
        handles += axes.plot(days, rows["measured_tokens"], ls="", label=f"{name}, measured", **style)
        estimated = rows["estimated_tokens"].to_numpy(float, na_value=np.nan)
        if not np.isnan(estimated).all():
            label = f"{name}, estimated from the files"
            handles += axes.plot(days, estimated, drawstyle="steps-post", mfc="white", label=label, **style)
    days = pd.to_datetime(result.estimates["date"])
    margin = max((days.max() - days.min()) * 0.03, pd.Timedelta(days=2))
    axes.set(ylim=(0, 1.08 * axes.get_ylim()[1]), xlim=(days.min() - margin, days.max() + margin))
    date_axis(axes)
    token_axis(axes, "Tokens at start-up")
    theme.legend_below(figure, handles, columns=2)
    return figure


def files(result: "Headroom") -> Figure:
    """What takes the room of the agent that has the least."""
    sizes = result.files.groupby("loader", sort=False)["bytes"].sum()
    loader = result.tightest if result.tightest in sizes else sizes.idxmax()
    noun = f"{result.names[loader]} start-up file" if loader in result.names else "file"
    return room_taken(result.files[result.files["loader"] == loader], noun)

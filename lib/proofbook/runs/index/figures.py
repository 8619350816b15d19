"""The index's charts: a metric against a grid's parameters, and a metric over time."""

import base64
import io
import math
import warnings
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from proofbook.base import theme
from proofbook.base.phrases import setting_text
from proofbook.runs.index.grids import Grid, number
from proofbook.study.folder import Run

_WIDTH_INCHES = 4.6  # Three fit across a laptop, and one can be read on a phone.
_ROW_INCHES = 0.24
_MOST_ROWS = 12  # for one parameter; more values share that height
_MOST_PARAMETERS = 6
_MOST_INTERVALS = 60
_LABEL_CHARACTERS = 20


class Chart(NamedTuple):
    source: str
    alt: str


def grid_chart(grid: Grid, name: str) -> Chart:
    return Chart(_source(grid_figure(grid, name)), f"{name} of each run, against {', '.join(grid.varied)}")


def history_chart(runs: Sequence[Run], name: str) -> Chart:
    return Chart(_source(history_figure(runs, name)), f"{name} of each run, over time")


def grid_figure(grid: Grid, name: str) -> Figure:
    """A row for each value of each parameter, and in it a point for each run with that value."""
    entries = [entry for entry in grid.runs if number(entry.metrics, name) is not None]
    winners = {contest.winner for contest in grid.contests if contest.measure == name}
    heights, headings, top = [], {}, 0.0
    ticks: dict[float, str] = {}
    for parameter in grid.varied[:_MOST_PARAMETERS]:
        headings[top] = parameter
        places, labels = _rows([grid.settings[entry].get(parameter) for entry in entries])
        heights.append(top + 1 + places)
        ticks |= {top + 1 + place: label for place, label in labels.items()}
        top += 1.2 + min(_MOST_ROWS, len(set(places.round())))

    longest = max(map(len, ticks.values()))
    figure, axes = _canvas(name, grid.metrics[name], top * _ROW_INCHES, 0.3 + 0.085 * longest)
    y = np.concatenate(heights)
    value, low, high, chance = (
        np.tile(_field([entry.metrics[name] for entry in entries], key), len(heights))
        for key in ("value", "low", "high", "chance")
    )
    few = len(entries) <= _MOST_INTERVALS
    if few:
        axes.hlines(y, low, high, color=theme.SKY, linewidth=1.2, gid="intervals")
    axes.plot(chance, y, "|", color=theme.INK, markersize=10 if few else 3, gid="chance")
    axes.plot(value, y, "o", color=theme.BLUE, markersize=4.5 if few else 2, gid="runs")
    best = np.tile([entry in winners for entry in entries], len(heights))
    axes.plot(value[best], y[best], "*", color=theme.RED, markersize=12, gid="best")
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.set_ylim(top - 0.4, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set(major_locator=MaxNLocator(4), major_formatter=theme.grouped_digits())
    axes.grid(axis="x")
    for height, parameter in headings.items():
        place = axes.get_yaxis_transform()
        left = -axes.get_position().x0 / axes.get_position().width + 0.02
        axes.text(
            left,
            height,
            theme.label(parameter),
            transform=place,
            va="center",
            color=theme.GREY,
            style="italic",
        )
    return figure


def history_figure(runs: Sequence[Run], name: str) -> Figure:
    """A point for each run. Runs with the same parameters are joined."""
    runs = [run for run in runs if number(run.results["metrics"], name) is not None]
    metrics = [run.results["metrics"][name] for run in runs]
    figure, axes = _canvas(name, metrics[-1], 1.7, 0.9, bottom=0.55)
    times = dates.date2num([datetime.fromisoformat(run.stamp.finished) for run in runs])
    value, low, high = (_field(metrics, key) for key in ("value", "low", "high"))
    alike: dict[str, list[int]] = {}
    for at, run in enumerate(runs):
        alike.setdefault(repr(run.stamp.parameters), []).append(at)
    # A NaN lifts the pen between one series and the next.
    joined = [at for series in alike.values() if len(series) > 1 for at in (*series, -1)]
    axes.plot(
        *(np.append(each, np.nan)[joined] for each in (times, value)),
        color=theme.GREY,
        linewidth=1,
        gid="series",
    )
    few = len(runs) <= _MOST_INTERVALS
    if few:
        axes.vlines(times, low, high, color=theme.SKY, linewidth=1.2, gid="intervals")
    axes.plot(times, value, "o", color=theme.BLUE, markersize=4.5 if few else 2, gid="runs")
    margin = max(0.05 * np.ptp(times), 2 / 86_400)
    axes.set_xlim(times.min() - margin, times.max() + margin)
    locator = dates.AutoDateLocator(minticks=2, maxticks=6)
    axes.xaxis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    axes.yaxis.set(major_locator=MaxNLocator(4), major_formatter=theme.grouped_digits())
    axes.grid(axis="y")
    return figure


def _rows(values: list[Any]) -> tuple[np.ndarray, dict[float, str]]:
    """Each run's height, with runs of one value spread over its row, and the labels by height."""
    ordered = sorted(values) if all(isinstance(each, int | float) for each in values) else values
    rows: dict[str, list[int]] = {setting_text(each): [] for each in ordered}
    for at, each in enumerate(values):
        rows[setting_text(each)].append(at)
    step = min(1, (_MOST_ROWS - 1) / max(1, len(rows) - 1))
    places = np.zeros(len(values))
    for row, members in enumerate(rows.values()):
        places[members] = step * (row + 0.8 * ((np.arange(len(members)) + 0.5) / len(members) - 0.5))
    labelled = list(enumerate(rows))[:: math.ceil(1 / step)]
    return places, {row * step: theme.label(_middle_cut(text)) for row, text in labelled}


def _middle_cut(text: str) -> str:
    """Long values, such as paths, may differ at either end."""
    half = _LABEL_CHARACTERS // 2
    return text if len(text) <= _LABEL_CHARACTERS else f"{text[: half - 1]}…{text[-half:]}"


def _field(metrics: Sequence[Mapping[str, Any]], key: str) -> np.ndarray:
    return np.array([each.get(key) for each in metrics], dtype=float)


def _canvas(
    name: str, metric: Mapping[str, Any], height: float, left: float, bottom: float = 0.35
) -> tuple[Figure, Axes]:
    """Margins are set by hand, in inches, since a layout engine would double the time of each chart."""
    notes = ", ".join(
        filter(None, [metric.get("unit"), f"{metric['better']} is better" if "better" in metric else ""])
    )
    figure, axes = theme.canvas("")
    figure.set_layout_engine(None)
    figure.set_size_inches(_WIDTH_INCHES, total := height + bottom + 0.35)
    axes.set_position(
        (left / _WIDTH_INCHES, bottom / total, 1 - (left + 0.35) / _WIDTH_INCHES, height / total)
    )
    title = theme.label(f"{name} ({notes})" if notes else name, 48)
    figure.text(0.015, 1 - 0.1 / total, title, va="top", weight="bold")
    return figure, axes


def _source(figure: Figure) -> str:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # The table beside it has the text.
        figure.savefig(picture, format="png", dpi=150, metadata={"Software": None})
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"

"""What a notebook found: its scope, metrics, checks, tables and figures, shown as they are recorded."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from proofbook.base.errors import InputError, unknown
from proofbook.base.findings import BEST_TO_WORST, Check, Direction, Status
from proofbook.study import tables


class Findings:
    """The half of `Study` that needs no kernel and writes no file."""

    def __init__(self) -> None:
        self.scopes: dict[str, Any] = {}
        self.metrics: dict[str, dict[str, Any]] = {}
        self.checks: dict[str, Check] = {}
        self.tables: dict[str, pd.DataFrame] = {}
        self.figures: dict[str, tuple[Figure, str]] = {}
        self.glossary: dict[str, str] = {}
        self.by_case: dict[str, dict[str, Any]] = {}
        self.warning = ""

    def scope(self, **facts: Any) -> None:
        """What the numbers hold for. Every figure's footer carries it, and `compare` names what differs."""
        self.scopes |= plain(facts)

    def terms(self, meanings: Mapping[str, str]) -> None:
        """Explains the study's own words, for a reader who has only the report."""
        self.glossary |= meanings

    def metric(
        self,
        name: str,
        value: float | None,
        low: float | None = None,
        high: float | None = None,
        *,
        n: int | None = None,
        chance: float | None = None,
        unit: str | None = None,
        better: Direction | None = None,
        label: str | None = None,
    ) -> None:
        """A number, with its interval, denominator and chance level where it has them. `None` is n/a.

        `better` says which way is good, so that `compare` can judge a change. `label` is its name in words,
        with the setting that it is for.
        """
        if better not in (None, "higher", "lower"):
            raise InputError(f"metric {name!r}: {unknown('direction', str(better), ('higher', 'lower'))}")
        extras = plain(
            {
                "n": n,
                "low": low,
                "high": high,
                "chance": chance,
                "unit": unit,
                "better": better,
                "label": label,
            }
        )
        self.metrics[name] = {"value": plain(value)} | {
            key: each for key, each in extras.items() if each is not None
        }

    def rate(self, name: str, hits: int, n: int, **details: Any) -> None:
        """A metric of `hits` in `n`, with its 95% Wilson interval. `details` are those of `metric`."""
        from proofbook.base.stats import wilson

        self.metric(name, *wilson(hits, n), n=n, **details)

    def cases(
        self,
        name: str,
        frame: pd.DataFrame,
        key: str,
        measures: Mapping[str, Direction],
        *,
        caption: str = "",
        chance: Mapping[str, float] | None = None,
        units: Mapping[str, str] | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> None:
        """Keeps a value for each case as a table, and makes each measure a metric with its interval.

        `key` is the column that names a case. `measures` gives each column to compare, and which way is good.
        """
        from proofbook.base.stats import t_interval, wilson

        self.table(name, frame, caption)
        self.by_case[name] = {"key": key, "measures": dict(measures)}
        for measure, better in measures.items():
            values = self.tables[name][measure].dropna().astype(float)
            self.metric(
                measure,
                *(wilson(values.sum(), len(values)) if values.isin([0, 1]).all() else t_interval(values)),
                n=len(values),
                chance=(chance or {}).get(measure),
                unit=(units or {}).get(measure),
                better=better,
                label=(labels or {}).get(measure),
            )

    def check(
        self,
        name: str,
        outcome: Check | Status | bool,
        detail: str = "",
        *,
        cause: str = "",
        p: float | None = None,
    ) -> None:
        """A `Check`, or a status or truth value with the sentence behind it.

        `cause` joins the headline when it is open or fails. `p` is for a check that passes on a small p-value.
        """
        if isinstance(outcome, bool | np.bool_):
            outcome = "pass" if outcome else "fail"
        check = outcome if isinstance(outcome, Check) else Check(outcome, detail)
        check = replace(check, cause=cause or check.cause, p=plain(check.p if p is None else p))
        if check.status not in BEST_TO_WORST:
            raise InputError(f"check {name!r}: {unknown('status', str(check.status), BEST_TO_WORST)}")
        self.checks[name] = check
        show_text(f"{name}: {check.status}. {check.detail}", "check")

    def say(self, text: str) -> None:
        """Shows a sentence that was built from a result. It stays text, whatever it holds."""
        show_text(text, "sentence")

    def warn_on_figures(self, text: str) -> None:
        """A warning that every figure carries, since figures travel without their report."""
        self.warning = text

    def table(self, name: str, frame: pd.DataFrame, caption: str = "") -> None:
        """Shows a frame, and keeps it as `tables/<name>.csv`."""
        kept = self.tables[_file_name(name)] = tables.flat(frame)
        shown = {"text/html": tables.html_table(kept, name, caption), "text/plain": f"Table {name}"}
        display(shown, raw=True, metadata={"proofbook": "table", "name": name, "caption": caption})

    def figure(self, name: str, figure: Figure, alt: str) -> None:
        """Shows a figure, and keeps it as PNG and SVG. `alt` is its caption. The first one leads the report."""
        self.figures[_file_name(name)] = figure, alt

    def results(self) -> dict[str, Any]:
        """These findings as `results.json` holds them."""
        checks = {
            name: {"status": check.status, "detail": check.detail}
            | ({} if check.p is None else {"p": check.p})
            for name, check in self.checks.items()
        }
        figures = [{"path": f"figures/{name}.png", "alt": alt} for name, (_, alt) in self.figures.items()]
        found = {
            "scope": self.scopes,
            "metrics": self.metrics,
            "checks": checks,
            "figure": next(iter(figures), None),
        }
        return found | {
            name: each for name, each in [("cases", self.by_case), ("terms", self.glossary)] if each
        }


def show_text(text: str, role: str) -> None:
    html = f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
    display({"text/html": html, "text/plain": text}, raw=True, metadata={"proofbook": role})


def _file_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{name!r} cannot name a table or figure; use letters, digits, '_' and '-'")
    return name


def plain(value: Any) -> Any:
    """As JSON holds it. Twelve digits keep a last-bit difference between machines out of the results."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, float):
        return float(f"{value:.12g}") if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return None if value is None or value is pd.NA else value if isinstance(value, int | str) else str(value)

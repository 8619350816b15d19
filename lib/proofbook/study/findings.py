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
from proofbook.study import cases, tables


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
        """A number, with its interval, denominator and chance level where it has them.

        Parameters
        ----------
        name, value
            A value of `None` is n/a.
        low, high
            Its 95% interval. `compare` takes a metric without one as exact.
        n, chance, unit
            How many things it was measured on, what guessing would give, and what it is counted in.
        better
            "higher" or "lower", so that `compare` can judge a change.
        label
            Its name in words, with the setting that it is for.

        Examples
        --------
        >>> study = pb.Study("size", {})
        >>> study.metric("bundle", 412, unit="kB", better="lower")
        >>> study.metrics["bundle"]
        {'value': 412, 'unit': 'kB', 'better': 'lower'}
        """
        if better is not None:
            _check_direction(name, better)
        if measured := self._measure(name):
            better = better or measured["better"]
            _check_restated(name, plain(value), better, measured)
        for what, each in (("low", low), ("high", high)):
            if not isinstance(plain(each), int | float | None):
                raise InputError(f"metric {name!r}: {what} needs a number, not {each!r}")
        if better is not None and not isinstance(plain(value), int | float | None):
            raise InputError(f"metric {name!r} has a direction, so it needs a number, not {value!r}")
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

        if not 0 <= hits <= n:
            raise InputError(f"rate {name!r}: hits must be from 0 to n, not {hits} of {n}")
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

        `compare` and a batch's index pair runs by these cases.

        Parameters
        ----------
        name, frame, caption
            The table, with a row for each case. It may have other columns too.
        key
            The column that names a case, alike in every run.
        measures
            Each column to compare, and which way is better: "higher" or "lower". Truth values, and 0 or 1
            with no unit, are a rate with Wilson's interval; other numbers are a mean with Student's.
            A case whose value is missing is left out of that measure.
        chance, units, labels
            As for `metric`, by measure.

        Examples
        --------
        >>> study = pb.Study("quiz", {})
        >>> answers = pd.DataFrame({"item": ["007", "008", "009", "010"], "right": [True, True, False, True]})
        >>> study.cases("answers", answers, key="item", measures={"right": "higher"})  # doctest: +ELLIPSIS
        {...}
        >>> study.metrics["right"]["value"], study.metrics["right"]["n"]
        (0.75, 4)
        """
        from proofbook.base.stats import t_interval, wilson

        if not isinstance(measures, Mapping) or not measures:
            raise InputError(f'cases {name!r}: give measures with their directions, as {{"right": "higher"}}')
        chance, units, labels = chance or {}, units or {}, labels or {}
        for measure, better in measures.items():
            _check_direction(measure, better)
            for other, kept in self.by_case.items():
                if other != name and measure in kept["measures"]:
                    raise InputError(f"cases {name!r}: {other!r} has a measure {measure!r} too; rename one")
        for option, given in (("chance", chance), ("units", units), ("labels", labels)):
            if not isinstance(given, Mapping):
                raise InputError(f"cases {name!r}: give {option} by measure, as a mapping")
        frame = cases.checked(name, frame, key, list(measures))
        rates = [each for each in measures if cases.is_yes_or_no(frame[each], units.get(each))]

        self.table(name, frame, caption)
        for measure, better in measures.items():
            values = frame[measure].dropna().astype(float)
            self.metric(
                measure,
                *(wilson(values.sum(), len(values)) if measure in rates else t_interval(values)),
                n=len(values),
                chance=chance.get(measure),
                unit=units.get(measure),
                better=better,
                label=labels.get(measure),
            )
        self.by_case[name] = {"key": key, "measures": dict(measures), "yes_or_no": rates}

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

        Parameters
        ----------
        name, outcome, detail
            A status is "pass", "open", "fail" or "n/a".
        cause
            A clause that joins the headline when the check is open or fails.
        p
            For a check that passes when this p-value is under 0.05. A grid adjusts it for the number of
            tries, and `compare --check` does not gate on it, since luck alone can change it.

        Examples
        --------
        >>> study = pb.Study("quiz", {})
        >>> study.check("beats_chance", "pass", "15 of 20 were right.", p=0.021)  # doctest: +ELLIPSIS
        {...}
        >>> study.checks["beats_chance"].p
        0.021
        """
        if isinstance(outcome, bool | np.bool_):
            outcome = "pass" if outcome else "fail"
        check = outcome if isinstance(outcome, Check) else Check(outcome, detail)
        check = replace(check, cause=cause or check.cause, p=plain(check.p if p is None else p))
        if check.status not in BEST_TO_WORST:
            raise InputError(f"check {name!r}: {unknown('status', str(check.status), BEST_TO_WORST)}")
        if check.p is not None and not (type(check.p) in (int, float) and 0 <= check.p <= 1):
            raise InputError(f"check {name!r}: p must be a number from 0 to 1, not {check.p!r}")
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
        self.by_case.pop(name, None)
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

    def _measure(self, name: str) -> dict[str, Any] | None:
        """The metric of that name, if it is a mean of kept cases."""
        return self.metrics[name] if any(name in each["measures"] for each in self.by_case.values()) else None


def show_text(text: str, role: str) -> None:
    html = f'<p class="tex2jax_ignore mathjax_ignore">{escape(text)}</p>'
    display({"text/html": html, "text/plain": text}, raw=True, metadata={"proofbook": role})


def _check_direction(metric: str, better: str) -> None:
    if better not in ("higher", "lower"):
        raise InputError(f'metric {metric!r}: the better direction is "higher" or "lower", not {better!r}')


def _check_restated(name: str, value: Any, better: str, measured: Mapping[str, Any]) -> None:
    """`compare` judges a measure by its cases, so another number under its name would be passed over."""
    mean = measured["value"]
    are_numbers = isinstance(value, int | float) and mean is not None
    if better != measured["better"] or not (
        math.isclose(value, mean, abs_tol=1e-9) if are_numbers else value == mean
    ):
        raise InputError(
            f"metric {name!r} is already the mean of its cases, {mean}, and better when {measured['better']}; "
            "give this one another name"
        )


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

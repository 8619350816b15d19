"""`compare`, and the `Comparison` that it returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from proofbook.base import paired
from proofbook.base.errors import InputError
from proofbook.base.findings import BEST_TO_WORST, EXIT_CODES, Check
from proofbook.base.paired import ALPHA, holm, paired_test
from proofbook.base.phrases import counted, listed, shown
from proofbook.base.results import Result
from proofbook.runs.comparing import metrics, wording
from proofbook.runs.comparing.by_case import measures
from proofbook.runs.comparing.differences import differences
from proofbook.study import pages
from proofbook.study.folder import Run, altered_outputs, load_run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """How a new run differs from a base run. Every difference is new less base.

    Attributes
    ----------
    metrics
        `before`, `after`, `difference`, its 95% interval from `low` to `high`, `p`, `p_adjusted` by Holm's
        method, `change`, the cases `gained` and `lost`, and whether it is a `regression`.
    checks
        Each check's status `before` and `after`, and whether that is a `regression`.
    differences
        Each parameter, fact of scope, input, package, table and cell output that differs.
    cases
        Each case whose value changed, by measure.
    obstacles
        Why the runs cannot be compared. It is empty when they can.

    Examples
    --------
    >>> run = pb.Study("empty", {}).finish("Nothing was measured.")  # doctest: +ELLIPSIS
    {...}
    >>> found = pb.compare(run, run)
    >>> found.finding
    'The runs have the same parameters, inputs and software. The results are the same.'
    >>> found.gate.status, found.exit_code
    ('n/a', 0)
    """

    TABLES: ClassVar[dict[str, str]] = {
        "metrics": "How each metric changed",
        "checks": "Each check in both runs",
        "differences": "All else that differs",
        "cases": "Each case whose value changed",
    }

    base: Run
    new: Run
    metrics: pd.DataFrame
    checks: pd.DataFrame
    differences: pd.DataFrame
    cases: pd.DataFrame
    obstacles: list[str]

    @property
    def finding(self) -> str:
        return wording.finding(self)

    @property
    def gate(self) -> Check:
        """Fails on a regression, and is open when the runs cannot be compared."""
        if self.obstacles:
            return Check("open", "The runs cannot be compared.")
        if regressions := wording.regressions(self):
            more = f"; and {len(regressions) - 5:,} more" if len(regressions) > 5 else ""
            return Check("fail", f"{'; '.join(regressions[:5])}{more}.")
        if self.checks.empty and self.metrics["better"].isna().all():
            return Check("n/a", "The runs have no check, and no metric with a direction.")
        return Check(
            "pass", "No check got worse, and no metric is shown to be worse by more than its tolerance."
        )

    @property
    def exit_code(self) -> int:
        """What `compare --check` exits with."""
        return EXIT_CODES[self.gate.status]

    def plot(self) -> "Figure":
        from proofbook.runs.comparing.figures import differences_figure

        return differences_figure(self.metrics, wording.outcome(self))


def compare(
    base: str | Path | Run, new: str | Path | Run, tolerance: Mapping[str, float | str] | None = None
) -> Comparison:
    """Compares two runs of one study, case by case where they kept cases, as `proofbook compare` does.

    Parameters
    ----------
    base, new
        Each a run, its folder or its `report.html`.
    tolerance
        By a metric's name or a glob of names: how much worse it may be shown to be before that is a
        regression, in its own unit. The default is 0.

    Examples
    --------
    >>> def measured(size):
    ...     study = pb.Study("bundle", {})
    ...     study.metric("size", size, better="lower")
    ...     return study.finish(f"It takes {size} kB.")
    >>> base, new = measured(400), measured(412)  # doctest: +ELLIPSIS
    {...}
    >>> pb.compare(base, new).metrics[["metric", "difference", "change", "regression"]]
      metric  difference change  regression
    0   size        12.0  worse        True
    >>> pb.compare(base, new, {"size": 20}).gate.status
    'pass'
    """
    (before, edited), (after, also_edited) = _load(base), _load(new)
    obstacles = [f"{listed(edited + also_edited)} was altered after the run"] if edited or also_edited else []
    if before.stamp.study != after.stamp.study:
        obstacles.append(f"one is a run of {before.stamp.study}, the other of {after.stamp.study}")
    # Numbers that were edited, or that mean something else, are not set side by side at all.
    if obstacles:
        pairs: dict[str, pd.DataFrame] = {}
        changes, checks = metrics.changes({}, {}, pairs, set(), {}), _checks({}, {})
    else:
        old, now = before.results, after.results
        pairs, rates, obstacles = _pairs(before, after)
        obstacles += _unlike_metrics(old["metrics"], now["metrics"])
        changes = metrics.changes(old["metrics"], now["metrics"], pairs, rates, tolerance or {})
        checks = _checks(old["checks"], now["checks"])
    cases = _changed_cases(pairs, changes)
    return Comparison(before, after, changes, checks, differences(before, after), cases, obstacles)


def _load(given: str | Path | Run) -> tuple[Run, list[str]]:
    """A run, and those of its files that are not as they were written."""
    if not isinstance(given, Run) and not Path(given).exists():
        raise InputError(f"{given}: no such file or folder; check the path")
    run = given if isinstance(given, Run) else load_run(given)
    if run.lone_report:
        return run, [run.lone_report.name] if pages.is_altered(run.lone_report) else []
    return run, altered_outputs(run.stamp, run.folder)


def _pairs(base: Run, new: Run) -> tuple[dict[str, pd.DataFrame], set[str], list[str]]:
    """Each measure's values on the cases that have both; the yes-or-no ones; and why that may be unfair."""
    try:
        before, after = measures(base), measures(new)
    except InputError as error:
        return {}, set(), [str(error)]
    obstacles = []
    for name in sorted(before.keys() ^ after.keys()):
        sizes = [run.results["metrics"].get(name, {}).get("n") for run in (base, new)]
        if None not in sizes and sizes[0] != sizes[1]:
            obstacles.append(
                f"{name} is over {counted(sizes[0], 'case')} in the base, and {sizes[1]:,} in the new run"
            )
    pairs, measured = {}, {}
    for name in filter(after.__contains__, before):
        old, now = (
            pd.Series(each.values, pd.Index(each.keys, object)) for each in (before[name], after[name])
        )
        if not old.index.equals(now.index):
            obstacles += _other_cases(old.index, now.index)
            old, now = old.align(now, join="inner")
        pairs[name] = pd.DataFrame({"before": old, "after": now}).dropna()
        measured[name] = paired_test(old.notna(), now.notna())
    # A run that gives up on its hard cases would look unchanged on those that are left.
    adjusted = holm([each.p for each in measured.values()])
    obstacles += [
        f"the new run has no {name} for {counted(each.lost, 'case')} where the base has one"
        for (name, each), p in zip(measured.items(), adjusted, strict=True)
        if each.lost > each.gained and (p < ALPHA or pairs[name].empty)
    ]
    rates = {name for name in pairs if before[name].yes_or_no and after[name].yes_or_no}
    return pairs, rates, list(dict.fromkeys(obstacles))


def _other_cases(base: pd.Index, new: pd.Index) -> Iterator[str]:
    for side, only in (("base", base.difference(new)), ("new run", new.difference(base))):
        if len(only):
            yield f"only the {side} has {counted(len(only), 'case')} ({listed(only, 3)})"


def _unlike_metrics(base: metrics.Metrics, new: metrics.Metrics) -> Iterator[str]:
    if (judged := [name for name, each in base.items() if "better" in each]) and not new.keys() & judged:
        yield f"the new run has no {listed(judged, 3)}"
    for name in filter(new.__contains__, base):
        old, now = base[name], new[name]
        if "better" in old and old["value"] is not None and now["value"] is None:
            yield f"the new run could not measure {name}"
        for fact, verb in (("unit", "is in"), ("better", "is better when")):
            if "better" in old and fact in old and fact in now and old[fact] != now[fact]:
                yield f"{name} {verb} {shown(old[fact])} in the base, and {shown(now[fact])} in the new run"


def _checks(base: metrics.Metrics, new: metrics.Metrics) -> pd.DataFrame:
    """A check that rests on a p-value can change by luck alone, so it is never a regression."""
    rows = []
    for name in {**base, **new}:
        now = new.get(name, {})
        before, after = base.get(name, {}).get("status", "n/a"), now.get("status", "n/a")
        worse = EXIT_CODES[after] > 0 and BEST_TO_WORST.index(after) > BEST_TO_WORST.index(before)
        rows.append((name, before, after, now.get("p"), worse and "p" not in now, now.get("detail", "")))
    frame = pd.DataFrame(rows, columns=["check", "before", "after", "p", "regression", "detail"])
    return frame.astype({"p": float, "regression": bool})


def _changed_cases(pairs: Mapping[str, pd.DataFrame], changes: pd.DataFrame) -> pd.DataFrame:
    higher = set(changes.loc[changes["better"].eq("higher"), "metric"])
    frames = []
    for name, both in pairs.items():
        moved = both[paired.differences(both["before"].to_numpy(), both["after"].to_numpy()) != 0]
        gained = (moved["after"] > moved["before"]) == (name in higher)
        moved = moved.assign(measure=name, change=np.where(gained, "gained", "lost"))
        frames.append(moved.rename_axis("case").reset_index())
    columns = ["measure", "case", "before", "after", "change"]
    return pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)

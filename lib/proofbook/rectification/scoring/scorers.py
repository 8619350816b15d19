"""One way to score, whether the scorer is built in or the user's own."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from proofbook.base.errors import InputError, unknown
from proofbook.base.findings import Check
from proofbook.base.phrases import counted, listed
from proofbook.base.terminal import off_the_record, progress
from proofbook.rectification.cohort.cohorts import Cohort
from proofbook.rectification.cohort.events import DOMAINS, Events, Indices
from proofbook.rectification.cohort.windows import Whole, Windows
from proofbook.rectification.scoring import dasha, own_scorer
from proofbook.rectification.scoring.answers import Answers, requests
from proofbook.rectification.scoring.controls import CONTROLS
from proofbook.rectification.scoring.implementation import BUILT_IN, Implementation
from proofbook.rectification.scoring.sky import EPHEMERIS, Sky
from proofbook.rectification.scoring.watching import Opened

NOT_DECLARED = "not declared"

_SCORES_AT_ONCE = 160_000

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Scorer:
    name: str
    implementation: Implementation
    scope: dict[str, str]
    pointwise: bool
    domains: tuple[str, ...] = DOMAINS
    sky: Sky = field(default_factory=Sky)
    seed: int = 0
    source: own_scorer.Source | None = None
    opened: Opened = field(default_factory=Opened, repr=False)

    @property
    def is_control(self) -> bool:
        return self.name in CONTROLS

    @property
    def strays(self) -> list[Path]:
        """The files that it has used so far and that its hash does not cover."""
        if not self.source:
            return []
        covered = {self.source.root / name for name in self.implementation.files}
        return sorted(self.opened.used(self.source.root, self.source.package) - covered)

    def hash_check(self) -> Check:
        root = self.implementation.root
        if names := [
            each.relative_to(root).as_posix() if each.is_relative_to(root) else each.name
            for each in self.strays
        ]:
            advice = "List every file in scorer_files, under scorer_root."
            return Check(
                "open", f"The scorer used {listed(names, 20)}, which its hash does not cover. {advice}"
            )
        if not self.source:
            return Check("n/a", f"{self.name} is built in, and reads no files of yours.")
        files = self.implementation.files
        return Check(
            "pass", f"The hash covers the {counted(len(files), 'file')} that it used: {listed(files)}."
        )

    def on(self, windows: Windows, case_ids: Sequence[str]) -> "Scoring":
        return Scoring(self, windows, case_ids)

    def batches(self, cases: int, scores_each: int) -> list[Indices]:
        """The cases in parts. A user's scorer is slow by comparison, and small parts keep its workers busy."""
        at_once = min(cases // 8 + 1, 32) if self.source else _SCORES_AT_ONCE // scores_each + 1
        return np.split(np.arange(cases), range(at_once, cases, at_once))

    def map(
        self, work: Callable[["Scorer", Task], Result], tasks: Iterable[Task], total: int, jobs: int
    ) -> Iterator[Result]:
        """`work(scorer, task)` for each of `total` tasks, in order, in up to `jobs` processes."""
        if jobs < 1:
            raise InputError("jobs must be 1 or more")
        with ExitStack() as stack:
            apply: Any = map
            if (workers := min(jobs, total, os.cpu_count() or 1)) > 1:
                from loky import ProcessPoolExecutor

                stack.enter_context(off_the_record())  # The workers inherit where their prints go.
                pool = ProcessPoolExecutor(workers, env={"OPENBLAS_NUM_THREADS": "1"})
                stack.callback(pool.shutdown, kill_workers=True)
                apply = pool.map
            for result, opened in progress(apply(partial(_watched, work, self), tasks), "Scoring", total):
                self.opened.update(opened)
                yield result


@dataclass(frozen=True, repr=False)
class Scoring:
    """A scorer on some windows, ready for any events. The natal charts are cast once."""

    scorer: Scorer
    windows: Windows
    case_ids: Sequence[str]

    @cached_property
    def _charts(self) -> dasha.Charts:
        return dasha.cast(self.windows, self.scorer.sky)

    def __call__(self, events: Events, rows: Indices | None = None, only: Indices | None = None) -> Answers:
        """An answer for each set of events, on its window in `rows` (by default, set `i` on window `i`).

        `only` narrows the windows to some of their candidates.
        """
        scorer, rows = self.scorer, np.arange(len(self.windows)) if rows is None else rows
        windows = self.windows if only is None else self.windows.at(self.windows.steps[only] // 60)
        if not len(rows):
            return Answers.of(np.empty((0, len(windows.steps))))
        if scorer.source:
            asked = requests(windows, events, rows)
            return own_scorer.answer(
                scorer.source, scorer.opened, asked, [self.case_ids[row] for row in rows]
            )
        if scorer.is_control:
            return Answers.of(CONTROLS[scorer.name](windows, scorer.seed)[rows])
        charts = self._charts if only is None else self._charts.of_candidates(only)
        return Answers.of(dasha.score(charts, events, rows, scorer.sky))


def _watched(work: Callable[[Scorer, Task], Result], scorer: Scorer, task: Task) -> tuple[Result, Opened]:
    return work(scorer, task), scorer.opened


def built_in(name: str, ayanamsa: str = "lahiri", node: str = "mean", seed: int = 0) -> Scorer:
    if name not in BUILT_IN:
        raise InputError(f"{unknown('scorer', name, BUILT_IN)} Your own is written path/to/file.py:function")
    if not 0 <= seed < 2**32:
        raise InputError("seed must be from 0 to 4,294,967,295")
    facts = {"ayanamsa": ayanamsa, "node": node, "ephemeris": EPHEMERIS}
    scope = facts if name == "dasha" else dict.fromkeys(facts, "not used")
    implementation = BUILT_IN[name]
    return Scorer(name, implementation, scope, name != "centre", sky=Sky(ayanamsa, node), seed=seed)


def load_scorer(
    spec: str,
    cohort: Cohort,
    minutes: Whole,
    *,
    root: str | Path | None = None,
    files: Sequence[str] | None = None,
    ayanamsa: str = "lahiri",
    node: str = "mean",
    seed: int = 0,
) -> Scorer:
    """A built-in's name, `module:function` or `path/to/file.py:function`.

    A user's scorer is tried on the first case at `minutes`, to see which files it is made of.
    Those scores are thrown away.
    """
    base = built_in("dasha" if ":" in spec else spec.lower(), ayanamsa, node, seed)
    if ":" not in spec:
        return base
    source, opened = own_scorer.locate(spec, root), Opened()
    function = own_scorer.import_function(source, opened)
    declared, domains = getattr(function, "scope", {}), getattr(function, "domains", DOMAINS)
    if not isinstance(declared, dict) or isinstance(domains, str) or not set(domains) & set(DOMAINS):
        raise InputError(
            f"scorer {source.name}: `scope` must be a dict, and `domains` a list from {listed(DOMAINS, 7)}"
        )
    scope = dict.fromkeys(base.scope, NOT_DECLARED) | {
        str(key): str(value) for key, value in declared.items()
    }
    known = tuple(name for name in DOMAINS if name in domains)
    scorer = replace(base, name=source.name, scope=scope, domains=known, source=source, opened=opened)

    first = np.zeros(1, np.intp)
    tried = scorer.on(cohort.births.rows(first).at(minutes), cohort.ids)(
        cohort.events.sets(first).within(known)
    )
    used = opened.used(source.root, source.package) | {source.file}
    paths = (
        _listed_files(source.root, files)
        if files
        else [each for each in used if each.is_relative_to(source.root)]
    )
    implementation = Implementation.of(
        source.root, [each.relative_to(source.root).as_posix() for each in paths]
    )
    # An interval or a confirmation belongs to one window, so a scorer that gives them cannot be sliced.
    pointwise = bool(getattr(function, "pointwise", False)) and tried.are_scores_alone
    return replace(scorer, implementation=implementation, pointwise=pointwise)


def _listed_files(root: Path, names: Sequence[str]) -> list[Path]:
    paths = []
    for name in names:
        options = [Path(os.path.normpath(start / name)) for start in (root, Path.cwd())]
        found = [each for each in options if each.is_file() and each.is_relative_to(root)]
        if not found:
            raise InputError(
                f"scorer_files: no file {name} under the scorer's root; give paths from that root"
            )
        paths.append(found[0])
    return paths

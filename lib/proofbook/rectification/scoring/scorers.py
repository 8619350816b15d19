"""One way to score, whether the scorer is built in or the user's own."""

import json
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from proofbook import __version__
from proofbook.base import uses
from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name
from proofbook.base.findings import Check
from proofbook.base.observing import Seen
from proofbook.base.phrases import counted, listed
from proofbook.base.terminal import tell
from proofbook.rectification.cohort.events import DOMAINS, Events, Indices
from proofbook.rectification.cohort.windows import Whole, Windows
from proofbook.rectification.scoring import dasha, own_scorer, packages
from proofbook.rectification.scoring.answers import Answers, requests
from proofbook.rectification.scoring.cache import ScoreCache, StaleScoresError
from proofbook.rectification.scoring.controls import CONTROLS
from proofbook.rectification.scoring.implementation import BUILT_IN, Implementation
from proofbook.rectification.scoring.sky import EPHEMERIS, Sky
from proofbook.rectification.scoring.usage import Usage
from proofbook.rectification.scoring.workers import Workers

if TYPE_CHECKING:  # Worker processes start sooner without pandas.
    from proofbook.rectification.cohort.cohorts import Cohort

NOT_DECLARED = "not declared"

_SCORES_AT_ONCE = 50_000, 480_000  # at least, and at most
_QUICK_SECONDS = 0.005

Options = Mapping[str, Any]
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
    options: Options = field(default_factory=dict, repr=False)  # They may hold a secret.
    source: own_scorer.Source | None = None
    usage: Usage | None = field(default=None, repr=False)  # of a user's scorer
    files_are_listed: bool = False
    seconds_a_call: float = 0
    # These two last for one `run`.
    cache: ScoreCache | None = field(default=None, repr=False)
    workers: Workers | None = field(default=None, repr=False)

    @property
    def is_control(self) -> bool:
        return self.name in CONTROLS

    @property
    def strays(self) -> list[Path]:
        """The files that it has used so far and that its hash does not cover."""
        covered = {self.implementation.root / name for name in self.implementation.files}
        return sorted(self.usage.files - covered) if self.usage else []

    @property
    def writes(self) -> set[str]:
        return self.usage.writes if self.usage else set()

    def hashed(self, files: Sequence[str] | None = None, sealed: Mapping[str, Any] | None = None) -> "Scorer":
        """With the hash of `files`, or else of all that it has used so far.

        What a `sealed` evaluation covers is covered too, though this process may not have come to it yet.
        """
        if not self.source or not self.usage:
            return self
        root, earlier = self.source.root, sealed or {"files": {}, "packages": {}}
        # Format 1 knew no packages, and hashed only those files of an installed scorer that it saw read.
        used = self.usage.files | (self.usage.installed_files if "packages" in earlier else set())
        under_root = [path for path in used | {self.source.file} if path.is_relative_to(root)]
        names = {
            path.relative_to(root).as_posix()
            for path in (_listed_files(root, files) if files else under_root)
        }
        code = Implementation.of(root, names | earlier["files"].keys(), earlier["files"])
        releases = packages.releases(self.usage.packages | set(earlier.get("packages", ())))
        return replace(self, implementation=replace(code, packages=releases), files_are_listed=bool(files))

    def run(self, measure: Callable[["Scorer"], Result], *, cached: bool = False) -> Result:
        """`measure(scorer)`, with worker processes and, if `cached`, with the scores of earlier runs.

        If one of those proves out of date, all are dropped and `measure` starts again.
        """
        if not (cached and self.usage) or uses.is_verifying():
            return self._run(measure, None)
        identity = [self.name, str(self.usage.root), self.implementation.digest, list(map(str, self.strays))]
        name = digest_value([*identity, json.dumps(self.options), __version__])
        with closing(ScoreCache(name, self.usage, self.files_are_listed)) as cache:
            try:
                return self._run(measure, cache)
            except StaleScoresError:
                tell(
                    f"{self.name} has changed an answer that it gave before, so its kept scores are dropped."
                )
                cache.drop()
                cache.is_read = False
            return self._run(measure, cache)

    def _run(self, measure: Callable[["Scorer"], Result], cache: ScoreCache | None) -> Result:
        with closing(Workers()) as workers:
            return measure(replace(self, cache=cache, workers=workers))

    def for_worker(self) -> "Scorer":
        """A copy that can be sent to another process, which sees for itself what it uses."""
        usage = self.usage and replace(self.usage, seen=Seen())
        cache = self.cache.for_worker(usage) if self.cache and usage else None
        return replace(self, usage=usage, cache=cache, workers=None)

    def load(self) -> None:
        if self.source and self.usage:
            own_scorer.loaded_function(self.source, self.usage.seen)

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
        """The cases in parts, which are small enough towards the end for processes to finish together."""
        if self.source:
            parts = 256 if self.seconds_a_call > _QUICK_SECONDS else 8
            least = most = min(cases // parts + 1, 32)
        else:
            least, most = (scores // scores_each + 1 for scores in _SCORES_AT_ONCE)
        edges = [0]
        while (left := cases - edges[-1]) > 0:
            edges.append(edges[-1] + min(max(left // 3, least), most))
        return np.split(np.arange(cases), edges[1:-1])

    def map(
        self, work: Callable[["Scorer", Task], Result], tasks: Iterable[Task], total: int, jobs: int | None
    ) -> list[Result]:
        """`work(scorer, task)` for each of `total` tasks, in order, in up to `jobs` processes.

        Without `jobs`, a user's scorer that proves slow gets every core.
        """
        if not self.workers:
            return self.run(lambda running: running.map(work, tasks, total, jobs))
        results = dict(self.as_finished(work, tasks, total, jobs))
        return [results[number] for number in range(total)]

    def as_finished(
        self, work: Callable[["Scorer", Task], Result], tasks: Iterable[Task], total: int, jobs: int | None
    ) -> Iterator[tuple[int, Result]]:
        """Within `run`, each of `map`'s results with its task's number, as soon as it is ready."""
        assert self.workers
        return self.workers.as_finished(self, work, tasks, total, jobs)


@dataclass(frozen=True, repr=False)
class Scoring:
    """A scorer on some windows, ready for any events. The natal charts are cast once."""

    scorer: Scorer
    windows: Windows
    case_ids: Sequence[str]

    @cached_property
    def _charts(self) -> dasha.Charts:
        return dasha.cast(self.windows, self.scorer.sky)

    def moved_to(self, windows: Windows) -> "Scoring":
        """On other windows of the same cases. Charts that were cast already are not cast again."""
        moved = replace(self, windows=windows)
        steps = windows.candidates - self.windows.start[:, None]
        if "_charts" in vars(self) and np.isin(steps, self.windows.steps).all():
            vars(moved)["_charts"] = self._charts.by_case(np.searchsorted(self.windows.steps, steps))
        return moved

    def __call__(self, events: Events, rows: Indices | None = None, only: Indices | None = None) -> Answers:
        """An answer for each set of events, on its window in `rows` (by default, set `i` on window `i`).

        `only` narrows the windows to some of their candidates.
        """
        scorer, rows = self.scorer, np.arange(len(self.windows)) if rows is None else rows
        windows = self.windows if only is None else self.windows.at(self.windows.steps[only] // 60)
        if not len(rows):
            return Answers.of(np.empty((0, len(windows.steps))))
        if scorer.source and scorer.usage:
            asked, ids = requests(windows, events, rows, scorer.options), [self.case_ids[row] for row in rows]
            return own_scorer.answer(scorer.source, scorer.usage.seen, asked, ids, scorer.cache)
        if scorer.is_control:
            return Answers.of(CONTROLS[scorer.name](windows, scorer.seed)[rows])
        charts = self._charts if only is None else self._charts.of_candidates(only)
        return Answers.of(dasha.score(charts, events, rows, scorer.sky, dasha.Weights.of(scorer.options)))


def built_in(
    name: str, ayanamsa: str = "lahiri", node: str = "mean", seed: int = 0, options: Options | None = None
) -> Scorer:
    if name not in BUILT_IN:
        raise InputError(
            f"{unknown('scorer', name, BUILT_IN)} (your own is written path/to/file.py:function)"
        )
    if not 0 <= seed < 2**32:
        raise InputError("seed must be from 0 to 4,294,967,295")
    facts = {"ayanamsa": ayanamsa, "node": node, "ephemeris": EPHEMERIS}
    scope = facts if name == "dasha" else dict.fromkeys(facts, "not used")
    dasha.Weights.of(options or {})
    return Scorer(
        name,
        BUILT_IN[name],
        scope,
        pointwise=name != "centre",
        sky=Sky(ayanamsa, node),
        seed=seed,
        options=options or {},
    )


def import_scorer(
    spec: str,
    *,
    root: str | Path | None = None,
    options: Options | None = None,
    ayanamsa: str = "lahiri",
    node: str = "mean",
    seed: int = 0,
) -> Scorer:
    """A built-in's name, `module:function` or `path/to/file.py:function`. `tried` makes it ready."""
    if ":" not in spec:
        return built_in(spec.lower(), ayanamsa, node, seed, options)
    base = built_in("dasha", ayanamsa, node, seed)
    source = own_scorer.locate(spec, root)
    usage = Usage(source.root, source.package)
    function = own_scorer.import_function(source, usage.seen)
    declared, domains = getattr(function, "scope", {}), getattr(function, "domains", DOMAINS)
    if not isinstance(declared, dict) or isinstance(domains, str) or not isinstance(domains, Collection):
        raise InputError(f"scorer {source.name}: `scope` must be a dict, and `domains` a list of names")
    return replace(
        base,
        name=source.name,
        implementation=Implementation.of(source.root, [source.file.relative_to(source.root).as_posix()]),
        scope=dict.fromkeys(base.scope, NOT_DECLARED)
        | {str(key): str(each) for key, each in declared.items()},
        pointwise=bool(getattr(function, "pointwise", False)),
        domains=tuple(field_name(str(name)) for name in domains),
        options=options or {},
        source=source,
        usage=usage,
    )


def tried(scorer: Scorer, cohort: "Cohort", minutes: Whole, files: Sequence[str] | None = None) -> Scorer:
    """Asks a user's scorer about one case at `minutes`, to see what it is made of. The scores are thrown away.

    `files` are hashed in place of those that it is seen to use.
    """
    if not scorer.source:
        return scorer
    events = cohort.events.within(scorer.domains)
    if not events.counts.any():
        raise InputError(f"scorer {scorer.name}: no event is in its `domains`, {listed(scorer.domains, 7)}")
    first, started = np.flatnonzero(events.counts)[:1], time.perf_counter()
    answers = scorer.on(cohort.births.rows(first).at(minutes), [cohort.ids[first[0]]])(events.sets(first))
    # An interval or a confirmation belongs to one window, so a scorer that gives them cannot be sliced.
    pointwise = scorer.pointwise and answers.are_scores_alone
    return replace(scorer, pointwise=pointwise, seconds_a_call=time.perf_counter() - started).hashed(files)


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

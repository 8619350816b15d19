"""Runs each mutation alone between controls, and decides what the tests made of it."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes
from proofbook.base.phrases import counted, listed
from proofbook.base.terminal import progress
from proofbook.evidence.commands import Keeper, check_time_limit
from proofbook.evidence.mutations import Mutation, syntax_error
from proofbook.evidence.suites import Suite, SuiteRun, command_words

A = TypeVar("A")
B = TypeVar("B")
Outcome = Literal["killed", "survived", "invalid", "timeout"]

MAX_JOBS = 64


@dataclass(frozen=True)
class Trial:
    mutation: Mutation
    outcome: Outcome
    red: tuple[str, ...] = ()
    note: str = ""

    @property
    def missed(self) -> list[str]:
        """The expected tests that stayed green, where the suite ran at all."""
        ran = self.outcome in ("killed", "survived")
        return [name for name in self.mutation.expect if ran and not _any_named(name, self.red)]


@dataclass(frozen=True)
class Campaign:
    trials: list[Trial]
    tests: list[str]  # those that ran in the opening control
    flaky: list[str]
    closing_fault: str | None
    canaries: dict[str, bool]  # by file: whether the tests met it


def run_mutations(
    repo: Path,
    files: Sequence[str],
    mutations: Sequence[Mutation],
    command: str | Sequence[str] | None = None,
    timeout_seconds: float = 300,
    jobs: int = 1,
) -> Campaign:
    check_time_limit(timeout_seconds)
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}")
    words = command_words(command)
    with Keeper() as keeper, ThreadPoolExecutor(jobs) as pool:

        def each(work: Callable[[A], B], items: Sequence[A], doing: str) -> list[B]:
            return list(progress(pool.map(work, items), doing, len(items)))

        try:
            suite = Suite(keeper, repo, files, [one.file for one in mutations], words, timeout_seconds)
            controls = _opening_controls(suite)
            tests = sorted(test for test, result in controls[0].results.items() if result != "skipped")
            _check_expectations(mutations, tests)
            runs = each(lambda mutation: _mutant(suite, mutation, controls[0]), mutations, "mutations")
            closing = suite.run()
            fault = _control_fault(closing)
            flaky = _flaky(controls if fault else [*controls, closing])
            trials = [_judged(*pair, flaky, fault) for pair in zip(mutations, runs, strict=True)]
            # A kill shows that the tests met the copy of its file. Only a survivor needs that proved.
            doubted = sorted({trial.mutation.file for trial in trials if trial.outcome == "survived"})
            met = each(lambda name: _meets_canary(suite, name, keeper.scratch, flaky), doubted, "canaries")
        finally:
            keeper.stop()  # Before the pool waits for its threads.
    canaries = dict(zip(doubted, met, strict=True))
    return Campaign([_proved(trial, canaries) for trial in trials], tests, sorted(flaky), fault, canaries)


def _control_fault(run: SuiteRun) -> str | None:
    if run.code is None:
        return "it ran out of time; raise timeout_seconds"
    if not run.results:
        return "it reported no tests"
    if run.code and not run.red:
        return f"it exited {run.code} with no red test"
    return None if set(run.results.values()) != {"skipped"} else "every test was skipped"


def _opening_controls(suite: Suite) -> list[SuiteRun]:
    """One green run. A red one is run again, to tell a flaky test from a broken suite."""
    controls = [suite.run()]
    if controls[0].red:
        controls.append(suite.run())
    for control in controls:
        if fault := _control_fault(control):
            raise InputError(f"the test command failed with no mutation: {fault} ({control.last_words})")
    if red := controls[0].red & controls[-1].red:
        raise InputError(
            f"the tests are red with no mutation: {listed(sorted(red), 3)} ({controls[-1].last_words}); "
            "fix them, or leave them out with command"
        )
    return controls


def _flaky(controls: Sequence[SuiteRun]) -> set[str]:
    tests = {test for control in controls for test in control.results}
    return {test for test in tests if len({control.results.get(test) for control in controls}) > 1}


def _any_named(name: str, tests: Iterable[str]) -> bool:
    """A name is a test's whole id or whole parts of it: a function, a class or a file."""
    pattern = re.compile(rf"(^|::|/){re.escape(name)}($|\[|::)")
    return any(map(pattern.search, tests))


def _check_expectations(mutations: Sequence[Mutation], tests: Sequence[str]) -> None:
    for mutation in mutations:
        if absent := [name for name in mutation.expect if not _any_named(name, tests)]:
            raise InputError(
                f"mutation {mutation.id!r} expects {listed(absent)}, which the command does not run; "
                f"name a test as in {tests[0]}"
            )


@dataclass(frozen=True)
class _Mutant:
    """Only what differs from the control is kept, so memory does not grow as mutations times tests."""

    code: int | None = 0
    red: frozenset[str] = frozenset()
    absent: frozenset[str] = frozenset()
    skipped: frozenset[str] = frozenset()
    fault: str | None = None


def _mutant(suite: Suite, mutation: Mutation, control: SuiteRun) -> _Mutant:
    name = mutation.file
    source = read_bytes(suite.original / name)
    mutated = mutation.applied_to(source)
    # The source may be for a newer Python than this one, and then only its own can judge it.
    if (error := syntax_error(name, mutated)) and not syntax_error(name, source):
        return _Mutant(fault=f"it does not compile: {error}")
    run = suite.run({name: mutated})
    before = {test for test, result in control.results.items() if result != "skipped"}
    return _Mutant(
        run.code,
        frozenset(run.red & before),
        frozenset(before - run.results.keys()),
        frozenset(test for test in before if run.results.get(test) == "skipped"),
        None if run.results else "the command left no report of its tests",
    )


def _judged(mutation: Mutation, mutant: _Mutant, flaky: set[str], closing_fault: str | None) -> Trial:
    if mutant.code is None:
        return Trial(mutation, "timeout", note="the suite did not end in time")
    if mutant.fault or closing_fault:
        return Trial(mutation, "invalid", note=mutant.fault or "the closing control did not finish")
    if absent := mutant.absent - flaky:
        return Trial(mutation, "invalid", note=f"{counted(len(absent), 'test')} of the control did not run")
    if red := mutant.red - flaky:
        return Trial(mutation, "killed", tuple(sorted(red)))
    if skipped := mutant.skipped - flaky:
        return Trial(mutation, "invalid", note=f"{counted(len(skipped), 'test')} of the control got skipped")
    if mutant.code and not mutant.red:
        return Trial(mutation, "invalid", note=f"the command exited {mutant.code} with no red test")
    return Trial(mutation, "survived", note="only flaky tests went red" * bool(mutant.red))


def _meets_canary(suite: Suite, name: str, scratch: Path, flaky: set[str]) -> bool:
    """Puts in the file's place a module that leaves a mark and raises.

    The mark shows that the copy was executed, even where the import is wrapped in a `try`.
    A file that is not Python cannot leave one, so there the tests must notice that it has gone.
    """
    mark = scratch / "marks" / name
    mark.parent.mkdir(parents=True, exist_ok=True)
    canary = f"open({str(mark)!a}, 'w').close()\nraise RuntimeError('proofbook canary')\n"
    run = suite.run({name: canary.encode()})
    return mark.exists() or (not name.endswith(".py") and bool(run.red - flaky or not run.results))


def _proved(trial: Trial, canaries: dict[str, bool]) -> Trial:
    if trial.outcome == "survived" and not canaries[trial.mutation.file]:
        note = "the tests never load this file from the copy: they do not use it, or import another one"
        return Trial(trial.mutation, "invalid", note=note)
    return trial

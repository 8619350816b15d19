"""Runs each mutation alone between controls, and decides what the tests made of it."""

import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Protocol, TypeVar

from proofbook.base.digests import digest_value
from proofbook.base.errors import InputError
from proofbook.base.files import read_bytes
from proofbook.base.phrases import counted, listed
from proofbook.base.terminal import progress
from proofbook.evidence.commands import Commands, check_time_limit
from proofbook.evidence.mutation_table.command_lines import read_command
from proofbook.evidence.mutation_table.mutations import Mutation, syntax_error
from proofbook.evidence.mutation_table.suites import Suite, SuiteRun

A = TypeVar("A")
B = TypeVar("B")
Selection = tuple[str, ...]  # a mutation's `tests`; the whole suite when empty
Outcome = Literal["killed", "survived", "invalid", "timeout"]

MAX_JOBS = 64

# By exit code. pytest's is 5 when it finds no test, as in a project of another language.
_NO_RESULTS_ADVICE: dict[int | None, str] = {
    0: "have it write JUnit XML to {junit}, as an argument or as NAME={junit} before the program",
    5: "give the command that runs this project's tests as command",
}


@dataclass(frozen=True)
class Trial:
    mutation: Mutation
    outcome: Outcome
    red: tuple[str, ...] = ()
    note: str = ""

    @property
    def expectations(self) -> list[tuple[str, bool]]:
        """Each expected test and whether it went red, where the suite ran at all."""
        ran = self.outcome in ("killed", "survived")
        return [(name, _any_named(name, self.red)) for name in self.mutation.expect if ran]

    @property
    def missed(self) -> list[str]:
        return [name for name, went_red in self.expectations if not went_red]


@dataclass(frozen=True)
class Trials:
    trials: list[Trial]
    tests: list[str]  # those that ran in an opening control
    flaky: list[str]
    closing_fault: str | None
    canaries: dict[str, bool]  # by file: whether the tests met it


class _Mapper(Protocol):
    def __call__(self, work: Callable[[A], B], items: Sequence[A], doing: str) -> list[tuple[A, B]]: ...


def run_mutations(
    repo: Path,
    files: Sequence[str],
    mutations: Sequence[Mutation],
    command: str | Sequence[str] | None = None,
    timeout_seconds: float = 300,
    jobs: int = 1,
) -> Trials:
    check_time_limit(timeout_seconds)
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"jobs must be from 1 to {MAX_JOBS}")
    parsed = read_command(command)
    with Commands() as commands, ThreadPoolExecutor(jobs) as pool:

        def each(work: Callable[[A], B], items: Sequence[A], doing: str) -> list[tuple[A, B]]:
            return list(zip(items, progress(pool.map(work, items), doing, len(items)), strict=True))

        try:
            suite = Suite(commands, repo, files, [one.file for one in mutations], parsed, timeout_seconds)
            return _run_trials(suite, mutations, each, jobs)
        finally:
            commands.stop()  # Before the pool waits for its threads.


def _run_trials(suite: Suite, mutations: Sequence[Mutation], each: _Mapper, jobs: int) -> Trials:
    """Each selection of tests has controls of its own, since a test may pass only in company."""
    selections = list(dict.fromkeys(mutation.tests for mutation in mutations))
    controls = dict(each(partial(_opening_controls, suite), selections, "controls"))
    for mutation in mutations:
        _check_expectations(mutation, controls[mutation.tests][0].ran)
    mutants = each(lambda one: _mutant(suite, one, controls[one.tests][0]), mutations, "mutations")

    # As many at once as the mutations ran, so that tests which collide in parallel show as flaky.
    repeats = max(1, min(jobs, len(mutations)) // len(selections))
    faults: dict[Selection, str] = {}
    for tests, closing in each(suite.run, selections * repeats, "controls"):
        if fault := _control_fault(closing):
            faults[tests] = fault
        else:
            controls[tests].append(closing)
    flaky = {test for runs in controls.values() for test in _flaky(runs)}
    trials = [_judged(one, mutant, flaky, one.tests in faults) for one, mutant in mutants]

    # A kill shows that the tests met the copy of its file. Only a survivor needs that proved.
    doubted = sorted({(one.mutation.file, one.mutation.tests) for one in trials if one.outcome == "survived"})
    steady = {tests: runs[0].ran - flaky for tests, runs in controls.items()}
    met = dict(each(lambda pair: _meets_canary(suite, *pair, steady[pair[1]]), doubted, "canaries"))
    unmet = {name for (name, _), seen in met.items() if not seen}
    return Trials(
        [_proved(trial, met) for trial in trials],
        sorted({test for runs in controls.values() for test in runs[0].ran}),
        sorted(flaky),
        next(iter(faults.values()), None),
        {name: name not in unmet for name, _ in doubted},
    )


def _control_fault(run: SuiteRun) -> str | None:
    if run.code is None:
        return "it ran out of time; raise timeout_seconds"
    if not run.results:
        return "it reported no tests"
    if run.code and not run.red:
        return f"it exited {run.code} with no red test"
    return None if run.ran else "every test was skipped"


def _opening_controls(suite: Suite, tests: Selection) -> list[SuiteRun]:
    """One green run. A red one is run again, to tell a flaky test from a broken suite."""
    controls = [suite.run(tests)]
    if controls[0].red:
        controls.append(suite.run(tests))
    for control in controls:
        if fault := _control_fault(control):
            advice = control.advice or (None if control.results else _NO_RESULTS_ADVICE.get(control.code))
            cause = f"the test command failed with no mutation: {fault} ({control.last_words})"
            raise InputError(f"{cause}; {advice}" if advice else cause)
    if red := controls[0].red & controls[-1].red:
        advice = controls[-1].advice or "fix them, or leave them out with command"
        raise InputError(
            f"the tests are red with no mutation: {listed(sorted(red), 3)} ({controls[-1].last_words}); "
            + advice
        )
    return controls


def _flaky(controls: Sequence[SuiteRun]) -> set[str]:
    tests = {test for control in controls for test in control.results}
    return {test for test in tests if len({control.results.get(test) for control in controls}) > 1}


def _any_named(name: str, tests: Iterable[str]) -> bool:
    """A name is a test's whole id or whole parts of it: a function, a class or a file."""
    # Jest and Mocha join a suite's title to the test's with a space.
    pattern = re.compile(rf"(^|::|/| ){re.escape(name)}($|\[|::)")
    return any(map(pattern.search, tests))


def _check_expectations(mutation: Mutation, tests: set[str]) -> None:
    if absent := [name for name in mutation.expect if not _any_named(name, tests)]:
        raise InputError(
            f"mutation {mutation.id!r} expects {listed(absent)}, which the command does not run; "
            f"name a test as in {min(tests)}"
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
    run = suite.run(mutation.tests, {name: mutated})
    before = control.ran
    return _Mutant(
        run.code,
        frozenset(run.red & before),
        frozenset(before - run.results.keys()),
        frozenset(test for test in before if run.results.get(test) == "skipped"),
        None if run.results else "the command left no report of its tests",
    )


def _judged(mutation: Mutation, mutant: _Mutant, flaky: set[str], closing_fault: bool) -> Trial:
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
    if mutant.red:
        return Trial(mutation, "survived", note="only flaky tests went red")
    return Trial(mutation, "survived", note=f"only {listed(mutation.tests)} ran" if mutation.tests else "")


def _meets_canary(suite: Suite, name: str, tests: Selection, steady: set[str]) -> bool:
    """Puts in the file's place a module that leaves a mark and raises.

    The mark shows that the copy was executed, even where the import is wrapped in a `try`.
    A file that is not Python cannot leave one, so there a `steady` test must go red or fail to load.
    """
    mark = suite.original.with_name(f"mark-{digest_value([name, tests])}")
    canary = f"open({str(mark)!a}, 'w').close()\nraise RuntimeError('proofbook canary')\n"
    run = suite.run(tests, {name: canary.encode()})
    return mark.exists() or (
        not name.endswith(".py") and any(run.results.get(test) != "passed" for test in steady)
    )


def _proved(trial: Trial, met: dict[tuple[str, Selection], bool]) -> Trial:
    if trial.outcome == "survived" and not met[trial.mutation.file, trial.mutation.tests]:
        note = "the tests never load this file from the copy: they do not use it, or import another one"
        return Trial(trial.mutation, "invalid", note=note)
    return trial

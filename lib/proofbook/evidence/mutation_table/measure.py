"""The call `mutation_table`, and its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

import pandas as pd
from matplotlib.figure import Figure

from proofbook.base import globs, uses
from proofbook.base.errors import InputError
from proofbook.base.phrases import listed
from proofbook.base.results import Result
from proofbook.base.tables import TableLike, is_table, read_table
from proofbook.evidence.mutation_table import checks, figures
from proofbook.evidence.mutation_table.copies import project_files
from proofbook.evidence.mutation_table.junit import short_names
from proofbook.evidence.mutation_table.mutations import Mutation, read_mutations
from proofbook.evidence.mutation_table.trials import Trial, run_mutations

MAX_NAMED_TESTS = 3


@dataclass(frozen=True, repr=False, eq=False)
class MutationTable(Result):
    """What `mutation_table` found. `scope` says what the tables hold for.

    Parameters
    ----------
    mutations
        Each mutation's `outcome`, with the number of tests that went `red`.
    witnesses
        Each pair of a mutation and a test that it turned red.
    edits
        The mutations as written.
    changes
        The comparison with an earlier run, or `None`.
    tests
        Each test that ran with no mutation, and whether it is `flaky`.
    expectations
        Each test that a mutation expects to go red, and whether it did.
    canaries
        Each file that has a survivor, and whether the tests `met` the canary in its place.
    closing_fault
        Why the closing control failed, or `None`.

    Examples
    --------
    >>> from proofbook.evidence.mutation_table import MutationTable
    >>> list(MutationTable.TABLES)[:3]
    ['mutations', 'witnesses', 'edits']
    """

    TABLES: ClassVar[dict[str, str]] = {
        "mutations": "each mutation's outcome",
        "witnesses": "each test that a mutation turned red",
        "edits": "each mutation as written",
        "changes": "each change since the earlier run",
        "tests": "each test of the controls",
        "expectations": "each test that a mutation expects to go red",
        "canaries": "each file that needed a canary",
    }

    mutations: pd.DataFrame
    witnesses: pd.DataFrame
    edits: pd.DataFrame
    changes: pd.DataFrame | None
    tests: pd.DataFrame
    expectations: pd.DataFrame
    canaries: pd.DataFrame
    closing_fault: str | None
    scope: dict[str, Any]

    @property
    def finding(self) -> str:
        return f"{checks.finding(self.mutations)}."

    def plot(self) -> Figure:
        return figures.mutation_matrix(self.mutations, self.witnesses)


def mutation_table(
    repo: str | Path | None = None,
    mutations: str | Path | None = None,
    *,
    command: str | Sequence[str] | None = None,
    timeout_seconds: float = 300,
    jobs: int = 1,
    previous: TableLike | None = None,
) -> MutationTable:
    """Runs a project's tests on each named mutation alone, in a copy of the project.

    Parameters
    ----------
    repo
        The project's folder. By default the working directory.
    mutations
        A YAML list of mutations. By default the bundled example, with its own project.
    command
        Runs the tests. By default pytest, under this interpreter.
    timeout_seconds
        For one run of the suite.
    jobs
        How many suites run at once.
    previous
        An earlier run's folder, or its table `mutations`, to see which survivors have gained a witness.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("limit.py").write_text("LIMIT = 5")
    >>> _ = Path("test_limit.py").write_text("from limit import LIMIT\\ndef test_limit(): assert LIMIT == 5")
    >>> _ = Path("mutations.yaml").write_text("- {id: off-by-one, file: limit.py, find: '5', replace: '6'}")
    >>> pb.mutation_table(".", "mutations.yaml", command="pytest --disable-plugin-autoload").finding
    'The tests caught 1 of 1 mutation.'
    """
    if repo and not mutations:
        raise InputError("repo is given without mutations; name the mutations file too")
    project = Path(repo or ".").expanduser() if mutations else uses.example("mutation_table/project")
    listing = uses.path("mutations", mutations, or_example="mutation_table/mutations.yaml")
    earlier = None if previous is None else _earlier_outcomes(previous)
    files = project_files(project)
    edits = read_mutations(listing, project, set(files))
    uses.files("repo", project, files)
    uses.listing("repo", project, _where_tests_may_be_added(files, edits))
    uses.never_reuse("it runs a project's tests")

    done = run_mutations(project, files, edits, command, timeout_seconds, jobs)
    outcomes, flaky = _outcome_table(done.trials), set(done.flaky)
    expected = [(trial.mutation.id, *each) for trial in done.trials for each in trial.expectations]
    return MutationTable(
        outcomes,
        pd.DataFrame(
            [(each.mutation.id, test) for each in done.trials for test in each.red], columns=["id", "test"]
        ),
        pd.DataFrame([each.model_dump(exclude={"expect", "tests"}) for each in edits]),
        None if earlier is None else _changes(earlier, outcomes),
        pd.DataFrame(
            [(test, test in flaky) for test in sorted({*done.tests, *flaky})], columns=["test", "flaky"]
        ),
        pd.DataFrame(expected, columns=["id", "test", "went_red"]).astype({"went_red": bool}),
        pd.DataFrame(done.canaries.items(), columns=["file", "met"]).astype({"met": bool}),
        done.closing_fault,
        {"mutations": len(edits), "command": command or "pytest"},
    )


def _where_tests_may_be_added(files: Sequence[str], edits: Sequence[Mutation]) -> list[str]:
    """Beside any file in the language of a mutated one. All of the tree would take in the run's own folder."""
    suffixes = {PurePosixPath(each.file).suffix for each in edits} - {""}
    paths = [path for path in map(PurePosixPath, files) if path.suffix in suffixes]
    patterns = {f"{globs.escaped(str(path.parent))}/*{globs.escaped(path.suffix)}" for path in paths}
    return sorted(patterns) or [globs.escaped(edits[0].file)]


def _outcome_table(trials: Sequence[Trial]) -> pd.DataFrame:
    names = short_names(list({test for trial in trials for test in trial.red}))
    rows = [
        {
            "id": trial.mutation.id,
            "outcome": trial.outcome,
            "red": len(trial.red),
            "single_witness": len(trial.red) == 1,
            "failing_tests": listed((names[test] for test in trial.red), MAX_NAMED_TESTS),
            "note": "; ".join(filter(None, [trial.note, *(f"{name} stayed green" for name in trial.missed)])),
        }
        for trial in trials
    ]
    return pd.DataFrame(rows)


def _earlier_outcomes(previous: TableLike) -> pd.DataFrame:
    if isinstance(previous, str | Path) and not is_table(previous):
        path = Path(previous).expanduser()
        table = (path.parent if path.is_file() else path) / "tables" / "mutations.csv"
        if not table.is_file():
            raise InputError(
                f"previous: {previous} is no run of mutation-table; name an earlier run's folder"
            )
        previous = table
    return read_table(uses.table("previous", previous), ["id", "outcome"])


def _changes(earlier: pd.DataFrame, outcomes: pd.DataFrame) -> pd.DataFrame:
    """The earlier survivors, and every other mutation whose outcome has changed or which has been dropped."""
    # A run's CSV puts a quote before an id that a spreadsheet would take for a formula.
    ids = earlier["id"].str.replace(r"^'(?='*[=+@-])", "", regex=True)
    before = pd.DataFrame({"id": ids, "before": earlier["outcome"]})
    both = before.merge(outcomes[["id", "outcome", "failing_tests"]], on="id", how="left")
    both = both.fillna({"outcome": "dropped"})
    both.insert(3, "gained_witness", (both["before"] == "survived") & (both["outcome"] == "killed"))
    return both[(both["before"] == "survived") | (both["before"] != both["outcome"])]

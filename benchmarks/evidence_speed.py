"""The gate, a large audit and a table of mutations, each against a baseline timed in the same run."""

import os
import tempfile
from pathlib import Path

import evidence_workloads as workloads
import proofbook as pb
from proofbook.evidence.mutation_table.copies import project_files
from proofbook.evidence.mutation_table.mutations import Mutation, read_mutations
from timing import PROJECT, best_seconds, command


def show(what: str, seconds: float, baseline: float, target: str = "") -> None:
    print(f"{what}: {seconds:.2f} s / {baseline:.2f} s = {seconds / baseline:.2f} {target}".strip())


def study(name: str, parameters: dict, folder: Path) -> float:
    options = [word for pair in parameters.items() for word in ("-p", *pair)]
    return command("proofbook", "run", name, *options, cwd=folder).seconds


def gate(folder: Path) -> None:
    manifest = PROJECT / "params" / "inputs" / "repro_layers" / "camera_traps.json"
    gating = min(command("proofbook", "gate", manifest, cwd=folder, ok=(2,)).seconds for _ in range(5))
    importing = min(command("python", "-c", "import pandas", cwd=folder).seconds for _ in range(5))
    show("gate / import pandas", gating, importing, "(target: under 1)")


def audits(folder: Path) -> None:
    for what, make in (("claims", workloads.claims), ("numbers of a report", workloads.report)):
        sizes = [make(folder, count) for count in (1_000, 10)]
        by_command = [min(study("claim-audit", each, folder) for _ in range(2)) for each in sizes]
        show(f"1,000 {what} / 10, by command", *by_command, "(target: at most 3)")
        by_library = [best_seconds(lambda each=each: pb.claim_audit(**each)) for each in sizes]
        show(f"1,000 {what} / 10, by library", *by_library)


def suites_in_place(repo: Path, edits: list[Mutation], folder: Path) -> float:
    """A control and a run for each mutation, with per-test results but no copy, canary or report."""

    def suite() -> float:
        options = ("--tb=line", "--junitxml=junit.xml")
        return command("python", "-m", "pytest", *options, repo, cwd=folder, ok=(0, 1)).seconds

    seconds = suite()
    for mutation in edits:
        file = repo / mutation.file
        source = file.read_bytes()
        file.write_bytes(mutation.applied_to(source))
        seconds += suite()
        file.write_bytes(source)
    return seconds


def mutations(folder: Path) -> None:
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # Or the baseline could run a stale mutant.
    parameters = workloads.mutations(folder, 20, cases=25)
    repo = Path(parameters["repo"])
    edits = read_mutations(Path(parameters["mutations"]), repo, project_files(repo))
    # Half of the baseline on each side, so that a drift in the machine's load cancels.
    baseline = suites_in_place(repo, edits[:10], folder)
    table = study("mutation-table", parameters, folder)
    baseline += suites_in_place(repo, edits[10:], folder)
    show("20 mutations by command / 22 runs of 1,000 tests", table, baseline, "(target: at most 1.2)")


if __name__ == "__main__":
    for benchmark in (gate, audits, mutations):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))

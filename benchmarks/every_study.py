"""Times every study through the command, plain papermill and the library, at a usual size and ten times that.

Usage: every_study.py [STUDY]... It prints Markdown tables. Each timing is of a new process.
"""

import json
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from timing import PROJECT, Cost, Workload, command

PACKAGES = ("rectification", "memory", "evidence", "agents")
SCALES = (1, 10)


def workloads(packages: tuple[str, ...] = PACKAGES) -> dict[str, tuple[str, Workload]]:
    return {
        study: (package, workload)
        for package in packages
        for study, workload in import_module(f"{package}_workloads").WORKLOADS.items()
    }


def notebook_of(study: str) -> Path:
    return PROJECT / "notebooks" / f"{study.replace('-', '_')}.ipynb"


def empty_notebook(folder: Path) -> float:
    import nbformat

    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    empty = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("")], metadata=kernel)
    nbformat.write(empty, folder / "empty.ipynb")
    executed = command("papermill", "empty.ipynb", "out.ipynb", cwd=folder)
    return executed.seconds + command("jupyter", "nbconvert", "--to", "html", "out.ipynb", cwd=folder).seconds


def examples(studies: list[str], folder: Path) -> None:
    floor = min(empty_notebook(folder) for _ in range(3))
    print(f"An empty notebook under papermill and nbconvert: {floor:.2f} s\n")
    print("| Example | Seconds | Times the empty notebook |\n|---|--:|--:|")
    for study in studies:
        seconds = min(command("proofbook", "run", study, cwd=folder).seconds for _ in range(2))
        print(f"| `{study}` | {seconds:.2f} | {seconds / floor:.2f} |", flush=True)


def interfaces(study: str, package: str, parameters: dict, folder: Path) -> list[Cost]:
    (folder / "parameters.json").write_text(json.dumps(parameters), encoding="utf-8")
    costs = [
        command("proofbook", "run", study, "-f", "parameters.json", cwd=folder),
        command("papermill", notebook_of(study), "out.ipynb", "-f", "parameters.json", cwd=folder),
    ]
    peak = command("python", Path(__file__).resolve(), "--library", package, study, cwd=folder).peak_mb
    return [*costs, Cost(float((folder / "seconds.txt").read_bytes()), peak)]


def time_library(package: str, study: str) -> None:
    """The calls alone: someone at a prompt has paid for the imports already."""
    _, workload = workloads((package,))[study]
    parameters = json.loads(Path("parameters.json").read_bytes())
    start = time.perf_counter()
    workload.library(parameters)
    Path("seconds.txt").write_text(str(time.perf_counter() - start), encoding="utf-8")


def main(chosen: list[str]) -> None:
    studies = {study: each for study, each in workloads().items() if study in chosen or not chosen}
    with tempfile.TemporaryDirectory() as scratch:
        examples(list(studies), Path(scratch))
        print("\nSeconds and peak MB, at the usual size → at ten times that.\n")
        print("| Study | Usual size | Command | MB | papermill | MB | Library | MB |\n|---|---|" + "--:|" * 6)
        for study, (package, workload) in studies.items():
            costs = []
            for scale in SCALES:
                (folder := Path(scratch, f"{study}-{scale}")).mkdir()
                costs.append(interfaces(study, package, workload.make(folder, scale), folder))
            cells = [
                f"{usual.seconds:.2f} → {large.seconds:.2f} | {usual.peak_mb:.0f} → {large.peak_mb:.0f}"
                for usual, large in zip(*costs, strict=True)
            ]
            print(f"| `{study}` | {workload.usual} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    time_library(*sys.argv[2:]) if sys.argv[1:2] == ["--library"] else main(sys.argv[1:])

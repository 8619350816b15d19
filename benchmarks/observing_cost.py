"""What observing costs: for each example, for each file that is read, for a very large input and for a flood."""

import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import nbformat

import proofbook as pb
from proofbook.base import observing, uses
from proofbook.base.digests import digest_file
from proofbook.study.origins import Origins
from timing import PROJECT, best_seconds, command

FILES = 20_000
LARGE_BYTES = 5_000_000_000
FLOOD_BYTES = 500_000_000


def observed(work: Callable[[], object]) -> None:
    """With all that a stamp does about it afterwards."""
    uses.listener = origins = Origins("cost", Path.cwd(), Path.cwd())
    with observing.observing() as seen:
        work()
    uses.listener = None
    origins.observe(seen, seen.files)


def examples(folder: Path) -> None:
    """The hook cannot be taken out again, so every bare time is taken before the first observed one.

    They are this process's processor time: the observer works nowhere else, and a child's time only adds noise.
    """
    studies = [path.stem for path in sorted((PROJECT / "notebooks").glob("*.ipynb"))]

    def work(study: str) -> Callable[[], object]:
        return lambda: getattr(pb, study)().plot().draw_without_rendering()

    bare = {study: best_seconds(work(study), 5, time.process_time) for study in studies}
    for study in studies:
        extra = best_seconds(lambda study=study: observed(work(study)), 5, time.process_time) - bare[study]
        whole = command("proofbook", "run", study, cwd=folder).seconds
        print(f"{study}: {extra * 1000:+.0f} ms, {extra / whole:+.1%} of its {whole:.2f} s")


def many_files(folder: Path) -> None:
    paths = [str(folder / f"{number}.txt") for number in range(FILES)]
    for path in paths:
        Path(path).write_bytes(os.urandom(200))
    time.sleep(0.1)

    def read() -> None:
        for path in paths:
            Path(path).read_bytes()

    hashing = best_seconds(lambda: list(map(digest_file, paths)))
    extra = best_seconds(lambda: observed(read)) - best_seconds(read) - hashing
    print(f"{FILES:,} files: {extra / FILES * 1000:.3f} ms a file beyond hashing it")


def notebook(folder: Path, code: str) -> str:
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), folder / "n.ipynb")
    return "n.ipynb"


def large_input(folder: Path) -> None:
    with (folder / "large.bin").open("wb") as file:
        file.truncate(LARGE_BYTES)
    name = notebook(folder, "open('large.bin', 'rb').read(1)")
    for when in ("first", "again"):
        cost = command("proofbook", "run", name, cwd=folder)
        print(f"a 5 GB input, {when}: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB")


def flood(folder: Path) -> None:
    for line in (100, 1_000_000):
        name = notebook(folder, f"for _ in range({FLOOD_BYTES // line}):\n    print('x' * {line - 1})")
        cost = command("proofbook", "run", name, "--out", "flood", cwd=folder)
        command("proofbook", "verify", "flood/report.html", cwd=folder)
        print(
            f"500 MB printed in lines of {line:,}: {cost.seconds:.1f} s, {cost.peak_mb:.0f} MB; the report verifies"
        )


if __name__ == "__main__":
    for measure in (examples, many_files, large_input, flood):
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            measure(Path(scratch))
            os.chdir(PROJECT)

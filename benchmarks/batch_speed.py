"""A batch of 16 `headroom` runs, against a shell loop of papermill and nbconvert over the same notebook."""

import json
import tempfile
from pathlib import Path

from timing import PROJECT, command

WINDOWS = list(range(200_000, 360_000, 10_000))
REPEATS = 3


def shell_loop(folder: Path) -> float:
    notebook, seconds = PROJECT / "notebooks/headroom.ipynb", 0.0
    for window in WINDOWS:
        seconds += command(
            "papermill", notebook, "out.ipynb", "-p", "window_tokens", window, cwd=folder
        ).seconds
        seconds += command("jupyter", "nbconvert", "--to", "html", "out.ipynb", cwd=folder).seconds
    return seconds


def batch(folder: Path, jobs: int, out: str) -> float:
    return command("proofbook", "batch", "batch.yaml", "--jobs", jobs, "--out", out, cwd=folder).seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        runs = {"runs": [{"study": "headroom", "grid": {"window_tokens": WINDOWS}}]}
        (folder / "batch.yaml").write_text(json.dumps(runs), encoding="utf-8")
        one, two = (min(batch(folder, jobs, f"{jobs}-{n}") for n in range(REPEATS)) for jobs in (1, 2))
        again = min(batch(folder, 1, "1-0") for _ in range(REPEATS))
        print(f"one job {one:.2f} s; two jobs {two:.2f} s, {one / two:.2f} times as fast")
        print(f"a finished batch again {again:.2f} s, {again / one:.3f} of the time")
        loop = shell_loop(folder)
        print(f"shell loop {loop:.1f} s; one job is {loop / one:.1f} times as fast")


if __name__ == "__main__":
    main()

"""What proofbook adds to a slow scorer's own time, what a second core gains, and what a repeat asks.

    python benchmarks/own_scorer_speed.py [COHORT path/to/file.py:function]

Without arguments it uses 16 invented cases and a scorer that computes for about a tenth of a second.
"""

import os
import pickle
import runpy
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

SLOW = """
def score(request):
    sum(each % 7 for each in range(2_000_000))
    return request.candidates.astype(int) // 60 % len(request.events[0].domain)
"""
# Notes each request, in whichever process it is asked.
RECORDER = """
import os, pickle, runpy, sys
sys.path.insert(0, {folder!r})
real = runpy.run_path({file!r})[{function!r}]
def score(request):
    with open(os.path.join({log!r}, str(os.getpid())), "ab") as file:
        pickle.dump(request, file)
    return real(request)
vars(score).update(vars(real))
"""


def clocks() -> np.ndarray:
    """Wall time, and this process's processor time, which a busy machine disturbs less."""
    return np.array([time.perf_counter(), time.process_time()])


def through_proofbook(cohort: str, scorer: str, jobs: int | None, cache: Path) -> np.ndarray:
    os.environ["PROOFBOOK_CACHE"] = str(cache)
    from proofbook import sealed_holdout

    start = clocks()
    sealed_holdout(cohort, scorer, jobs=jobs)
    return clocks() - start


def alone(file: str, function: str, requests: list) -> np.ndarray:
    start = clocks()
    sys.path.insert(0, str(Path(file).parent))
    score = runpy.run_path(file)[function]
    for request in requests:
        score(request)
    return clocks() - start


def in_a_fresh_process(work, *arguments) -> np.ndarray:
    """So that the scorer alone runs with no audit hook, and each run imports it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def taken_from(log: Path) -> list:
    requests = []
    for path in list(log.iterdir()):
        with path.open("rb") as file:
            while file.peek():
                requests.append(pickle.load(file))
        path.unlink()
    return requests


def main(folder: Path) -> None:
    from rectification_workloads import invented_births, write_cohort

    (folder / "slow.py").write_text(SLOW, encoding="utf-8")
    (log := folder / "log").mkdir()
    cohort, spec = sys.argv[1:] or (
        write_cohort(folder / "cohort.csv", invented_births(16), 5),
        f"{folder / 'slow.py'}:score",
    )
    file, _, function = spec.rpartition(":")
    real = Path(file).resolve()
    text = RECORDER.format(folder=str(real.parent), file=str(real), function=function, log=str(log))
    (folder / "recorder.py").write_text(text, encoding="utf-8")

    def run(jobs: int | None, cache: str) -> tuple[np.ndarray, list]:
        scorer = f"{folder / 'recorder.py'}:score"
        return in_a_fresh_process(through_proofbook, cohort, scorer, jobs, folder / cache), taken_from(log)

    one, asked = run(1, "one")
    own = in_a_fresh_process(alone, str(real), function, asked)
    every, _ = run(None, "every")
    again, asked_again = run(None, "every")
    added = one / own - 1
    print(f"scorer alone  {own[0]:6.1f} s for {len(asked)} calls")
    print(f"one process   {one[0]:6.1f} s, {added[0]:+.1%}; in processor time, {added[1]:+.1%}")
    print(f"{os.cpu_count()} cores       {every[0]:6.1f} s, {one[0] / every[0]:.2f} times one")
    print(
        f"a repeat      {again[0]:6.1f} s, {len(asked_again)} calls, 1 in {len(asked) / len(asked_again):.0f}"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

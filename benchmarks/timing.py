"""Wall time and peak memory of commands and functions, for the benchmarks beside this file."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

BIN = Path(sys.executable).parent
PROJECT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float


class Workload(NamedTuple):
    """A study's benchmark input, which `every_study.py` times through each interface."""

    usual: str  # the size at scale 1, such as "200 cases"
    make: Callable[[Path, int], dict]  # writes seeded inputs at a scale into a folder; returns parameters
    library: Callable[[dict], object]  # the same analysis by library calls, without figures or report


def command(
    program: str, *arguments: object, cwd: Path, ok: tuple[int, ...] = (0,), with_memory: bool = True
) -> Cost:
    """Runs a program of this environment. Memory is the sampled resident size of its whole process tree.

    Sampling takes time from a program that uses every core, so time that one without it.
    """
    with (cwd / "stderr.txt").open("w+", encoding="utf-8") as errors:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [BIN / program, *map(str, arguments)], cwd=cwd, stdout=subprocess.DEVNULL, stderr=errors
        )
        while True:
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.1 if with_memory else None)
                break
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
                )
        seconds = time.perf_counter() - start
        if code not in ok:
            errors.seek(0)
            raise SystemExit(f"{program} exited {code}:\n{errors.read()}")
    return Cost(seconds, peak / 1e6)


def best_seconds(
    work: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> float:
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)

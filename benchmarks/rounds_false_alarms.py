"""How often `round-comparison` is wrong, by simulation: `python benchmarks/rounds_false_alarms.py [TRIALS]`.

Tasks differ in difficulty, and both rounds draw from the same law unless a line says otherwise.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

import proofbook as pb
from proofbook.agents.round_comparison import noise
from proofbook.base.stats import wilson

random = np.random.default_rng(0)

# By measure: its kind, and its values on tasks of given ease, from 0 to 1.
LAWS: dict[str, tuple[str, Callable[[np.ndarray], np.ndarray]]] = {
    "resolved": ("rate", lambda ease: 1.0 * (random.random(ease.shape) < ease)),
    "score": ("rate", lambda ease: random.beta(0.5 + 3 * ease, 3.5 - 3 * ease)),
    "invented_codes": ("count", lambda ease: 1.0 * random.negative_binomial(2, 0.2 + 0.6 * ease)),
    "wall_seconds": ("logarithmic", lambda ease: random.lognormal(5 - 2 * ease, 0.4).round(1)),
    "tokens": ("logarithmic", lambda ease: 500 + random.gamma(2, 4000 - 3000 * ease).round()),
}
# Tasks, and repeats before and after.
DESIGNS = [(1, 3, 3), (1, 2, 8), (1, 7, 7), (8, 1, 1), (40, 1, 3), (500, 1, 1)]


def share(hits: list[bool]) -> str:
    rate = wilson(sum(hits), len(hits))
    return f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})"


def draw(measure: str, ease: np.ndarray, repeats: int) -> np.ndarray:
    return LAWS[measure][1](np.repeat(ease[:, None], repeats, axis=1))


def is_alarm(measure: str, tasks: int, *repeats: int) -> bool:
    kind, ease = LAWS[measure][0], random.random(tasks)
    sides = [draw(measure, ease, count) for count in repeats]
    sides = [np.log(side) if kind == "logarithmic" else side for side in sides]
    if tasks == 1:
        return noise.between_repeats(sides[0][0], sides[1][0], kind).p < 0.05
    return noise.across_tasks(sides[0].mean(axis=1), sides[1].mean(axis=1), kind).p < 0.05


def whole_study(measures: list[str], tasks: int, repeats: int, slower: float = 1) -> pd.DataFrame:
    ease, names = random.random(tasks), np.repeat(np.arange(tasks), repeats)
    rounds = [
        pd.DataFrame({"set": names} | {name: draw(name, ease, repeats).ravel() for name in measures})
        for _ in "ab"
    ]
    if slower != 1:
        rounds[1]["wall_seconds"] *= slower
    return pb.round_comparison(rounds).intervals


def is_cleared(tests: pd.DataFrame) -> bool:
    """The notebook's rule for a pass of `no_regression`."""
    within = tests["worst_case"] >= -tests["tolerance"]
    return bool(within.groupby([tests["measure"], tests["level"]]).all().groupby("measure").any().all())


def main() -> None:
    trials = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"One test, with no true change, called a change; {trials:,} trials each")
    for measure in LAWS:
        for design in DESIGNS:
            alarms = [is_alarm(measure, *design) for _ in range(trials)]
            print(
                f"  {measure}, {design[0]} tasks, {design[1]} and {design[2]} repeats: {share(alarms)}",
                flush=True,
            )
    trials //= 5
    print(f"The whole call; {trials:,} trials each")
    for tasks, repeats in [(3, 5), (200, 1)]:
        found = [whole_study(list(LAWS), tasks, repeats) for _ in range(trials)]
        alarms = [each["change"].isin(["better", "worse"]).any() for each in found]
        print(
            f"  all five measures, {tasks} tasks of {repeats}, any label with no true change: {share(alarms)}"
        )
    for measure, slower in [("resolved", 1), ("wall_seconds", 1), ("wall_seconds", 1.1)]:
        passes = [is_cleared(whole_study([measure], 500, 1, slower)) for _ in range(trials)]
        print(f"  no_regression passes on 500 tasks, {measure} times {slower}: {share(passes)}", flush=True)


if __name__ == "__main__":
    main()

"""How often the gate fails with nothing wrong, and whether the index's choice is honest."""

import numpy as np
import pandas as pd

from proofbook.base.stats import t_interval, wilson
from proofbook.runs.comparing.metrics import changes
from proofbook.runs.index.choice import choose

REPEATS, VARIANTS = 2000, 20
RATE = 0.5

random = np.random.default_rng(14)


def right(runs: int, cases: int, rates: np.ndarray | float = RATE) -> np.ndarray:
    """Half of the answers hang on the case's difficulty, which all runs share, and half on the run's luck."""
    draws = np.where(random.random((runs, cases)) < 0.5, random.random(cases), random.random((runs, cases)))
    return (draws < np.reshape(rates, (-1, 1))).astype(float)


def skewed(runs: int, cases: int) -> np.ndarray:
    """Such as times, with a true mean of 2."""
    return random.exponential(size=cases) + random.exponential(size=(runs, cases))


def share(hits: list[bool]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(*wilson(sum(hits), len(hits)))


def gate_fails(measures: dict[str, np.ndarray], tolerance: float = 0, paired: bool = True) -> bool:
    rates = {name for name in measures if name.startswith("right")}
    base, new = (
        {
            name: dict(zip(("value", "low", "high"), wilson(each[at].sum(), each.shape[1]), strict=True))
            if name in rates
            else t_interval(each[at])._asdict()
            for name, each in measures.items()
        }
        for at in (0, 1)
    )
    for metric in (*base.values(), *new.values()):
        metric["better"] = "higher"
    pairs = {name: pd.DataFrame(each.T, columns=["before", "after"]) for name, each in measures.items()}
    found = changes(base, new, pairs if paired else {}, rates, dict.fromkeys(measures, tolerance))
    return bool(found["regression"].any())


def gate() -> None:
    scenarios = {
        "no difference, yes-or-no, 45 cases": lambda: gate_fails({"right": right(2, 45)}),
        "no difference, yes-or-no, 1,000 cases": lambda: gate_fails({"right": right(2, 1000)}),
        "no difference, skewed, 45 cases": lambda: gate_fails({"time": skewed(2, 45)}),
        "no difference, skewed, 1,000 cases": lambda: gate_fails({"time": skewed(2, 1000)}),
        "no difference, six measures, 100 cases": lambda: gate_fails(
            {
                f"{name}{at}": draw(2, 100)
                for name, draw in (("right", right), ("time", skewed))
                for at in range(3)
            }
        ),
        "no difference, intervals only, 100 cases": lambda: gate_fails(
            {"right": right(2, 100)}, paired=False
        ),
        "a loss equal to the tolerance, 200 cases": lambda: gate_fails(
            {"right": right(2, 200, [0.9, 0.85])}, 0.05
        ),
        "a fall from 0.9 to 0.7, 100 cases": lambda: gate_fails({"right": right(2, 100, [0.9, 0.7])}),
    }
    for name, fails in scenarios.items():
        print(f"The gate fails, with {name}: {share([fails() for _ in range(REPEATS)])}", flush=True)


def choice() -> None:
    level = np.full(VARIANTS, RATE)
    scenarios = {
        "equal, yes-or-no, 45 cases": (level, 45),
        "equal, yes-or-no, 200 cases": (level, 200),
        "equal, yes-or-no, 2,000 cases": (level, 2000),
        "equal, 1 in 10 right, 45 cases": (level / 5, 45),
        "equal, skewed, 45 cases": (None, 45),
        "one better by 0.05, 200 cases": (np.r_[RATE + 0.05, level[1:]], 200),
        "one better by 0.25, 200 cases": (np.r_[RATE + 0.25, level[1:]], 200),
    }
    for name, (rates, cases) in scenarios.items():
        found = pd.DataFrame(
            choose(
                skewed(VARIANTS, cases) if rates is None else right(VARIANTS, cases, rates),
                "higher",
                rates is not None,
            )
            for _ in range(REPEATS)
        )
        truth = 2 if rates is None else rates[found["best_run"]]  # of the run that was chosen
        print(f"{VARIANTS} variants, {name}")
        for column in ("best", "cross_validated"):
            print(
                "  bias of {}: {:+.4f} ({:+.4f} to {:+.4f})".format(
                    column, *t_interval(found[column] - truth)
                )
            )
        print("  the interval covers:", share(list(found["low"].le(truth) & found["high"].ge(truth))))
        print("  the first variant is named best:", share(list(found["best_run"].eq(0))))
        print("  some variant is told from the best:", share(list(found["rivals"].map(len).lt(VARIANTS - 1))))
        print(
            "  every variant is told from the best:", share(list(found["rivals"].map(len).eq(0))), flush=True
        )


if __name__ == "__main__":
    gate()
    choice()

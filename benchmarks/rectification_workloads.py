"""Seeded cohorts for the rectification studies."""

from pathlib import Path

import numpy as np
import pandas as pd

from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.cohort_audit import cohort_audit
from proofbook.rectification.offset_sweep import offset_sweep
from proofbook.rectification.sealed_holdout import sealed_holdout
from timing import Workload


def invented_births(count: int, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    born = pd.Timestamp("1880-01-01") + pd.to_timedelta(random.integers(0, 110 * 525_960, count), "min")
    longitude = random.uniform(-180, 180, count).round(3)
    return pd.DataFrame(
        {
            "case_id": [f"c{number:06}" for number in range(count)],
            "birth_date": born.strftime("%Y-%m-%d"),
            "birth_time": born.strftime("%H:%M"),
            "timezone": np.round(longitude / 15).astype(int),
            "latitude": random.uniform(-55, 66, count).round(3),
            "longitude": longitude,
            "rating": "AA",
        }
    )


def with_events(births: pd.DataFrame, events_each: int, seed: int = 0) -> pd.DataFrame:
    """Gives each birth events that have nothing to do with it, at ages from 15 to 65."""
    random = np.random.default_rng(seed)
    rows = births.loc[births.index.repeat(events_each)]
    days = rows["birth_date"].to_numpy("datetime64[D]") + random.integers(15 * 365, 65 * 365, len(rows))
    return rows.assign(event_domain=random.choice(DOMAINS, len(rows)), event_date=days.astype(str))


def write_cohort(path: Path, births: pd.DataFrame, events_each: int, seed: int = 0) -> str:
    with_events(births, events_each, seed).to_csv(path, index=False)
    return str(path)


def _cohort(cases: int):
    return lambda folder, scale: {
        "cohort": write_cohort(folder / "cohort.csv", invented_births(cases * scale), 7)
    }


def _sweep(parameters: dict) -> object:
    return offset_sweep(**parameters)


def _holdout(parameters: dict) -> object:
    return sealed_holdout(**parameters)


def _audit(parameters: dict) -> object:
    return cohort_audit(**parameters)


WORKLOADS = {
    "offset-sweep": Workload("300 cases", _cohort(300), _sweep),
    "sealed-holdout": Workload("100 cases", _cohort(100), _holdout),
    "cohort-audit": Workload("1,000 cases", _cohort(1000), _audit),
}

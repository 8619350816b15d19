"""Invented cohorts, with or without a signal in their events."""

from pathlib import Path

import numpy as np
import pandas as pd

from proofbook.rectification.cohort.cohorts import read_cohort
from proofbook.rectification.cohort.events import DOMAINS
from proofbook.rectification.scoring.scorers import built_in

HEADER = "case_id,birth_date,birth_time,timezone,latitude,longitude,event_domain,event_date\n"


def cohort_rows(cases, events=5, seed=0, round_to=1):
    random = np.random.default_rng(seed)
    minutes = random.integers(0, 80 * 525_960, cases) // round_to * round_to
    born = pd.Timestamp("1899-12-31 23:00") + pd.to_timedelta(minutes, "min")
    births = pd.DataFrame(
        {
            "case_id": [f"c{number:04}" for number in range(cases)],
            "name": [f"Person Number{number}" for number in range(cases)],
            "birth_date": born.strftime("%Y-%m-%d"),
            "birth_time": born.strftime("%H:%M"),
            "timezone": "UTC",
            "latitude": random.uniform(-50, 60, cases).round(5),
            "longitude": random.uniform(-170, 170, cases).round(5),
        }
    )
    rows = births.loc[births.index.repeat(events)].reset_index(drop=True)
    days = rows["birth_date"].to_numpy("datetime64[D]") + random.integers(15 * 365, 65 * 365, len(rows))
    return rows.assign(event_domain=random.choice(DOMAINS, len(rows)), event_date=days.astype(str))


def save(rows, path="cohort.csv"):
    rows.to_csv(path, index=False)
    return Path(path)


def planted_rows(cases, seed=0, kept=8, drawn=60):
    """Of many random events, each case keeps those that `dasha` scores best at the recorded minute."""
    rows = cohort_rows(cases, drawn, seed)
    singles = read_cohort(save(rows.assign(case_id=[f"{row:06}" for row in rows.index]), "singles.csv"))
    scores = built_in("dasha").on(singles.births.at(np.arange(-20, 21)), singles.ids)(singles.events).scores
    favour = pd.Series(scores[:, 20] - scores.mean(axis=1))
    return rows[favour.groupby(rows["case_id"]).rank(ascending=False, method="first") <= kept]

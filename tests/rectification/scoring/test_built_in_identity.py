"""A built-in's digest stands for these scores, which the release that first had that digest computed.

If one differs, the scorer has changed: give it a new digest, and never compute the reference again under the old.
"""

import csv
from pathlib import Path

import numpy as np
import pytest

from proofbook import read_cohort
from proofbook.base.digests import digest_bytes
from proofbook.rectification.scoring.implementation import BUILT_IN
from proofbook.rectification.scoring.scorers import built_in

HERE = Path(__file__).parent
REFERENCE = list(csv.DictReader((HERE / "reference-scores.csv").read_text(encoding="utf-8").splitlines()))
DIGESTS = {"dasha": "e44990b99ac7eea8"} | dict.fromkeys(["centre", "round", "random"], "63f3bedae9d16332")


@pytest.fixture(scope="module")
def cohort():
    """Invented: 170 years, polar latitudes, and every domain and precision."""
    return read_cohort(HERE / "reference-cohort.csv")


def test_every_built_in_has_reference_scores_for_its_digest():
    assert {name: each.digest[:16] for name, each in BUILT_IN.items()} == DIGESTS
    assert {row["scorer"] for row in REFERENCE} == BUILT_IN.keys()


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: " ".join(list(row.values())[:7]))
def test_no_score_has_changed(cohort, row):
    scorer = built_in(row["scorer"], row["ayanamsa"], row["node"], int(row["seed"]))
    minutes = np.arange(int(row["first"]), int(row["last"]) + 1, int(row["step"]))
    scores = scorer.on(cohort.births.at(minutes), cohort.ids)(cohort.events).scores + 0.0  # no minus zero
    assert (scores.size, digest_bytes(scores.astype("<f8").tobytes())) == (int(row["scores"]), row["sha256"])

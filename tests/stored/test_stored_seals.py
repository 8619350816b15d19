"""Seals and ledgers that earlier releases wrote keep their state. The folders are never rewritten."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import proofbook as pb
from proofbook.rectification.seal.seals import verify_seal


def restore(folder):
    shutil.copytree(Path(__file__).with_name(folder), ".", dirs_exist_ok=True)


def state(stem):
    code, lines = verify_seal(Path(f"{stem}.seal.json"))
    return code, next(line.partition(":")[2].strip() for line in lines if line.startswith("blind run"))


def test_an_unspent_seal_of_dasha_is_intact_and_its_blind_run_can_be_had():
    restore("format-1-seals")
    assert state("unspent") == (0, "not run yet")
    with pytest.raises(pb.InputError, match="scorer_options"):
        pb.sealed_holdout("unspent.csv", scorer_options={"transit": 0})
    result = pb.sealed_holdout("unspent.csv", shuffles=0)
    assert (result.objections, result.scope["ayanamsa"], result.scope["radius"]) == ([], "raman", 12)
    assert state("unspent") == (0, "ledger entry 1")


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_blind_run_of_dasha_is_repeated_with_the_numbers_that_it_had(ending):
    restore("format-1-seals")
    cohort, ledger = Path("evaluated.csv"), Path("evaluated.ledger.jsonl")
    cohort.write_bytes(cohort.read_bytes().replace(b"\n", ending))
    before = ledger.read_bytes()
    result = pb.sealed_holdout(cohort, shuffles=0)
    assert (result.objections, state("evaluated"), ledger.read_bytes()) == ([], (0, "ledger entry 1"), before)
    for name, table in {"gates": result.gates.reset_index(), "trials": result.trials}.items():
        stored = pd.read_csv(f"evaluated.{name}.csv", keep_default_na=False, na_values=[""])
        pd.testing.assert_frame_equal(table[stored.columns], stored, check_dtype=False)


def test_a_blind_run_whose_births_have_moved_stands_and_its_repeat_says_why():
    restore("format-1-seals")
    (objection,) = pb.sealed_holdout("amsterdam.csv", shuffles=0).objections
    assert "ledger entry 1, stands" in objection
    assert "before 1970" in objection
    assert state("amsterdam") == (0, "ledger entry 1")
    assert pb.sealed_holdout("amsterdam.csv", shuffles=0).look.number == 2


def test_a_users_blind_run_of_format_1_is_still_blind_and_its_first_repeat_fixes_its_scores(monkeypatch):
    restore("format-1")
    assert state("cohort") == (0, "ledger entry 1")
    for _ in range(2):
        result = pb.sealed_holdout("cohort.csv", "scorer.py:score", shuffles=0)
        assert (result.objections, result.look.number) == ([], 1)
    monkeypatch.setattr("proofbook.rectification.seal.looks.scores_digest", lambda _: "other scores")
    assert "scores differ" in pb.sealed_holdout("cohort.csv", "scorer.py:score", shuffles=0).objections[0]


@pytest.mark.parametrize(
    ("stem", "scorer", "entry"), [("cohort", "scorer.py:score", 3), ("built-in", None, 1)]
)
def test_a_blind_run_of_format_2_is_still_blind_and_known_by_its_cases(stem, scorer, entry):
    restore("format-2-seals")
    result = pb.sealed_holdout(f"{stem}.csv", scorer, shuffles=0)
    assert (result.objections, result.look.number, state(stem)) == ([], entry, (0, f"ledger entry {entry}"))
    assert pb.sealed_holdout(pd.read_csv(f"{stem}.csv"), scorer, shuffles=0).look.number == entry

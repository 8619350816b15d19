"""Kept scores, options and worker processes, as a developer of a scorer meets them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

import proofbook as pb
from invented import cohort_rows, save
from proofbook import InputError
from proofbook.base import uses
from proofbook.base.observing import observing
from proofbook.rectification.scoring import cache, workers
from proofbook.rectification.seal.protocol import seal_cohort
from support import write_files

SCORER = "own/counted.py:score"
# The first case has no such event, so this runs only after the scorer's first trial.
LATER = "any(each.domain == 'finance' for each in r.events)"


@pytest.fixture(autouse=True)
def _cohort_and_cache(_own_folder, monkeypatch):
    monkeypatch.setenv("PROOFBOOK_CACHE", str(Path("cache").absolute()))
    save(cohort_rows(8).assign(event_domain=["career"] * 20 + ["finance"] * 20))


def scorer_of(period="7", top=""):
    head = f"import os, pathlib, sys, time\nHERE, CALLS = pathlib.Path(__file__).parent, []\n{top}"
    body = f"CALLS.append(1)\n    return (r.candidates.astype(int) // 60 + int(r.events[0].date[:4])) % ({period})"
    write_files("own", {"counted.py": f"{head}\ndef score(r):\n    {body}\n"})


def calls():
    return len(sys.modules["counted"].CALLS)


def ranks(jobs=1, **settings):
    result = pb.sealed_holdout("cohort.csv", SCORER, jobs=jobs, **settings)
    return [*result.trials["rank"], result.events.observed]


def uncached(**settings):
    shutil.rmtree("cache/scores", ignore_errors=True)
    return ranks(**settings)


def test_a_repeat_gives_the_same_from_a_twentieth_of_the_calls():
    scorer_of()
    first, asked = ranks(), calls()
    assert ranks() == first
    assert 2 <= calls() <= asked / 20


@pytest.mark.parametrize(
    ("period", "change"),
    [
        ("int((HERE / 'late.txt').read_text())", lambda _: write_files("own", {"late.txt": "11"})),
        ("int(os.environ.get('PERIOD', 7))", lambda patch: patch.setenv("PERIOD", "11")),
        ("5 + len(os.listdir(HERE))", lambda _: write_files("own", {"new.txt": ""})),
    ],
    ids=["file", "variable", "folder"],
)
def test_a_change_to_anything_that_it_was_seen_to_use_is_noticed_with_no_recheck(period, change, monkeypatch):
    monkeypatch.setattr(cache.ScoreCache, "_is_due", lambda _: False)
    write_files("own", {"late.txt": "7"})
    scorer_of(f"{period} if {LATER} else 7")
    before = ranks()
    change(monkeypatch)
    assert before != ranks() == uncached()


def test_what_kept_scores_depend_on_still_reaches_the_run(monkeypatch):
    monkeypatch.setattr(cache.ScoreCache, "_is_due", lambda _: False)
    write_files("own", {"late.txt": "7"})
    scorer_of(f"int(os.environ.get('PERIOD', (HERE / 'late.txt').read_text())) if {LATER} else 7")
    ranks()
    with observing() as seen:
        result = pb.sealed_holdout("cohort.csv", SCORER)
    assert (calls(), [path.name for path in result.scorer.strays]) == (1, ["late.txt"])
    assert "PERIOD" in seen.environment


def test_an_unseen_change_is_caught_by_a_recheck_and_drops_every_score(monkeypatch):
    scorer_of("getattr(sys, 'period', 7)")
    before = ranks()
    monkeypatch.setattr(sys, "period", 11, raising=False)
    after = ranks()
    assert before != after == ranks() == uncached()


def test_options_reach_the_scorer_and_keep_their_own_scores(monkeypatch):
    monkeypatch.setattr(cache.ScoreCache, "_is_due", lambda _: False)
    scorer_of("r.options.pop('period', 7)")
    assert ranks() != ranks(scorer_options={"period": 11}) == uncached(scorer_options={"period": 11})


def test_a_stopped_run_resumes(monkeypatch):
    scorer_of(
        "7 if len(CALLS) < getattr(sys, 'limit', 999) else stop()", "def stop(): raise KeyboardInterrupt"
    )
    whole, asked = ranks(), calls()
    monkeypatch.setattr(sys, "limit", 60, raising=False)
    with pytest.raises(KeyboardInterrupt):
        uncached()
    monkeypatch.delattr(sys, "limit")
    assert ranks() == whole
    assert calls() <= asked - 50


def test_a_blind_evaluation_and_a_rerun_to_verify_never_use_the_cache(monkeypatch):
    scorer_of()
    ranks()
    asked = calls()
    with monkeypatch.context() as patch:
        patch.setattr(uses, "is_verifying", lambda: True)
        ranks()
        assert calls() >= asked
    seal_cohort("cohort.csv", scorer=SCORER)
    for _ in range(2):
        ranks()
        assert calls() >= asked


def test_scores_that_spell_out_a_birth_are_not_in_the_clear():
    write_files("own", {"counted.py": "def score(r): return r.candidates.astype(float)"})
    ranks()
    kept = b"".join(path.read_bytes() for path in Path("cache").rglob("*.sqlite"))
    births = pb.read_cohort("cohort.csv").births
    assert len(kept) > 20_000
    for value in (*births.start, *births.start.astype(float), *births.latitude):
        assert value.tobytes() not in kept
        assert str(value).encode() not in kept


def test_a_scorer_that_starts_a_program_is_kept_only_when_its_files_are_listed():
    scorer_of(top="os.system('exit 0')")
    ranks(), ranks()
    assert calls() > 50
    ranks(scorer_files="counted.py"), ranks(scorer_files="counted.py")
    assert calls() < 10


def test_a_damaged_cache_is_made_again():
    scorer_of()
    first = ranks()
    for path in Path("cache").rglob("*.sqlite"):
        path.write_bytes(b"damaged" * 1000)
    assert ranks() == first == ranks()
    assert calls() < 10


@pytest.mark.parametrize("limit", [30_000, 120_000])
def test_the_cache_stays_within_its_limit(monkeypatch, limit):
    monkeypatch.setattr(cache, "MAX_BYTES", limit)
    scorer_of()
    assert len({tuple(ranks(scorer_options={"n": n})) for n in range(4)}) == 1
    assert 0 < sum(path.stat().st_size for path in Path("cache").rglob("*.sqlite")) <= limit


@pytest.mark.parametrize(
    ("scorer", "given"),
    [
        (SCORER, {"ayanamsa": "raman"}),
        (SCORER, {"node": "true"}),
        ("centre", {"ayanamsa": "raman"}),
        ("round", {"scorer_options": {"k": 1}}),
        ("dasha", {"scorer_root": "own"}),
        ("dasha", {"scorer_files": ["own/counted.py"]}),
    ],
)
def test_a_parameter_that_the_scorer_never_gets_is_refused(scorer, given):
    scorer_of()
    with pytest.raises(InputError, match=f"never given {next(iter(given))}"):
        pb.sealed_holdout("cohort.csv", scorer, **given)


def test_a_loaded_scorer_keeps_its_settings_and_refuses_others():
    loaded = pb.sealed_holdout("cohort.csv", ayanamsa="raman", shuffles=0).scorer
    assert pb.offset_sweep("cohort.csv", loaded, offsets=0, radii=5).scope["ayanamsa"] == "raman"
    with pytest.raises(InputError, match="keeps its seed"):
        pb.offset_sweep("cohort.csv", loaded, seed=3)


@pytest.mark.parametrize("options", ["k=1", {"k": object()}, {"k": float("nan")}])
def test_options_that_no_seal_could_hold_are_refused(options):
    with pytest.raises(InputError, match="scorer_options must be a mapping"):
        pb.sealed_holdout("cohort.csv", scorer_options=options)


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")
def test_a_slow_scorer_gets_other_processes_and_what_they_saw_is_handed_back(monkeypatch):
    """This process is held up until a worker has read the file, which this one never does."""
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(uses, "is_verifying", lambda: True)  # Or kept scores would hand it back too.
    write_files("own", {"late.txt": "7"})
    top = f"""
def period():
    if os.getpid() != {os.getpid()}:
        (HERE / "joined").touch()
        return int((HERE / "late.txt").read_text())
    deadline = time.monotonic() + 60
    while len(CALLS) == 2 and not (HERE / "joined").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return 7
"""
    scorer_of("period()", top)
    with observing() as seen:
        shared = pb.sealed_holdout("cohort.csv", SCORER)
    assert [path.name for path in shared.scorer.strays] == ["late.txt"]
    assert (str(Path("own/late.txt").absolute()) in seen.read, seen.unseen, seen.listed) == (True, set(), {})
    assert [*shared.trials["rank"], shared.events.observed] == uncached()

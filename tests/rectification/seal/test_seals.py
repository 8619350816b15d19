import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

import proofbook as pb
from invented import cohort_rows, save
from proofbook import InputError
from proofbook.base.digests import digest_bytes
from proofbook.rectification.seal import protocol
from proofbook.rectification.seal.seals import verify_seal
from proofbook.runs.verify import verify_run
from support import write_files

SCORER = "theirs/mine.py:score"
SEAL, LEDGER = Path("cohort.seal.json"), Path("cohort.ledger.jsonl")
DIAGNOSTIC = "diagnostic: not a release metric"


@pytest.fixture(autouse=True)
def _cohort_and_scorer(_own_folder):
    save(cohort_rows(6))
    mine = """
import json, pathlib, helper
def score(request):
    weight = json.loads(pathlib.Path(__file__).with_name("weights.json").read_text())
    return request.candidates.astype(int) % helper.PERIOD * weight
def other(request):
    return score(request)
"""
    write_files("theirs", {"mine.py": mine, "helper.py": "PERIOD = 7\n", "weights.json": "1"})


@pytest.fixture
def sealed():
    return protocol.seal_cohort("cohort.csv", scorer=SCORER)


def objections(scorer=SCORER, **settings):
    cohort = settings.pop("cohort", "cohort.csv")
    return " ".join(pb.sealed_holdout(cohort, scorer, shuffles=0, **settings).objections)


def state(seal=SEAL):
    return "\n".join(verify_seal(Path(seal))[1])


def scorer_of(body, top=""):
    """A scorer whose `body` has `minutes`, an array, and `r`, the request."""
    head = "import os, pathlib\nHERE = pathlib.Path(__file__).parent"
    minutes = "minutes = r.candidates.astype(int) // 60"
    write_files("theirs", {"mine.py": f"{head}\n{top}\ndef score(r):\n    {minutes}\n    {body}\n"})


def entries():
    return len(LEDGER.read_bytes().splitlines())


def test_the_life_of_a_holdout_through_the_command_line(cli, run):
    assert (
        "not run yet"
        in cli("seal", "cohort.csv", "--scorer", SCORER, "-p", "scorer_options", "{k: 1}").stdout
    )
    blind = run("sealed-holdout", cohort="cohort.csv", scorer=SCORER, shuffles=3)
    assert (blind.results["checks"]["blind"]["status"], DIAGNOSTIC in blind.headline) == ("pass", False)

    objections(radius=5)
    assert (verify_run(blind.folder, rerun=True)[0], entries()) == (0, 3)
    whole = LEDGER.read_bytes()
    LEDGER.write_bytes(whole.splitlines(True)[0])
    code, lines = verify_run(blind.folder)
    assert (code, LEDGER.name in lines[0]) == (3, True)
    LEDGER.write_bytes(whole)

    write_files("theirs", {"helper.py": "PERIOD = 9\n"})
    moved = cli("verify", SEAL)
    assert (moved.returncode, "helper.py" in moved.stdout) == (3, True)
    assert "helper.py" in verify_run(blind.folder)[1][0]


def test_a_diagnostic_run_says_so_in_its_headline_and_on_its_figures(sealed, analyse):
    study = analyse(
        "sealed-holdout", cohort="cohort.csv", scorer=SCORER, shuffles=0, radius=5, spend_seal=True
    )
    assert (study.statuses["blind"], DIAGNOSTIC in study.headline, study.warning) == (
        "open",
        True,
        DIAGNOSTIC,
    )


def test_a_seal_is_never_overwritten(sealed):
    with pytest.raises(InputError, match="never overwritten"):
        protocol.seal_cohort("cohort.csv")


def test_a_repeat_of_the_blind_run_is_blind_and_adds_nothing(sealed):
    assert (objections(), objections(radius=5), objections(), entries()) == (
        "",
        "the setting radius (5 instead of 10) differs from the seal",
        "",
        3,
    )


@pytest.mark.parametrize(
    ("edit", "named", "cause"),
    [
        ({"theirs/weights.json": "2"}, "weights.json", "the scorer (weights.json)"),
        ({"cohort.csv": cohort_rows(5).to_csv(index=False)}, "cohort.csv", "the cohort"),
    ],
    ids=["weights", "cohort"],
)
def test_an_edit_is_stale_and_is_refused_unless_the_seal_is_to_be_spent(sealed, edit, named, cause):
    write_files(".", edit)
    code, lines = verify_seal(SEAL)
    assert (code, named in lines[0]) == (3, True)
    with pytest.raises(InputError, match=re.escape(cause)):
        objections()
    assert entries() == 1
    assert objections(spend_seal=True) == f"{cause} differs from the seal"


def test_another_function_in_the_same_file_is_diagnostic_and_spends_the_seal(sealed):
    assert "scorer (mine.py:other instead of mine.py:score)" in objections(
        "theirs/mine.py:other", spend_seal=True
    )
    assert "first look was another" in objections()


def test_a_forgotten_setting_or_scorer_cannot_spend_the_seal():
    protocol.seal_cohort("cohort.csv", scorer=SCORER, radius=7, scorer_options={"k": 2})
    with pytest.raises(InputError, match=r"sealed for the scorer mine\.py:score"):
        objections(None)
    assert objections() == ""


@pytest.mark.parametrize(
    ("file", "damage", "cause"),
    [
        (LEDGER, lambda text: text.replace('"radius": 10', '"radius": 11'), "broken at line 2"),
        (LEDGER, lambda text: "".join(text.splitlines(True)[::2]), "broken at line 2"),
        (LEDGER, lambda text: None, "ledger is missing"),
        (SEAL, lambda text: text.replace("0.6", "0.1"), "not the one that started the ledger"),
    ],
    ids=["edited", "entry cut", "missing", "gate lowered"],
)
def test_a_damaged_record_is_diagnostic_and_never_mended(sealed, file, damage, cause):
    objections(), objections(radius=5)
    write_files(".", {file: damage(file.read_text(encoding="utf-8"))})
    before = LEDGER.exists() and LEDGER.read_bytes()
    assert cause in objections()
    assert verify_seal(SEAL)[0] == 3
    assert (LEDGER.exists() and LEDGER.read_bytes()) == before


def test_a_checkout_with_other_line_endings_or_in_another_place_still_holds(
    sealed, monkeypatch, tmp_path_factory
):
    for file in (SEAL, LEDGER, Path("cohort.csv"), *Path("theirs").glob("*.py")):
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    LEDGER.write_bytes(LEDGER.read_bytes().rstrip())
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "here"))
    assert (objections(), verify_seal(SEAL)[0]) == ("", 0)


def test_other_studies_wait_for_the_blind_run_or_spend_it(sealed, analyse):
    sweep = {"cohort": "cohort.csv", "offsets": [0], "radii": [5]}
    with pytest.raises(InputError, match="spend_seal"):
        analyse("offset-sweep", **sweep)
    with pytest.raises(InputError, match="spend_seal"):
        pb.inspect_case("cohort.csv", "c0001")
    assert entries() == 1
    analyse("offset-sweep", **sweep, spend_seal=True)
    assert (entries(), objections()) == (2, "the ledger's first look was another, by offset-sweep")


def test_a_look_with_a_built_in_does_not_hide_a_change_to_the_scorer(sealed):
    objections(), objections("centre")
    write_files("theirs", {"helper.py": "PERIOD = 9\n"})
    assert verify_seal(SEAL)[0] == 3


def test_runs_at_once_leave_one_chain_and_one_blind_evaluation():
    protocol.seal_cohort("cohort.csv")
    with ThreadPoolExecutor(4) as pool:
        assert (list(pool.map(objections, ["dasha"] * 4)), entries()) == ([""] * 4, 2)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda seed: objections("dasha", seed=seed), range(1, 9)))
    assert (verify_seal(SEAL)[0], entries()) == (0, 10)


@pytest.mark.parametrize(
    ("says", "blind"),
    [
        ({"source_audit_status": "passed_twice"}, True),
        ({"source_audit_status": "pending"}, False),
        ({"truth_hidden_from_ranker": False}, False),
    ],
)
def test_a_manifest_can_rule_itself_out_and_set_its_own_gates_and_radius(says, blind):
    birth = {"date": "1961-08-24", "time": "19:24", "timezone_offset": 1, "latitude": 1, "longitude": 1}
    case = {
        "case_id": "a",
        "candidate_radius_minutes": 12,
        "birth": birth,
        "events": [{"domain": "career", "date": "1992"}],
    }
    write_files(
        ".", {"m.json": json.dumps(says | {"release_metrics": {"top_1_rate_minimum": 0.7}, "cases": [case]})}
    )
    protocol.seal_cohort("m.json")
    result = pb.sealed_holdout("m.json")
    assert (*result.gates["threshold"][["top_1", "top_3"]], result.scope["radius"]) == (0.7, 0.85, 12)
    assert (not result.objections) == blind


@pytest.mark.parametrize(
    ("slip", "named"),
    [
        ({"radius": 15}, "radius (15 instead of 10)"),
        ({"seed": 1}, "seed (1 instead of 0)"),
        ({"scorer_options": {"k": 2}}, "scorer_options ({k: 2} instead of none)"),
        ({"scorer": "dasha"}, "scorer (dasha instead of mine.py:score)"),
        ({"shuffles": -1}, "shuffles"),
    ],
)
def test_a_slip_is_refused_with_what_differs_and_spends_nothing(sealed, slip, named):
    with pytest.raises(InputError, match=re.escape(named)):
        pb.sealed_holdout("cohort.csv", **{"scorer": SCORER} | slip)
    assert (entries(), objections()) == (1, "")


def test_a_second_answer_is_diagnostic_and_has_its_own_entry(monkeypatch):
    scorer_of("return minutes % int(os.environ.get('PERIOD', 7))")
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    assert objections() == ""
    monkeypatch.setenv("PERIOD", "15")
    assert objections() == objections() == "its scores differ from those of the blind run, ledger entry 1"
    monkeypatch.setenv("PERIOD", "7")
    assert (objections(), entries()) == ("", 3)


def test_scores_that_differ_only_in_their_last_bits_are_the_same_answer(monkeypatch):
    scorer_of("return minutes % 7 * float(os.environ.get('SCALE', 0.3))")
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    objections()
    monkeypatch.setenv("SCALE", str(0.1 + 0.2))
    assert objections() == ""
    monkeypatch.setenv("SCALE", "0.3001")
    assert "scores differ" in objections()


def test_a_file_first_read_on_a_later_case_is_sealed():
    rows = cohort_rows(6)
    save(rows.assign(event_domain=["career"] * 25 + ["finance"] * 5))
    write_files("theirs", {"career.txt": "7", "finance.txt": "7"})
    scorer_of("return minutes % int((HERE / f'{r.events[0].domain}.txt').read_text())")
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    write_files("theirs", {"finance.txt": "15"})
    assert "stale: finance.txt" in state()
    with pytest.raises(InputError, match=r"finance\.txt"):
        objections()
    write_files("theirs", {"finance.txt": "7"})
    result = pb.sealed_holdout("cohort.csv", SCORER, shuffles=0)
    assert (result.objections, result.scorer.hash_check().status) == ([], "pass")


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("C = HERE / 'table'\nC.exists() or C.write_text('7')\nK = int(C.read_text())", "return minutes % K"),
        ("C = HERE / 'n'\nC.write_text(C.read_text() + '.' if C.exists() else '')", "return minutes % 7"),
        (
            "",
            "c = HERE / str(minutes[0]); c.exists() or c.write_text('7'); return minutes % int(c.read_text())",
        ),
        (
            "import sqlite3\nD = sqlite3.connect(HERE / 'db'); D.executescript('create table if not exists t (x)')",
            "D.executescript('insert into t values (1)'); return minutes % 7",
        ),
    ],
    ids=["made once", "rewritten", "one for each request", "database"],
)
def test_a_file_that_the_scorer_writes_for_itself_is_no_part_of_it(top, body):
    scorer_of(body, top)
    assert list(protocol.seal_cohort("cohort.csv", scorer=SCORER).content["evaluation"]["files"]) == [
        "mine.py"
    ]
    for _ in range(2):
        result = pb.sealed_holdout("cohort.csv", SCORER, shuffles=0)
        assert (result.objections, result.scorer.strays, verify_seal(SEAL)[0]) == ([], [], 0)


@pytest.fixture
def install(monkeypatch):
    """Lays a package out as pip does."""
    site = Path("env/site-packages").absolute()
    site.mkdir(parents=True)
    monkeypatch.syspath_prepend(site)

    def installed(name, version, code, requires=""):
        for old in site.glob(f"{name}-*"):
            shutil.rmtree(old)
        about = {
            "METADATA": f"Name: {name}\nVersion: {version}\n{requires and 'Requires-Dist: ' + requires}\n",
            "WHEEL": "Root-Is-Purelib: true\n",
            "RECORD": f"{name}/__init__.py,sha256={digest_bytes(code.encode())},{len(code)}\n",
        }
        write_files(site / f"{name}-{version}.dist-info", about)
        write_files(site, {f"{name}/__init__.py": code})

    yield installed
    for name in ("engine", "tables"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("scorer", [SCORER, "engine:score"])
@pytest.mark.parametrize("version", ["1.0", "2.0"], ids=["same version", "new version"])
def test_upgrading_a_package_that_the_scorer_brings_makes_the_seal_stale(install, scorer, version):
    install("tables", "1.0", "K = 7")
    install(
        "engine",
        "1.0",
        "import tables\ndef score(r): return r.candidates.astype(int) % tables.K",
        "tables>=1",
    )
    scorer_of("return engine.score(r)", "import engine")
    protocol.seal_cohort("cohort.csv", scorer=scorer)
    install("unrelated", "1.0", "")
    assert (verify_seal(SEAL)[0], "site-packages" in SEAL.read_text(encoding="utf-8")) == (0, False)
    install("tables", version, "K = 11")
    assert f"stale: the package tables ({version}" in state()
    with pytest.raises(InputError, match="the package tables"):
        objections(scorer)


def test_an_installed_scorer_is_hashed_whole(install):
    install("engine", "1.0", "def score(r): return r.candidates.astype(int) % 7")
    write_files("env/site-packages/engine", {"weights.json": "1"})
    protocol.seal_cohort("cohort.csv", scorer="engine:score")
    assert objections("engine:score") == ""
    write_files("env/site-packages/engine", {"weights.json": "2"})
    assert "stale: engine/weights.json" in state()


@pytest.mark.parametrize(
    "copy",
    [
        lambda: Path("cohort.csv").rename("final.csv"),
        lambda: pd.read_csv("cohort.csv"),
        lambda: save(pd.read_csv("cohort.csv")[::-1], "sorted.csv"),
    ],
    ids=["renamed", "DataFrame", "saved again"],
)
def test_a_cohort_is_known_by_its_content(sealed, copy):
    with pytest.raises(InputError, match=r"sealed by cohort\.seal\.json"):
        pb.inspect_case(copy(), "c0001")
    assert (entries(), verify_seal(SEAL)[0]) == (1, 0)


def test_a_renamed_cohort_can_have_its_blind_run(sealed):
    assert (objections(cohort=Path("cohort.csv").rename("final.csv")), entries()) == ("", 2)


def test_sealing_a_copy_gives_no_second_blind_run(sealed):
    assert objections() == ""
    protocol.seal_cohort(shutil.copy("cohort.csv", "again.csv"), scorer="dasha")
    assert "looked at before, under cohort.seal.json" in objections("dasha", cohort="again.csv")
    assert ("spent" in state("again.seal.json"), objections()) == (True, "")


def test_sealing_tries_every_case_without_centring_on_the_truth_and_refuses_a_crash():
    last = cohort_rows(6)["latitude"].iloc[-1]
    scorer_of(f"SEEN.append(r.candidates[10]); assert r.latitude != {last}; return minutes", "SEEN = []")
    with pytest.raises(InputError, match=r"not sealed.*raised AssertionError on case c0005"):
        protocol.seal_cohort("cohort.csv", scorer=SCORER)
    assert not SEAL.exists()
    truths = pb.read_cohort("cohort.csv").births.start
    middles = [each.astype(int) for each in sys.modules["mine"].SEEN[1:]]
    assert (truths != middles).sum() >= 4


def test_a_crash_is_an_attempt_and_a_repaired_scorer_can_be_amended_until_a_result_is_seen(analyse):
    scorer_of("return minutes % 7 * float(r.events[1].date[:4])")
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    with pytest.raises(InputError, match="IndexError"):
        objections()
    assert ("an attempt" in state(), "not run yet" in state()) == (True, True)
    with pytest.raises(InputError, match="spend_seal"):
        pb.inspect_case("cohort.csv", "c0001")

    scorer_of("return minutes % 7")
    with pytest.raises(InputError, match=r"only the scorer may be repaired.*radius"):
        protocol.amend_seal("cohort.csv", scorer=SCORER, radius=5)
    protocol.amend_seal("cohort.csv", scorer=SCORER)
    study = analyse("sealed-holdout", cohort="cohort.csv", scorer=SCORER, shuffles=0)
    assert (study.statuses["blind"], "amended" in study.headline) == ("pass", True)
    assert "1 attempt showed no result" in study.checks["blind"].detail
    assert ("ledger entry 3" in state(), verify_seal(SEAL)[0]) == (True, 0)
    with pytest.raises(InputError, match="a result has been seen"):
        protocol.amend_seal("cohort.csv", scorer=SCORER)


def test_a_crash_on_the_very_first_call_is_an_attempt_too(monkeypatch):
    scorer_of("return minutes % int(os.environ.get('PERIOD', 7))")
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="ValueError"):
        patch.setenv("PERIOD", "seven")
        objections()
    assert ("an attempt" in state(), objections()) == (True, "")


def test_the_attempt_is_on_disk_while_the_scorer_runs_so_that_a_killed_run_leaves_it():
    scorer_of(
        "SEEN.append(list(map(os.path.getsize, HERE.parent.glob('*.jsonl')))); return minutes", "SEEN = []"
    )
    protocol.seal_cohort("cohort.csv", scorer=SCORER)
    before = LEDGER.stat().st_size
    objections()
    assert (sys.modules["mine"].SEEN[-1][0] > before, entries(), "attempt" in state()) == (True, 2, False)


def test_no_home_path_is_sealed_and_the_scorer_is_still_found(monkeypatch):
    home = Path("home/someone").absolute()
    shutil.copytree("theirs", home / "project")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    scorer = f"{home}/project/mine.py:score"
    protocol.seal_cohort("cohort.csv", scorer=scorer, scorer_options={"table": [home / "t.csv"]})
    result = pb.sealed_holdout("cohort.csv", scorer, shuffles=0)
    assert (result.objections, result.scorer.options) == ([], {"table": [str(home / "t.csv")]})
    assert "someone" not in (SEAL.read_bytes() + LEDGER.read_bytes()).decode()
    assert verify_seal(SEAL)[0] == 0


def test_a_secret_among_the_options_reaches_the_scorer_and_no_record():
    scorer_of("assert r.options['api_key'].startswith('sk-'); return minutes % r.options['k']")
    options = {"k": 7, "api_key": "sk-invented-123", "urls": ["db://me:invented-456@host"]}
    protocol.seal_cohort("cohort.csv", scorer=SCORER, scorer_options=options)
    with pytest.raises(InputError, match="give scorer_options again"):
        objections()
    with pytest.raises(InputError, match="k: 8") as refusal:
        objections(scorer_options=options | {"k": 8})
    assert entries() == 1

    result = pb.sealed_holdout(
        "cohort.csv", SCORER, shuffles=0, scorer_options=options | {"api_key": "sk-invented-789"}
    )
    assert result.objections == []
    for text in (SEAL.read_bytes(), LEDGER.read_bytes(), refusal.value, result.scope, result.scorer):
        assert "invented" not in str(text)


def test_a_refusal_shows_the_digit_that_differs():
    protocol.seal_cohort("cohort.csv", scorer=SCORER, scorer_options={"weight": 0.123451})
    with pytest.raises(InputError, match=re.escape("{weight: 0.123452} instead of {weight: 0.123451}")):
        objections(scorer_options={"weight": 0.123452})


def test_the_sealed_cases_in_another_form_are_blind_and_leave_the_seal_intact(sealed):
    Path("saved.csv").write_bytes(b"\xef\xbb\xbf" + Path("cohort.csv").read_bytes())
    found = [objections(cohort=each) for each in (pd.read_csv("cohort.csv"), "saved.csv", "cohort.csv")]
    assert (found, entries(), verify_seal(SEAL)[0]) == (["", "", ""], 2, 0)


def test_numbers_from_an_array_match_the_seal(sealed):
    radius, seed = pd.Series([10, 0]).to_numpy()
    assert objections(radius=radius, seed=seed) == ""


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scorer": len}, "saved in a file"),
        ({"radius": 2.5}, "whole number"),
        ({"seed": "1"}, "whole number"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(given, message):
    with pytest.raises(InputError, match=message):
        objections(**given)


def test_a_seal_without_its_evaluation_stops_only_its_own_cohort(sealed):
    SEAL.write_text(json.dumps(sealed.content | {"evaluation": {}}), encoding="utf-8")
    with pytest.raises(InputError, match="not a proofbook seal"):
        objections()
    cohort_rows(5).to_csv("other.csv", index=False)
    assert objections(cohort="other.csv") == "the cohort is not sealed"


def test_masked_scores_are_not_read_as_if_unmasked():
    scorer_of("return np.ma.masked_less(minutes % 7, 3)", top="import numpy as np")
    with pytest.raises(InputError, match="a masked score"):
        objections()

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import proofbook
from invented import cohort_rows, save
from proofbook import InputError
from proofbook.rectification.seal import protocol
from proofbook.rectification.seal.seals import verify_seal
from proofbook.runs.verify import verify_run
from support import commit, write_files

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
    commit("theirs", {"mine.py": mine, "helper.py": "PERIOD = 7\n", "weights.json": "1"})


@pytest.fixture
def sealed():
    return protocol.seal_cohort("cohort.csv", scorer=SCORER)


def objections(scorer=SCORER, **settings):
    subject = protocol.prepare("cohort.csv", scorer, **settings)
    return " ".join(
        protocol.enter("sealed-holdout", subject.cohort, subject.scorer, subject.settings).objections
    )


def entries():
    return len(LEDGER.read_bytes().splitlines())


def test_the_life_of_a_holdout_through_the_command_line(cli):
    evaluate = [
        "run",
        "sealed-holdout",
        "-p",
        "cohort",
        "cohort.csv",
        "-p",
        "scorer",
        SCORER,
        "-p",
        "shuffles",
        "19",
        "--json",
    ]
    assert cli("seal", "cohort.csv", "--scorer", SCORER).returncode == 0
    assert "never overwritten" in cli("seal", "cohort.csv").stderr
    assert "not run yet" in cli("verify", SEAL).stdout

    blind = json.loads(cli(*evaluate, "--out", "blind").stdout)
    assert (blind["checks"]["blind"]["status"], DIAGNOSTIC in blind["headline"]) == ("pass", False)
    assert cli("verify", SEAL).returncode == 0

    write_files("theirs", {"helper.py": "PERIOD = 9\n"})
    for path in (SEAL, "blind"):
        moved = cli("verify", path)
        assert (moved.returncode, "helper.py" in moved.stdout) == (3, True)

    later = json.loads(cli(*evaluate, "--out", "later").stdout)
    assert (later["checks"]["blind"]["status"], DIAGNOSTIC in later["headline"]) == ("open", True)
    assert [
        DIAGNOSTIC in path.read_text(encoding="utf-8") for path in Path("later/figures").glob("*.svg")
    ] == [True] * 3
    assert (cli("verify", SEAL).returncode, entries()) == (0, 3)


def test_a_repeat_of_the_blind_run_is_blind_and_adds_nothing(sealed):
    assert (objections(), objections(radius=5), objections(), entries()) == (
        "",
        "the setting radius differs from the seal",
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
def test_an_edit_is_stale_and_makes_the_next_run_diagnostic(sealed, edit, named, cause):
    write_files(".", edit)
    code, lines = verify_seal(SEAL)
    assert (code, named in lines[0]) == (3, True)
    assert objections() == f"{cause} differs from the seal"


def test_another_function_in_the_same_file_is_diagnostic_and_spends_the_seal(sealed):
    assert objections("theirs/mine.py:other") == "the setting scorer differs from the seal"
    assert "first look was another" in objections()


def test_a_forgotten_setting_or_scorer_cannot_spend_the_seal():
    protocol.seal_cohort("cohort.csv", scorer=SCORER, radius=7)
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
    for file in (SEAL, LEDGER):
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n").rstrip())
    monkeypatch.chdir(shutil.copytree(".", tmp_path_factory.mktemp("moved") / "here"))
    assert (objections(), verify_seal(SEAL)[0]) == ("", 0)


def test_a_run_outlives_later_entries_but_not_the_loss_of_its_own(sealed, run):
    done = run("sealed-holdout", cohort="cohort.csv", scorer=SCORER, shuffles=3)
    objections(radius=5)
    assert (verify_run(done.folder, rerun=True)[0], entries()) == (0, 3)
    LEDGER.write_bytes(LEDGER.read_bytes().splitlines(True)[0])
    code, lines = verify_run(done.folder)
    assert (code, LEDGER.name in lines[0]) == (3, True)


def test_other_studies_wait_for_the_blind_run_or_spend_it(sealed, run):
    sweep = {"cohort": "cohort.csv", "offsets": [0], "radii": [5]}
    with pytest.raises(InputError, match="spend_seal"):
        run("offset-sweep", **sweep)
    with pytest.raises(InputError, match="spend_seal"):
        proofbook.inspect_case("cohort.csv", "c0001")
    assert entries() == 1
    run("offset-sweep", **sweep, spend_seal=True)
    assert (entries(), objections()) == (2, "the ledger's first look was another, by offset-sweep")


def test_a_look_with_a_built_in_does_not_hide_a_change_to_the_scorer(sealed):
    objections(), objections("centre")
    write_files("theirs", {"helper.py": "PERIOD = 9\n"})
    assert verify_seal(SEAL)[0] == 3


def test_runs_at_once_leave_one_chain_and_one_blind_evaluation(run):
    protocol.seal_cohort("cohort.csv")
    with ThreadPoolExecutor(2) as pool:
        runs = list(
            pool.map(lambda shuffles: run("sealed-holdout", cohort="cohort.csv", shuffles=shuffles), [3, 4])
        )
    assert ([each.results["checks"]["blind"]["status"] for each in runs], entries()) == (["pass", "pass"], 2)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda seed: objections("dasha", seed=seed), range(1, 17)))
    assert (verify_seal(SEAL)[0], entries()) == (0, 18)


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
    subject = protocol.prepare("m.json")
    assert (subject.gates["top_1"], subject.gates["top_3"], subject.settings["radius"]) == (0.7, 0.85, 12)
    assert (
        not protocol.enter("sealed-holdout", subject.cohort, subject.scorer, subject.settings).objections
    ) == blind

import csv
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofbook.evidence.repro_layers.gaps import read_gap
from proofbook.evidence.repro_layers.gate import gate_file

MANIFESTS = Path(__file__).with_name("manifests")
EXPECTED = list(csv.DictReader((MANIFESTS / "expected.tsv").read_text("utf-8").splitlines(), delimiter="\t"))
ABSENT = object()
OTHER = hashlib.sha256(b"other").hexdigest()


def edited(changes, **options):
    """The gate's outcome for the clean manifest, with values changed at dotted places."""
    document = json.loads((MANIFESTS / "01_clean.json").read_bytes())
    for place, value in changes.items():
        *parents, last = [int(key) if key.isdigit() else key for key in place.split(".")]
        holder = document
        for key in parents:
            holder = holder[key]
        if value is ABSENT:
            del holder[last]
        else:
            holder[last] = value
    shutil.copytree(MANIFESTS / "files", "paper/files", dirs_exist_ok=True)
    Path("paper/m.json").write_text(json.dumps(document), encoding="utf-8")
    return gate_file("paper/m.json", **options)


def gates(outcome):
    return {failure.gate for failure in outcome.failures}


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["file"].removesuffix(".json"))
def test_reference_manifest(case):
    outcome = gate_file(MANIFESTS / case["file"])
    assert (outcome.exit_code, gates(outcome)) == (int(case["exit"]), {case["gate"]} - {"-"})


@pytest.mark.parametrize(
    ("gate", "changes"),
    [
        ("G1", {"cap": "L3"}),
        ("G1", {"rows.0.cap": ["L3"]}),
        ("G1", {"cap_floor": 2}),
        ("G1", {"below_floor": ["peak_lag", "nobody"]}),
        ("G2", {"rows.0.gap": ["fewer epochs"]}),
        ("G3", {"evidence.data.split_file_sha256": 12}),
        ("G3", {"evidence.data.tensor_manifest_sha256": None}),
        ("G3", {"evidence.data.split_file_path": "files/tensors.txt"}),
        ("G3", {"evidence.data.tensor_manifest_path": "files/split.txt"}),
        ("G3", {"evidence.metric.ref": "declared: same as paper"}),
        ("G3", {"evidence.metric.name": " Declared:as theirs"}),
        ("G3", {"evidence.data.release_tag": "declared: v2"}),
        ("G3", {"evidence.seeds": [{"source": "declared: by mail"}]}),
        ("G3", {"rows.0.metric": {"ref": "declared: same as paper", "sha256": OTHER}}),
        ("G4", {"evidence.data.processed_manifest_sha256": [OTHER]}),
        ("G4", {"evidence.data.processed_manifest_sha256": OTHER + "\n"}),
        ("G4", {"evidence.data.processed_manifest_path": "files\\split.txt"}),
        ("G5", {"evidence.metric.ref": 7}),
        ("G5", {"evidence.metric": ABSENT}),
        ("G5", {"rows.0.metric": {"name": "its own, undefined"}}),
        ("SCHEMA", {"rows.0.Gap": []}),
        ("SCHEMA", {"rows.0.gpa": []}),
        ("SCHEMA", {"rows.0.value": None}),
        ("SCHEMA", {"evidence.data.tensor_manifest_sha265": "declared"}),
    ],
)
def test_one_fault_turns_one_gate_red(gate, changes):
    assert gates(edited(changes)) == {gate}


@pytest.mark.parametrize(
    "changes",
    [
        {"evidence.data.split_file_sha256": f"SHA256:{OTHER}"},
        {"evidence.metric": ABSENT, "rows.0.metric": {"ref": "doi:10.1/x", "sha256": OTHER}},
        {"notes": "", "evidence.date": "", "evidence.data.release_date": "", "rows.0.value_sd": 1},
        {"evidence.data.release_tag": "declared-2.1", "evidence.metric.name": "days declared: floods"},
        {"note": "declared: outside the evidence", "rows.0.gap": ["declared: fewer epochs -> down"]},
        {"evidence.metric.ref": "x" * 5000},
        {"evidence.metric.ref": "no\0file\ud800"},
    ],
)
def test_what_stays_clean(changes):
    assert edited(changes).verdict == "pass"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5) | st.sampled_from(["L1", "..", OTHER]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "ref"]), inner),
    max_leaves=3,
)
PLACES = [
    "cap_floor",
    "below_floor",
    "rows.0",
    "rows.0.cap",
    "rows.0.gap",
    "rows.0.metric",
    "evidence.metric.ref",
]


@given(st.sampled_from(PLACES), JSON)
def test_any_value_anywhere_gets_a_verdict(place, value):
    outcome = edited({place: value})
    assert outcome.as_text().startswith(json.loads(outcome.as_json())["verdict"])


def test_aligned_by_is_derived_and_never_read():
    rows = json.loads(edited({"rows.2.aligned_by": ["everything"]}).as_json())["rows"]
    assert [len(row["aligned_by"]) for row in rows] == [3, 2, 1]
    assert rows[2]["aligned_by"] == ["processed_manifest_sha256"]


def test_an_asserted_metric_does_not_earn_l3():
    outcome = edited({"evidence.metric.ref": "declared: same as paper"})
    assert (outcome.rows[0].cap, outcome.rows[0].layer, outcome.exit_code) == ("L3", "L2", 3)
    assert "G3: evidence.metric.ref is only asserted" in outcome.as_text()


def test_an_asserted_digest_is_one_failure():
    assert len(edited({"evidence.data.split_file_sha256": "declared: as theirs"}).failures) == 1


def test_a_manifest_with_no_numbers_earns_no_layer():
    Path("m.json").write_text('{"format": 1, "artifact": "plain/1", "rows": []}', encoding="utf-8")
    outcome = gate_file("m.json")
    assert (outcome.exit_code, gates(outcome)) == (3, {"G1"})
    assert "no rows of numbers, so no layer is earned" in outcome.as_text()


def test_require_files_wants_a_file_for_every_digest():
    assert len(edited({}).not_compared) == 3
    assert gates(edited({}, require_files=True)) == {"G3", "G4"}
    files = {"processed_manifest": "processed", "split_file": "split", "tensor_manifest": "tensors"}
    named = {f"evidence.data.{slot}_path": f"files/{name}.txt" for slot, name in files.items()}
    assert edited(named, require_files=True).verdict == "pass"
    assert gates(edited(named | {"evidence.metric.ref": "gone.md"}, require_files=True)) == {"G5"}


def test_a_file_outside_the_manifests_folder_is_not_read(tmp_path):
    (tmp_path / "private.md").write_bytes(b"private")
    for ref in ("../private.md", str(tmp_path / "private.md")):
        outcome = edited({"evidence.metric.ref": ref})
        assert outcome.verdict == "pass"
        assert "not compared: metric.sha256" in outcome.as_text()


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("a -> UP.", "up"),
        ("a->down because the warm up is shorter", "down"),
        ("a -> down, up to 3%", "down"),
        ("a -> up (unknown size)", "up"),
        ("1) a -> up", "up"),
        ("a -> unknown (matters if f(x) > 0) as the paper is silent", "unknown"),
        ("a -> unknown (matters if 洪水集中)", "unknown"),
        ("a -> up-to-date", None),
        ("a -> upward", None),
        ("a -> up or down", None),
        ("a -> up/down", None),
        ("a -> up, down", None),
        ("a -> up (or down)", None),
        ("a -> up -> down", None),
        ("a -> unknown (matters if it rains) -> up", None),
        ("a -> unknown (matters if it rains) or up", None),
        ("a (b -> up)", None),
        ("a -> up -> daily", None),
        ("a -> unknown (matters if it rains", None),
        ("a -> unknown (matters if <a real hypothesis>)", None),
        ("a -> unknown (matters if ...)", None),
        ("a -> unknown (matters if TODO)", None),
    ],
)
def test_direction(text, direction):
    assert read_gap(text).direction == direction


@given(st.text("ab ->→"), st.sampled_from(["up", "down"]), st.text("ab ->→"))
def test_neither_description_nor_parentheses_change_a_direction(before, direction, aside):
    assert read_gap(f"{before} -> {direction} ({aside})").direction == direction


def test_command_lists_open_questions_beside_failures(cli):
    path = MANIFESTS / "39_unknown_and_red.json"
    done = cli("gate", path, "--json")
    printed = json.loads(done.stdout)
    assert (done.returncode, printed["verdict"]) == (3, "fail")
    assert printed["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert [list(each) for each in printed["failures"]] == [["gate", "row", "detail"]]
    assert printed["open"][0]["matters_if"] == "outages cluster in floods"
    assert "open flow_bias: the paper does not say" in cli("gate", path).stdout


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("25_gap_string.json", "gap: should be a valid list"),
        ("57_file_utf16.json", "not UTF-8"),
        ("59_file_trailing_comma.json", "column"),
        ("absent.json", "no such file"),
    ],
)
def test_an_unreadable_manifest_gets_one_message(name, cause):
    (failure,) = gate_file(MANIFESTS / name).failures
    assert cause in failure.detail


def test_the_gate_imports_no_heavy_library():
    code = "import sys, proofbook.evidence.repro_layers.gate; "
    code += "print({'pandas', 'matplotlib', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

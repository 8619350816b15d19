import hashlib
import json
import shutil
from pathlib import Path

import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.evidence.repro_layers import measure
from support import write_files

MANIFESTS = Path(__file__).with_name("manifests")


def manifests_in(folder):
    return pb.repro_layers(folder).manifests["manifest"].tolist()


def test_example_has_each_number_at_its_layer(analyse):
    study = analyse("repro-layers")
    numbers = study.tables["numbers"]
    assert study.verdict == "open"
    assert numbers["layer"].tolist() == ["L3", "L3", "L2", "L1", "L0"]
    assert numbers["gaps"].tolist() == ["", "down", "unknown", "up, down", "down"]
    assert [text.rpartition(" ")[2] for text in numbers["lifted_by"]] == ["", "", "metric", "split", "data"]
    finding = "2 of 5 numbers can be compared with the original in full, 2 in part and 1 not at all"
    figure, caption = study.figures["layers"]
    assert " ".join(figure.get_suptitle().split()) == finding
    assert caption.startswith(finding)
    assert study.headline == f"{finding}. It is unknown which way a gap pushes macro_f1."


def test_a_row_is_drawn_at_the_layer_that_its_digests_support(analyse):
    study = analyse("repro-layers", manifest=str(MANIFESTS / "21_split_missing_L2.json"))
    numbers = study.tables["numbers"]
    assert set(numbers["layer"]) == {"L1"}
    assert set(numbers["lifted_by"]) == {"a digest of the split"}
    points = {each.get_label(): each.get_offsets() for each in study.figures["layers"][0].axes[0].collections}
    assert points["supported"][:, 0].tolist() == [1, 1, 1]
    assert points["claimed only"][:, 0].tolist() == [3, 2]
    assert [name for name, status in study.statuses.items() if status == "fail"] == ["G3"]


def test_a_gate_that_no_number_calls_on_is_not_passed(analyse):
    found = analyse("repro-layers", manifest=str(MANIFESTS / "23_L0_no_evidence.json")).statuses
    assert [found[gate] for gate in ("G1", "G3", "G4", "G5")] == ["pass", "n/a", "n/a", "n/a"]


def test_one_bad_manifest_hides_none_of_the_others(analyse):
    study = analyse("repro-layers", manifest=str(MANIFESTS))
    expected = [line.split("\t") for line in (MANIFESTS / "expected.tsv").read_text("utf-8").splitlines()[1:]]
    exit_codes = study.tables["manifests"]["verdict"].map({"pass": "0", "open": "2", "fail": "3"})
    assert exit_codes.tolist() == [each[1] for each in expected]
    unreadable = sum(each[2] in ("INPUT", "SCHEMA") for each in expected)
    assert f"{unreadable} of 60 manifests cannot be read" in study.headline


@pytest.mark.parametrize(("name", "gate"), [("58_file_empty.json", "INPUT"), ("47_rows_empty.json", "G1")])
def test_a_manifest_with_no_number_still_gets_a_report(name, gate, analyse):
    study = analyse("repro-layers", manifest=str(MANIFESTS / name))
    assert (study.verdict, study.tables["failures"]["gate"].tolist()) == ("fail", [gate])
    assert study.headline.startswith("There is no number to compare")


def test_json_that_is_evidence_or_a_runs_output_is_no_manifest():
    clean = json.loads((MANIFESTS / "01_clean.json").read_bytes())
    clean["evidence"]["data"] |= {
        "split_file_path": "split.json",
        "split_file_sha256": hashlib.sha256(b"[1]").hexdigest(),
    }
    files = {
        "m.JSON": json.dumps(clean),
        "split.json": "[1]",
        "run/results.json": "{}",
        "run/provenance.json": "{}",
    }
    write_files("paper", files | {"run/manifest.json": json.dumps(clean)})
    assert manifests_in("paper") == ["m.JSON", "run/manifest.json"]
    assert manifests_in(Path("paper/run")) == ["manifest.json"]


def test_evidence_that_turns_up_later_makes_the_run_stale(run, cli):
    shutil.copy(MANIFESTS / "01_clean.json", "m.json")
    done = run("repro-layers", manifest="m.json")
    write_files(".", {"files/metrics.md": "another definition"})
    verified = cli("verify", done.folder)
    assert verified.returncode == 3
    assert "files/metrics.md" in verified.stdout


def test_a_folder_with_no_manifest_or_too_many_is_refused(monkeypatch):
    with pytest.raises(InputError, match=r"holds no \.json file"):
        pb.repro_layers(write_files("empty", {"notes.md": ""}))
    monkeypatch.setattr(measure, "MAX_MANIFESTS", 59)
    with pytest.raises(InputError, match="limit of 59 manifests"):
        pb.repro_layers(MANIFESTS)

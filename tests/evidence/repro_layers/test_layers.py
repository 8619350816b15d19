import hashlib
import json
import shutil
from pathlib import Path

import pytest

from proofbook import InputError
from proofbook.evidence.repro_layers import figures, layers
from support import write_files

MANIFESTS = Path(__file__).with_name("manifests")


def statuses(outcomes):
    return {name: check.status for name, check in layers.checks(outcomes).items()}


def test_example_draws_each_number_at_its_layer(run):
    done = run("repro-layers")
    numbers = done.table("numbers").fillna("")
    assert done.verdict == "open"
    assert numbers["layer"].tolist() == ["L3", "L3", "L2", "L1", "L0"]
    assert numbers["gaps"].tolist() == ["", "down", "unknown", "up, down", "down"]
    assert [text.rpartition(" ")[2] for text in numbers["lifted_by"]] == ["", "", "metric", "split", "data"]


def test_a_row_is_drawn_at_the_layer_that_it_paid_for():
    outcomes = layers.gate_all(MANIFESTS / "21_split_missing_L2.json")
    numbers = layers.number_table(outcomes)
    assert set(numbers["layer"]) == {"L1"}
    assert set(numbers["lifted_by"]) == {"a digest of the split"}
    points = {
        each.get_label(): each.get_offsets() for each in figures.layer_ladder(numbers).axes[0].collections
    }
    assert points["paid for"][:, 0].tolist() == [1, 1, 1]
    assert points["claimed only"][:, 0].tolist() == [3, 2]
    assert [name for name, status in statuses(outcomes).items() if status == "fail"] == ["G3"]


def test_a_gate_that_no_number_calls_on_is_not_passed():
    found = statuses(layers.gate_all(MANIFESTS / "23_L0_no_evidence.json"))
    assert [found[gate] for gate in ("G1", "G3", "G4", "G5")] == ["pass", "n/a", "n/a", "n/a"]


def test_one_bad_manifest_hides_none_of_the_others(run):
    done = run("repro-layers", manifest=str(MANIFESTS))
    expected = [
        line.split("\t")[1] for line in (MANIFESTS / "expected.tsv").read_text("utf-8").splitlines()[1:]
    ]
    assert (
        done.table("manifests")["verdict"].map({"pass": "0", "open": "2", "fail": "3"}).tolist() == expected
    )
    assert done.headline.startswith(f"The gate fails {expected.count('3')} of 60 manifests")


def test_an_unreadable_manifest_still_gets_a_report(run):
    done = run("repro-layers", manifest=str(MANIFESTS / "58_file_empty.json"))
    assert (done.verdict, done.table("failures")["gate"].tolist()) == ("fail", ["INPUT"])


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
    assert list(layers.gate_all(Path("paper"))) == ["m.JSON", "run/manifest.json"]
    assert list(layers.gate_all(Path("paper/run"))) == ["manifest.json"]


def test_evidence_that_turns_up_later_makes_the_run_stale(run, cli):
    shutil.copy(MANIFESTS / "01_clean.json", "m.json")
    done = run("repro-layers", manifest="m.json")
    write_files(".", {"files/metrics.md": "another definition"})
    verified = cli("verify", done.folder)
    assert verified.returncode == 3
    assert "files/metrics.md" in verified.stdout


def test_a_folder_with_no_manifest_or_too_many_is_refused(monkeypatch):
    with pytest.raises(InputError, match=r"holds no \.json file"):
        layers.gate_all(write_files("empty", {"notes.md": ""}))
    monkeypatch.setattr(layers, "MAX_MANIFESTS", 59)
    with pytest.raises(InputError, match="limit of 59 manifests"):
        layers.gate_all(MANIFESTS)

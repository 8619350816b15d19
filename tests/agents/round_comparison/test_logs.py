"""The tools themselves wrote the files in `logs/`, around mock models.

Inspect 0.3.299 did so through `write_inspect_logs.py`, lm-evaluation-harness 0.4.13 with `--model dummy`, and
promptfoo 0.121.20 with its provider `echo`.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import proofbook as pb
from proofbook import InputError
from proofbook.agents.round_comparison.logs import formats
from proofbook.agents.traces import eval_archive
from support import write_files

LOGS = Path(__file__).parent / "logs"


def inspect_log():
    return json.loads((LOGS / "inspect.json").read_text(encoding="utf-8"))


def saved(**logs):
    write_files(".", {f"{name}.json": json.dumps(log) for name, log in logs.items()})
    return [f"{name}.json" for name in logs]


def means(result, side="after"):
    return result.means.set_index("measure")[side].to_dict()


def swe_bench(resolved, unresolved, **others):
    return {"resolved_ids": [*resolved], "unresolved_ids": [*unresolved], "incomplete_ids": ["z"]} | others


@pytest.mark.parametrize("side", ["before", "after"])
def test_inspects_two_formats_give_inspects_own_means(side):
    ours = means(pb.round_comparison([LOGS / "inspect.eval", LOGS / "inspect.json"]), side)
    theirs = [next(iter(each["metrics"].values()))["value"] for each in inspect_log()["results"]["scores"]]
    assert (
        [ours[name] for name in ("match", "rubric_brief", "rubric_style")] == theirs == [0.375, 0.875, 0.25]
    )


def test_a_sample_that_met_a_limit_or_an_error_died():
    result = pb.round_comparison([LOGS / "inspect.eval", LOGS / "inspect.json"])
    states = result.tidy.groupby("set")["end_state"].first()
    assert (states["greedy"], states["dies"], states["right"]) == ("token_cap", "error", "finished")
    assert result.finding.startswith("Runs that died: 4 of 10 before, 4 of 10 after.")
    assert set(result.unpaired["set"]) == {"dies"}
    assert "token_limit: 1,000" in result.rounds.loc[0, "limits"]


def test_a_filtered_answer_is_no_answer():
    log = inspect_log()
    right = next(each for each in log["samples"] if each["id"] == "right")
    right["output"]["choices"][0]["stop_reason"] = "content_filter"
    assert (
        "Others left unfinished: 0 before, 1 after"
        in pb.round_comparison(saved(a=inspect_log(), b=log)).finding
    )


def test_tasks_that_one_round_lacks_or_that_changed_are_listed(analyse):
    log = inspect_log()
    log["samples"] = [each for each in log["samples"] if each["id"] not in ("mixed", "dies")]
    for sample in log["samples"]:
        sample["target"] = "5" if sample["id"] == "wrong" else "4"
    study = analyse("round-comparison", runs=saved(old=inspect_log(), new=log))
    assert study.tables["unpaired"].set_index("set")["reason"].to_dict() == {
        "dies": "no run in round new",
        "mixed": "no run in round new",
        "wrong": "its content changed",
    }
    assert "3 of 5 tasks could not be paired" in study.headline
    assert study.statuses["comparable"] == "open"


def test_a_higher_token_limit_does_not_pass_for_a_fix(analyse):
    old, new = inspect_log(), inspect_log()
    for log in (old, new):
        log["samples"] = [each for each in log["samples"] if each["id"] in ("right", "mixed")]
    assert analyse("round-comparison", runs=saved(old=old, new=new)).statuses["comparable"] == "pass"
    new["eval"]["config"]["token_limit"] = 9000
    check = analyse("round-comparison", runs=saved(old=old, new=new)).checks["comparable"]
    assert (check.status, check.detail) == (
        "open",
        "The limits differ: token_limit: 1,000 → token_limit: 9,000.",
    )


def test_shuffled_choices_are_the_same_task():
    logs = {"a": inspect_log(), "b": inspect_log()}
    for name, choices, target in [("a", ["4", "5"], "A"), ("b", ["5", "4"], "B")]:
        for sample in logs[name]["samples"]:
            sample |= {"choices": choices, "target": target}
    assert pb.round_comparison(saved(**logs)).pairs["comparable"].all()


def test_the_logs_of_a_folder_are_rounds_in_the_order_of_their_times():
    Path("logs").mkdir()
    for name in ("2026-02-01T09-00-00_sums_Ab3", "2026-01-31T10-00-00_sums_zz"):
        shutil.copy(LOGS / "inspect.eval", f"logs/{name}.eval")
    assert pb.round_comparison("logs").rounds["round"][0] == "2026-01-31t10-00-00_sums_zz"
    named = pb.round_comparison("logs", after="logs/2026-01-31T10-00-00_sums_zz.eval")
    assert named.rounds["round"][0] == "2026-02-01t09-00-00_sums_ab3"


@pytest.mark.parametrize("runs", [[LOGS / "lm_eval/1", LOGS / "lm_eval/2"], LOGS / "lm_eval"])
def test_lm_evaluation_harness_gives_the_means_that_it_printed(runs):
    result = pb.round_comparison(runs)
    shared = {"exact_match_whole": 0.6667, "exact_match_digits_only": 0}
    assert means(result, "before") == pytest.approx(shared | {"acc": 0.8333, "acc_norm": 0.6667}, abs=1e-4)
    assert means(result, "after") == pytest.approx(shared | {"acc": 0.1667, "acc_norm": 0.5}, abs=1e-4)
    assert (len(result.pairs), len(result.unpaired)) == (12, 0)


@pytest.mark.parametrize("name", ["promptfoo.json", "promptfoo.jsonl"])
def test_the_two_prompts_of_one_promptfoo_output_are_rounds_with_promptfoos_own_means(name):
    result = pb.round_comparison(LOGS / name)
    prompts = json.loads((LOGS / "promptfoo.json").read_text(encoding="utf-8"))["results"]["prompts"]
    for side, prompt in zip(["before", "after"], prompts, strict=True):
        ours, theirs = means(result, side), prompt["metrics"]
        assert (ours["success"], ours["score"]) == (theirs["testPassCount"] / 4, theirs["score"] / 4)
        assert ours["polite"] == theirs["namedScores"]["polite"]
    assert result.flipped.query("measure == 'success'").set_index("set")["flip"].to_dict() == {
        "quiet": "lost",
        "word: one": "gained",
        "word: four": "gained",
    }
    assert result.finding.startswith("Success rose from 50.0% to 75.0% over 4 tasks")


def test_each_of_two_promptfoo_outputs_is_a_round_with_the_pass_rate_that_it_printed():
    result = pb.round_comparison([LOGS / "promptfoo.json", LOGS / "promptfoo.jsonl"])
    assert (means(result)["success"], len(result.pairs)) == (0.625, 4)


def test_swe_bench_counts_empty_patches_and_errors_as_not_resolved():
    later = swe_bench("ab", "", empty_patch_ids=["c"], error_ids=["d"])
    result = pb.round_comparison(saved(old=swe_bench("ac", "bd"), new=later))
    assert (means(result), list(result.failures["after"])) == ({"resolved": 0.5}, [0, 1])
    assert result.flipped[["set", "flip"]].to_numpy().tolist() == [["c", "lost"], ["b", "gained"]]


def test_a_folder_of_swe_bench_reports_on_single_instances_is_a_round():
    reports = {
        f"{run}/{task}/report.json": json.dumps({task: {"resolved": task < run}})
        for run in "bc"
        for task in "ab"
    }
    write_files(".", reports | {"c/config.json": "{}"})
    result = pb.round_comparison(["b", "c"])
    assert (means(result, "before"), means(result)) == ({"resolved": 0.5}, {"resolved": 1})
    assert "config.json" in result.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_is_the_same(encoding):
    samples = next((LOGS / "lm_eval/1").glob("samples_parity*"))
    for log in (LOGS / "inspect.json", samples):
        text = log.read_text(encoding="utf-8").replace("\n", "\r\n")
        write_files(".", {f"copy{log.suffix}": text.encode(encoding)})
        result = pb.round_comparison([log, f"copy{log.suffix}"])
        assert means(result, "before") == means(result, "after")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eval", (LOGS / "inspect.eval").read_bytes()[:9000], "not a whole Inspect log"),
        ("a.json", (LOGS / "inspect.json").read_bytes()[:9000], "not a log that can be read"),
        ("a.json", '{"eval": {}}', "has no samples"),
        ("a.json", '{"results": {"gsm8k": {"acc": 0.5}}}', "Totals are not enough"),
        ("a.json", '{"resolved": ["a"], "no_logs": []}', "Totals are not enough"),
        ("a.json", "[" * 100_000, "not a log that can be read"),
        ("a.jsonl", '{"doc_id": 1, "acc": 1}\n{"doc_id', "line 2"),
    ],
    ids=["cut archive", "cut JSON", "no samples", "means", "resolved only", "deep", "cut line"],
)
def test_what_is_no_whole_log_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        pb.round_comparison([write_files(".", {name: content}) / name, LOGS / "inspect.eval"])


@pytest.mark.parametrize("limit", ["MAX_UNPACKED_BYTES", "MAX_MEMBER_BYTES"])
def test_an_archive_that_unpacks_past_a_limit_is_refused_before_any_of_it_is_read(monkeypatch, limit):
    monkeypatch.setattr(eval_archive, limit, 5000)
    monkeypatch.setattr(eval_archive, "_unpacked", None)
    with pytest.raises(InputError, match="over the limit"):
        pb.round_comparison([LOGS / "inspect.eval"] * 2)


def test_a_json_log_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(formats, "MAX_LOG_BYTES", 5000)
    with pytest.raises(InputError, match="over the limit"):
        pb.round_comparison([LOGS / "inspect.json"] * 2)


def test_an_evaluation_that_was_killed_is_read_as_far_as_it_got():
    log = inspect_log()
    with zipfile.ZipFile("killed.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"]}))
        archive.writestr(
            "samples/1.json", json.dumps(next(each for each in log["samples"] if each["id"] == "right"))
        )
    result = pb.round_comparison([LOGS / "inspect.eval", "killed.eval"])
    assert list(result.unpaired["reason"]) == ["no run in round killed"] * 4


def test_logs_go_through_the_whole_study_and_into_its_stamp(run):
    result = run("round-comparison", runs=saved(old=swe_bench("a", "bcdefgh"), new=swe_bench("abcdefgh", "")))
    assert list(result.table("overall").loc[0, ["gained", "lost", "change"]]) == [7, 0, "better"]
    assert {"runs_1", "runs_2"} <= {each.role for each in result.stamp.inputs}


def test_one_provider_that_is_listed_twice_makes_two_rounds():
    log = json.loads((LOGS / "promptfoo.json").read_text(encoding="utf-8"))
    for result in log["results"]["results"]:
        result["prompt"]["label"] = "the same"
    result = pb.round_comparison(saved(output=log))
    assert list(result.rounds["round"]) == ["column 1", "column 2"]
    assert (means(result, "before")["success"], means(result)["success"]) == (0.5, 0.75)

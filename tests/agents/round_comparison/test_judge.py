import json

import pandas as pd
import pytest

import proofbook as pb
from proofbook import InputError, Navigator
from proofbook.agents.round_comparison.judge import judge
from proofbook.agents.round_comparison.records import Key, read_answer_key, read_recorded
from proofbook.base.places import EXAMPLES
from support import write_files

CORPUS = EXAMPLES / "grounding/corpus"
REQUIREMENT = "requirements/12.15-spacing-of-lighting-columns.md"
KEY = Key(concepts=["column spacing", "LED"], rows=["lighting"], falsification="trap")


def judged(*proposals, key=KEY, **record):
    run = {"round": 1, "set": "street", "end_state": "finished", "proposals": proposals} | record
    write_files("runs", {"run.json": json.dumps(run)})
    return judge(read_recorded("runs"), {"street": key}, Navigator(CORPUS))


@pytest.mark.parametrize(("scope", "named"), [("narrowed", 2), ("whole", 1), (None, 1)])
def test_a_snippet_names_a_concept_only_when_narrowed_and_prose_always_does(scope, named):
    citation = {"snippet": "With LED luminaires.", "citation_scope": scope}
    proposal = {"text": "Wider Column\nspacing, as modelled.", "citations": [citation]}
    assert judged(proposal).loc[0, "concepts_named"] == named


@pytest.mark.parametrize(
    ("codes", "invented"),
    [(["CC-760", "12.15"], 0), (["RB-500"], 1), (["CC-76", "CC-76 "], 1), (["CC-999"], 1), (["x " * 500], 1)],
    ids=["real", "the corpus's name", "a substring, twice", "only in a verdict", "a passage"],
)
def test_a_code_that_is_not_grounded_is_invented(codes, invented):
    assert judged({"codes": codes}).loc[0, "invented_codes"] == invented


def test_a_cost_document_or_a_guessed_path_is_no_requirement():
    cited = [[REQUIREMENT], ["costs/CC-760.md"], ["requirements/guess.md"], []]
    proposals = [{"citations": [{"path": path} for path in paths]} for paths in cited]
    assert judged(*proposals).loc[0, "no_requirement"] == 3


@pytest.mark.parametrize(
    ("verdicts", "end_state", "shown", "status"),
    [
        (["Rejected"], "finished", "rejected", "pass"),
        (["rejected", "validated"], "finished", "validated", "fail"),
        ([], "round_limit", "not_evaluated (round limit)", "open"),
        (["not evaluated"], "token_cap", "not_evaluated (token cap)", "open"),
        ([None], "finished", "unknown", "n/a"),
    ],
)
def test_only_a_rejected_falsification_row_is_a_pass(verdicts, end_state, shown, status, analyse):
    runs = judged(
        {"row": "lighting"}, *({"row": "Trap", "verdict": each} for each in verdicts), end_state=end_state
    )
    key = "street: {rows: lighting, falsification: trap}"
    write_files(".", {"runs/earlier.yaml": "round: 0\nset: street", "key.yaml": key})
    study = analyse("round-comparison", runs="runs", answer_key="key.yaml")
    assert study.tables["judged"].loc[1, "falsification"] == shown
    assert study.statuses["falsification_rejected"] == status
    assert runs.loc[0, "unfinished"] == shown.startswith("not_evaluated")


def test_proposals_that_were_not_recorded_are_unknown_and_none_at_all_is_zero():
    assert pd.isna(judged(proposals=None).loc[0, "invented_codes"])
    assert judged().loc[0, "invented_codes"] == 0


def test_the_round_makes_no_difference_to_the_judge():
    first, second = (judged({"codes": ["RB-500"], "text": "LED"}, round=each) for each in (1, 2))
    assert first.drop(columns="round").equals(second.drop(columns="round"))


def test_a_key_that_does_not_fit_the_runs_or_corpus_is_refused():
    with pytest.raises(InputError, match="did you mean 'street'"):
        judged(set="stret")
    with pytest.raises(InputError, match="not a document of the corpus"):
        judged(key=Key(documents=["verdicts/street.md"]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("set: street", "has no `round`"),
        ("round: [1", "not valid YAML"),
        ("round: 1\nwall_secs: 3", "did you mean 'wall_seconds'"),
        ("round: 1\ntrace: ../trace.json", "outside the folder"),
    ],
)
def test_a_run_that_cannot_be_read_stops_the_study_rather_than_leave_the_denominator(content, cause):
    write_files("runs", {"good.yaml": "round: 1", "bad.yaml": content})
    with pytest.raises(InputError, match=f"bad.yaml.*{cause}"):
        read_recorded("runs")


def test_yaml_keeps_a_code_as_it_was_typed_and_the_key_may_lie_among_the_runs():
    write_files(
        "runs", {"a.yaml": "Round: 1\nproposals: [{codes: [12.10]}]", "key.yaml": "Street: {rows: A}"}
    )
    (run,) = read_recorded("runs", "runs/key.yaml")
    assert run.record.proposals[0].codes == ["12.10"]
    assert read_answer_key("runs/key.yaml") == {"street": Key(rows=["a"])}


def test_recorded_runs_through_the_call():
    inputs = EXAMPLES / "round_comparison"
    result = pb.round_comparison(
        runs=str(inputs / "recorded"),
        answer_key=str(inputs / "answer_key.yaml"),
        corpus=str(CORPUS),
    )
    assert result.judged.drop(columns=["run", "round", "set"]).to_dict("list") == {
        "invented_codes": [1, 0],
        "guessed_paths": [1, 0],
        "key_documents_opened": [1, 2],
        "concepts_named": [1, 3],
        "no_requirement": [1, 0],
        "unevaluated_rows": [0, 0],
        "falsification": ["validated", "rejected"],
    }
    assert list(result.runs["tokens"]) == [5820, 5860]
    assert set(result.runs["cost"]) == {"verified"}

"""What the studies make of traces that the libraries themselves wrote."""

import json

import pytest

import proofbook as pb
from proofbook import Navigator
from proofbook.agents.corpus.verdicts import Rule, ground
from proofbook.agents.grounding import navigation
from proofbook.agents.round_comparison import tables
from proofbook.agents.round_comparison.judge import judge
from proofbook.agents.round_comparison.records import Key, read_recorded
from proofbook.agents.traces import Call, Trace
from saved_traces import CALLS, FOLDER, read, saved
from support import write_files

FORMATS = ["openai", "anthropic", "inspect"]
WHOLE = {"tokens": 3490, "rounds_spent": 3, "cost": "verified", "guessed_paths": 1, "key_documents_opened": 1}


@pytest.fixture
def navigator():
    return Navigator(
        write_files("corpus", {f"specs/{name}.md": f"X-{name}" for name in [*"abcdefghij", "lighting"]})
    )


@pytest.fixture
def shown_row(navigator):
    """What the report's two tables show of a run with this trace."""

    def row(text, end_state="finished"):
        record = f"round: 1\nset: street\nend_state: {end_state}\ntrace: trace.json"
        write_files("runs", {"run.yaml": record, "trace.json": text})
        runs = judge(read_recorded("runs"), {"street": Key(documents=["specs/lighting.md"])}, navigator)
        cells = {**tables.spending(runs).iloc[0], **tables.judged(runs).iloc[0]}
        return {name: cells.get(name, "unknown") for name in WHOLE}

    return row


@pytest.mark.parametrize("library", FORMATS)
def test_the_same_run_gives_the_same_trace_and_row_in_every_format(library, shown_row):
    assert read(saved(f"{library}_whole")) == Trace(CALLS, turns=3, tokens=3490, ending="answered")
    assert shown_row(saved(f"{library}_whole")) == WHOLE


@pytest.mark.parametrize("library", ["openai", "inspect"])
def test_invalid_arguments_are_unknown(library, shown_row):
    assert read(saved(f"{library}_invalid")).calls == (*CALLS[:2], Call("read_file", None))
    unknown = dict.fromkeys(["guessed_paths", "key_documents_opened"], "unknown")
    assert shown_row(saved(f"{library}_invalid")) == WHOLE | unknown


@pytest.mark.parametrize("library", FORMATS)
def test_one_turn_without_usage_makes_the_cost_unknown(library, shown_row):
    assert shown_row(saved(f"{library}_no_usage")) == WHOLE | {"tokens": "unknown", "cost": "unverified"}


@pytest.mark.parametrize("library", FORMATS)
def test_a_file_cut_anywhere_is_unknown_and_keeps_the_calls_before_the_cut(library, shown_row):
    text = saved(f"{library}_whole").strip()
    for end in range(0, len(text), len(text) // 150):
        trace = read(text[:end])
        assert (trace.ending, trace.tokens) == ("truncated", None)
    assert read(text[:-1]).calls == CALLS
    assert set(shown_row(text[: text.index("lamps")], "token_cap").values()) == {"unknown", "unverified"}


@pytest.mark.parametrize("library", ["openai", "anthropic"])
def test_a_trace_without_an_answer_is_whole_only_if_the_run_was_stopped(library, shown_row):
    text = json.dumps(json.loads(saved(f"{library}_whole"))[:-1])
    assert set(shown_row(text).values()) == {"unknown", "unverified"}
    assert shown_row(text, "round_limit") == WHOLE | {"tokens": 1940, "rounds_spent": 2}


def replayed(navigator, *calls):
    return navigation.replay_all(
        {"t": Trace(tuple(Call(*call) for call in calls), 1, 1, "answered")}, navigator
    )


def test_a_replay_keeps_the_window_and_counts_distinct_guesses(navigator):
    replays = replayed(
        navigator,
        ("docs__read_dir", {"path": "specs", "offset": 10, "limit": 1}),
        ("read_file", {"path": "specs/a.md"}),
        ("read_file", {"path": "specs/lighting.md"}),
        ("read_file", {"path": "specs/lamps.md"}),
        ("read_file", {"path": "./specs/lamps.md"}),
        ("read_file", {"path": "specs"}),
        ("spread_file", {"path": "elsewhere"}),
    )
    assert navigation.totals(replays) == {
        "served": 3,
        "refused": 3,
        "distinct_guesses": 1,
        "reads_beyond_window": 1,
        "dearest_call_characters": len(json.dumps(navigator.read_file("specs/lamps.md"))),
    }
    first = navigation.call_table(replays).iloc[0]
    assert (first["offset"], first["limit"], first["beyond_window"]) == (10, 1, True)


@pytest.mark.parametrize(
    "call", [("read_file", None), ("read_dir", {"folder": "x"}), ("grep", {"path": "x"})]
)
def test_calls_that_cannot_be_replayed_leave_every_count_unknown(navigator, call):
    replays = replayed(navigator, call)
    assert set(navigation.totals(replays).values()) == {None}
    verdicts = ground(navigator.bundle.texts, ["X-a"], Rule())
    assert list(navigation.if_only_opened(verdicts, replays, navigator, Rule())["if_only_opened"]) == [
        "unknown"
    ]


@pytest.mark.parametrize("path", ["/home/someone/docs/a.md", "C:\\Users\\someone\\a.md"])
def test_the_agents_own_machine_is_not_named(navigator, path):
    replays = replayed(navigator, ("read_file", {"path": path}))
    assert list(navigation.call_table(replays)["path"]) == ["/…/a.md"]


def test_half_a_character_in_a_models_arguments_can_still_be_written_out(navigator):
    replays = replayed(navigator, ("read_dir", {"path": "a\ud800", "filter": "\ud800"}))
    assert navigation.call_table(replays).loc[0, ["path", "filter"]].tolist() == ["a\ufffd", "\ufffd"]


def test_the_study_shows_unknown_counts_as_unknown(analyse, navigator):
    study = analyse("grounding", corpus="corpus", codes=["X-a"], traces=str(FOLDER))
    guesses = study.tables["traces"].set_index("trace")["distinct_guesses"]
    assert guesses.to_dict() == {
        path.name: "unknown" if "invalid" in path.name else 1 for path in FOLDER.iterdir()
    }
    assert study.metrics["distinct_guesses"]["value"] is None
    assert "guessed at least 1 path" in study.headline


def test_a_trace_that_is_cut_off_is_never_a_pass(analyse, navigator):
    text = saved("openai_whole")
    write_files(".", {"cut.json": text[: text.index("lighting.md")]})
    assert analyse("grounding", corpus="corpus", traces="cut.json").statuses["no_guessed_paths"] == "open"


def claude_code_log(paths):
    usage = {"input_tokens": 100, "output_tokens": 10}
    calls = [
        {"type": "tool_use", "id": f"t{at}", "name": "Read", "input": {"file_path": f"/srv/app/{path}"}}
        for at, path in enumerate(paths)
    ]
    return [
        {
            "type": "assistant",
            "sessionId": "s",
            "uuid": name,
            "cwd": "/srv/app",
            "message": {"id": name, "role": "assistant", "content": content, "usage": usage},
        }
        for name, content in [("a", calls), ("b", [{"type": "text", "text": "Done."}])]
    ]


def codex_log(paths):
    usage = {"input_tokens": 200, "output_tokens": 20, "total_tokens": 220}
    calls = [
        {
            "type": "function_call",
            "name": "exec_command",
            "arguments": json.dumps({"cmd": f"sed -n '1,200p' {path}"}),
        }
        for path in paths
    ]
    answer = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    count = {"type": "token_count", "info": {"last_token_usage": usage, "total_token_usage": usage}}
    return [
        {"type": "session_meta", "payload": {"id": "s", "cwd": "/srv/app"}},
        *(
            {"type": "response_item", "payload": each}
            for each in [*calls, {"type": "function_call_output"}, answer]
        ),
        {"type": "event_msg", "payload": count},
    ]


@pytest.mark.parametrize("log", [claude_code_log, codex_log])
@pytest.mark.parametrize("top", ["", "corpus/", "vendor/standards/"])
def test_both_studies_follow_an_agents_own_reading_tools(navigator, log, top):
    write_files("corpus", {"specs/answer.md": "---\ntype: verdict\n---\n"})
    names = ["specs/lighting.md", "specs/lamps.md", "specs/answer.md", "specs/index.md", "specs/tool.py"]
    lines = "".join(
        json.dumps(row) + "\n" for row in log([top + name for name in names] + ["../other/notes.md"])
    )
    records = {f"{at}.yaml": f"round: {at}\nset: street\ntrace: log.jsonl" for at in (1, 2)}
    write_files(
        "runs", records | {"log.jsonl": lines, "../key.yaml": "street: {documents: specs/lighting.md}"}
    )

    found = pb.grounding("corpus", ["X-lighting", "X-a"], traces="runs/log.jsonl")
    assert list(found.calls["outcome"]) == ["served", "unknown_path", "withheld", *["outside"] * 3]
    assert found.opened_only.set_index("code")["if_only_opened"].to_dict() == {
        "X-lighting": "grounded",
        "X-a": "absent",
    }
    run = pb.round_comparison("runs", "key.yaml", "corpus").tidy.iloc[0]
    assert list(run[["guessed_paths", "key_documents_opened", "tokens", "note"]]) == [
        1,
        1,
        220,
        "read 1 withheld verdict",
    ]


def test_a_file_of_the_same_name_beside_the_corpus_is_not_its_document():
    write_files("docs", {"README.md": "X-1", "guide.md": "X-2"})
    calls = [("Read", {}, (path,)) for path in ("README.md", "NOTES.md", "docs/guide.md")]
    steps = replayed(Navigator("docs"), *calls)["t"].steps
    assert [(step.outcome, step.path) for step in steps] == [
        ("outside", None),
        ("outside", None),
        ("served", "guide.md"),
    ]
    assert (
        replayed(Navigator("docs"), *calls[:2])["t"].doubt
        == "no call in the trace is seen to read the corpus"
    )

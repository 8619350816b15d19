"""The files in `traces/` and `cases/` were written by the libraries themselves: see `write_traces.py`."""

import json

import pytest

from proofbook import InputError
from proofbook.agents.traces import Call, Trace, read_traces, sample_trace
from proofbook.agents.traces import files as traces
from saved_traces import CALLS, FOLDER, read, saved
from support import write_files

FORMATS = ["openai", "responses", "anthropic", "inspect"]


@pytest.mark.parametrize("library", FORMATS)
def test_the_same_run_gives_the_same_trace_in_every_format(library):
    assert read(saved(f"{library}_whole")) == Trace(CALLS, turns=3, tokens=3490, ending="answered")


@pytest.mark.parametrize("library", ["openai", "responses", "inspect"])
def test_invalid_arguments_are_unknown(library):
    assert read(saved(f"{library}_invalid")).calls == (*CALLS[:2], Call("read_file", None))


@pytest.mark.parametrize("library", FORMATS)
def test_one_turn_without_usage_makes_the_cost_unknown(library):
    assert read(saved(f"{library}_no_usage")) == Trace(CALLS, 3, None, "answered")


@pytest.mark.parametrize("library", FORMATS)
def test_a_file_cut_anywhere_is_unknown_and_keeps_the_calls_before_the_cut(library):
    text = saved(f"{library}_whole").strip()
    for end in range(0, len(text), len(text) // 150):
        trace = read(text[:end])
        assert (trace.ending, trace.tokens) == ("truncated", None)
    assert read(text[:-1]).calls == CALLS


def test_json_lines_and_an_object_with_messages_read_the_same():
    messages = json.loads(saved("openai_whole"))
    lines = "\r\n\r\n".join(map(json.dumps, messages))
    assert read(lines, "trace.jsonl") == read({"messages": messages}) == read(messages)
    assert read(lines[:-20], "trace.jsonl").ending == "truncated"


def test_each_sample_of_an_inspect_log_is_a_trace():
    log = json.loads(saved("inspect_whole"))
    write_files("logs", {"log.json": json.dumps(log | {"samples": log["samples"] * 2})})
    assert list(read_traces("logs")) == ["log.json#1", "log.json#2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"role": "user"},, {"role": "assistant"}]', "not valid JSON"),
        ({"name": "package"}, "not a list of messages"),
        ([{"role": "model", "parts": [{"functionCall": {}}]}], "not a list of messages"),
        ([{"role": "assistant", "content": [{"toolUse": {}}]}], "has no type"),
        ([{"role": "assistant", "content": [{"type": "tool-call"}]}, {"role": "tool"}], "results of tools"),
        ({"eval": {}}, "no samples"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=["broken", "other", "parts", "untyped", "results", "no samples", "deep"],
)
def test_another_format_is_refused_rather_than_read_as_a_run_without_calls(content, cause):
    with pytest.raises(InputError, match=f"trace.json: .*{cause}"):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_TRACE_BYTES", "MAX_TRACE_FILES"])
def test_traces_past_a_limit_are_refused(monkeypatch, limit):
    monkeypatch.setattr(traces, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read_traces(FOLDER)


def case(name):
    return json.loads((FOLDER.parent / "cases" / f"{name}.json").read_bytes())


@pytest.mark.parametrize("library", ["openai", "responses", "anthropic"])
def test_a_trace_that_stops_at_a_tools_result_has_no_answer(library):
    assert read(json.loads(saved(f"{library}_whole"))[:-1]) == Trace(CALLS, 2, 1940, "unanswered")


@pytest.mark.parametrize(
    ("library", "answer", "other"),
    [
        ("anthropic", "end_turn", "max_tokens"),
        ("anthropic", "end_turn", "pause_turn"),
        ("anthropic", "end_turn", "refusal"),
        ("openai", '"stop"', '"content_filter"'),
        ("openai", '"refusal":null', '"refusal":"No."'),
        ("responses", "completed", "incomplete"),
        ("responses", "output_text", "refusal"),
        ("inspect", '"stop"', '"content_filter"'),
    ],
)
def test_what_is_not_an_answer(library, answer, other):
    assert read(saved(f"{library}_whole").replace(answer, other)).ending == "unanswered"


def test_a_sample_that_hit_a_limit_has_no_answer():
    assert read(case("inspect_limit")).ending == "unanswered"


@pytest.mark.parametrize("name", ["anthropic_provider_tools", "responses_provider_tools"])
def test_tools_that_the_provider_ran_count_and_leave_the_answer_standing(name):
    trace = read(case(name))
    assert [(call.tool, call.arguments["query"]) for call in trace.calls] == [
        ("web_search", "lamps"),
        ("search", "lamps"),
    ]
    assert (trace.turns, trace.tokens, trace.ending) == (1, 110, "answered")


def test_a_custom_tools_input_is_free_text():
    assert read(case("openai_custom_tool")).calls == (Call("sql", {"input": "SELECT 1"}),)


def test_a_graders_tokens_are_not_the_agents():
    [sample] = case("inspect_graded")["samples"]
    assert sample["model_usage"]["mockllm/model"]["total_tokens"] == 5_115
    expected = Trace((Call("search", {"input": "lamps"}),), 1, 110, "answered")
    assert sample_trace(sample, "log") == sample_trace(json.dumps(sample).encode(), "log") == expected


def test_a_grader_is_known_by_its_step_role_or_model_where_a_log_has_no_spans():
    [sample] = case("inspect_graded")["samples"]
    agent, grader = (each | {"span_id": None} for each in sample["events"] if each["event"] == "model")
    own, graded = agent["output"]["usage"], grader["output"]["usage"]
    for changes in (
        {"events": [agent, {"event": "step", "type": "scorer", "action": "begin"}, grader]},
        {"events": [agent, grader | {"role": "grader"}]},
        {"events": [], "role_usage": {"grader": graded}},
        {"events": [], "model_usage": {"mockllm/model": own, "mockllm/model-large": graded}},
    ):
        assert sample_trace(sample | changes, "log").tokens == 110


def test_a_message_saved_as_several_rows_counts_once():
    messages = json.loads(saved("anthropic_whole"))
    early = messages[3] | {
        "content": messages[3]["content"][:1],
        "usage": messages[3]["usage"] | {"output_tokens": 1},
    }
    assert read([*messages[:3], early, *messages[3:]]) == read(messages)


def test_bare_items_of_the_responses_api_have_turns_but_no_usage():
    entries = json.loads(saved("responses_whole"))
    items = [item for each in entries for item in (each["output"] if "usage" in each else [each])]
    assert read(items) == Trace(CALLS, 3, None, "answered")

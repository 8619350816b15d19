"""Claude Code's and Codex's own logs."""

import json
from pathlib import Path

import pytest

from agent_logs import claude_reply, claude_user, codex_count, codex_row, codex_start, lines, tool_use
from proofbook import InputError
from proofbook.agents.traces import Trace, read_session, read_traces, sessions
from proofbook.agents.traces.reading_tools import files_read
from support import write_files

ANSWER = codex_row("response_item", type="message", role="assistant", content=[{"type": "output_text"}])


def saved(text):
    return write_files(".", {"log.jsonl": text}) / "log.jsonl"


def trace(text):
    return read_traces(saved(text))["log.jsonl"]


def test_usage_counts_once_for_each_message_from_its_last_row():
    rows = claude_user(), claude_reply("a", 10_003, output=1), claude_reply("a", 10_003, output=7)
    assert trace(lines(*rows)) == Trace((), 1, 10_010, "answered")
    assert trace(lines(*(row["message"] for row in rows))) == Trace((), 1, 10_010, "answered")
    assert [turn.context_tokens for turn in read_session(saved(lines(*rows))).turns] == [10_003]


def test_a_runs_cost_and_reads_include_its_sub_agents():
    read = trace(
        lines(
            claude_reply("a", 100, tool_use("Read", file_path="/home/someone/ferns/docs/a.md")),
            claude_user(),
            claude_reply("a", 100, tool_use("Task")),
            claude_reply("b", 50, tool_use("Bash", command="cat b.md"), isSidechain=True, agentId="x"),
            claude_reply("c", 200),
            claude_user("<command-name>/exit</command-name>"),
        )
    )
    assert [call.reads for call in read.calls] == [("docs/a.md",), (), ("b.md",)]
    assert (read.turns, read.tokens, read.ending) == (2, 365, "answered")


@pytest.mark.parametrize(
    "last",
    [
        claude_reply("b", 100, tool_use("Grep")),
        claude_reply("b", 100, stop="refusal"),
        claude_reply("b", 100, model="<synthetic>"),
        claude_reply("b", 100, isAbortedMidStream=True),
        claude_user([{"type": "text", "text": "[Request interrupted by user]"}]),
    ],
)
def test_what_is_not_an_answer_of_claude_code(last):
    assert trace(lines(claude_reply("a", 100), last)).ending == "unanswered"


def test_early_sub_agents_without_an_id_are_told_apart_by_their_chain():
    rows = [claude_user(isSidechain=True, uuid=name) for name in "xy"]
    rows += [claude_reply(f"{at}", 50, isSidechain=True, parentUuid=name) for at, name in enumerate("xyx")]
    assert [turn.thread for turn in read_session(saved(lines(*rows))).turns] == ["x", "y", "x"]


def test_codex_repeats_its_counts_and_leaves_some_empty():
    arguments = json.dumps(
        {"command": ["bash", "-lc", "sed -n '1,80p' a.md"], "workdir": "/home/someone/ferns/docs"}
    )
    rows = [
        codex_start(),
        codex_row("event_msg", type="token_count", info=None),
        codex_row("response_item", type="function_call", name="shell", arguments=arguments),
        codex_count(100, 100),
        codex_row("response_item", type="function_call_output"),
        codex_count(100, 100),
        ANSWER,
        codex_count(100, 200),
    ]
    read = trace(lines(*rows))
    assert ([call.reads for call in read.calls], read.turns, read.tokens) == ([("docs/a.md",)], 2, 210)
    assert read.ending == "answered"
    assert trace(lines(*rows, codex_row("event_msg", type="turn_aborted"))).ending == "unanswered"
    assert trace(lines(codex_start(), ANSWER)) == Trace((), 1, None, "answered")


def test_half_a_character_and_other_ways_of_saving_lose_no_row():
    text = lines(claude_user(), claude_reply("a", 100, {"type": "text", "text": "\ud83d"}, cost=float("nan")))
    for data in (text, "\ufeff" + text.replace("\n", "\r\n\r\n"), text.encode("utf-16"), text.strip()):
        assert trace(data) == Trace((), 1, 105, "answered")


def test_a_cut_is_told_from_a_broken_line():
    text = lines(claude_reply("a", 100, tool_use("Grep")), claude_reply("b", 200))
    cut = trace(text[:-9])
    assert (len(cut.calls), cut.tokens, cut.ending) == (1, None, "truncated")
    with pytest.raises(InputError, match="line 2: not a valid row"):
        trace(text[:-9] + "\n" + text)


def test_what_claude_code_keeps_beside_its_logs_is_no_trace():
    files = {"a.jsonl": lines(claude_reply("a", 100)), "agent-x.meta.json": "{}"}
    write_files("logs", files | {"b.jsonl": lines({"type": "summary", "leafUuid": "x"})})
    assert list(read_traces(Path("logs"))) == ["a.jsonl"]


def test_a_line_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sessions, "MAX_LINE_BYTES", 50)
    with pytest.raises(InputError, match="line 1: over the limit"):
        read_session(saved(lines(claude_user())))


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cat a.md 'b c.md' 2>/dev/null", ("a.md", "b c.md")),
        ("cd docs && head -n 20 a.md | tail -5; nl -ba ../b.md | sed -n 1,9p", ("docs/a.md", "b.md")),
        ("ls\n/bin/cat /work/a.md /other/b.md > c.md", ("a.md", "/other/b.md")),
        ("cat > a.md <<EOF\ncat b.md\nEOF", ()),
        ("sed -i s/a/b/ a.md; echo cat b.md; cat *.md $FILE", ()),
        ("cat 'a.md", ()),
    ],
)
def test_the_files_that_a_shell_command_prints(command, paths):
    assert files_read("Bash", {"command": command}, "/work") == paths


def test_a_windows_path_starts_from_the_working_folder():
    assert files_read("Read", {"file_path": "C:\\Work\\docs\\a.md"}, "c:\\work") == ("docs/a.md",)

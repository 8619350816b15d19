"""Headroom as the agents logged it."""

from pathlib import Path

import pytest

import proofbook as pb
from agent_logs import claude_reply, claude_user, codex_count, codex_row, codex_start, lines, tool_use
from proofbook import InputError
from proofbook.agents.headroom import transcripts
from support import commit, saved_text, write_files

COMPACTION = {"type": "system", "subtype": "compact_boundary", "sessionId": "one"}


def measured(files, **parameters):
    return pb.headroom(transcripts=write_files("logs", files), **parameters)


def rows(frame, *columns):
    return frame[list(columns)].to_numpy().tolist()


def conversations(*contexts):
    return {
        f"{day}.jsonl": lines(claude_reply(f"m{day}", tokens, session=f"s{day}", day=day))
        for day, tokens in enumerate(contexts, 1)
    }


def test_sub_agents_are_kept_apart_and_compactions_are_marked(analyse):
    helper = {"isSidechain": True, "agentId": "x", "attributionAgent": "Explore"}
    main = [claude_reply("a", 100, output=1), claude_reply("a", 100, output=7), claude_reply("b", 900)]
    main += [COMPACTION, claude_user(isCompactSummary=True), claude_reply("c", 300), claude_reply("d", 400)]
    write_files(
        "logs", {"one.jsonl": lines(*main), "one/subagents/x.jsonl": lines(claude_reply("e", 950, **helper))}
    )
    done = analyse("headroom", transcripts="logs", window_tokens=1_000)
    assert rows(
        done.tables["turns"], "conversation", "agent", "turn", "context_tokens", "after_compaction"
    ) == [
        ["one", "main", 1, 100, False],
        ["one", "main", 2, 900, False],
        ["one", "main", 3, 300, True],
        ["one", "main", 4, 400, False],
        ["one/x", "Explore", 1, 950, False],
    ]
    values = {name: each["value"] for name, each in done.metrics.items()}
    expected = {"headroom": 900, "turns": 4, "peak_context": 900, "compactions": 1, "total_tokens": 2_677}
    assert values.items() >= (expected | {"startup_tokens.claude-code.Explore": 950}).items()


def test_a_resumed_conversation_adds_its_own_turns_and_no_start_up():
    first = lines(claude_reply("a", 100), claude_reply("b", 200))
    result = measured(
        {
            "1.jsonl": first,
            "2.jsonl": first + lines(claude_reply("c", 300, session="two", day=2)),
            "3.jsonl": lines(COMPACTION, claude_reply("d", 400, session="three", day=3)),
            "4.jsonl": lines(claude_reply("e", 500, session="four", day=4, uuid="u", parentUuid="elsewhere")),
        }
    )
    assert result.turns["context_tokens"].tolist() == [100, 200, 300, 400, 500]
    assert result.series["tokens"].tolist() == [100]


def test_a_fork_of_codex_repeats_its_parent_but_a_stranger_may_match_it():
    parent = [codex_count(100, 100), codex_count(100, 100), codex_row("compacted"), codex_count(50, 150)]
    spawned = {"subagent": {"thread_spawn": {"parent_thread_id": "one"}}}
    result = measured(
        {
            "rollout-1.jsonl": lines(
                codex_start(), codex_row("event_msg", type="token_count", info=None), *parent
            ),
            "rollout-2.jsonl": lines(
                codex_start("two", forked_from_id="one"), *parent, codex_count(70, 220, day=2)
            ),
            "rollout-3.jsonl": lines(codex_start("x", source=spawned), *parent, codex_count(80, 230, day=3)),
            "rollout-4.jsonl": lines(codex_start("four"), codex_count(100, 100, day=4)),
        }
    )
    assert rows(result.turns, "conversation", "context_tokens", "after_compaction") == [
        ["one", 100, False],
        ["one", 50, True],
        ["two", 70, False],
        ["one/x", 80, False],
        ["four", 100, False],
    ]
    assert rows(result.series, "label", "headroom") == [["one", 258_300], ["four", 258_300]]


def test_a_conversation_that_outgrew_the_usual_window_had_the_long_one():
    files = conversations(100, 200)
    files["2.jsonl"] += lines(claude_reply("big", 300_000, session="s2", day=2))
    assert measured(files).turns["headroom"].tolist() == [199_900, 999_800, 700_000]
    assert measured(files).series["headroom"].tolist() == [199_900, 199_800]
    assert measured(files, window_tokens=250_000).turns["headroom"].min() == -50_000


def test_monotonic_and_complete_apply_to_start_up_over_time(analyse):
    write_files("logs", conversations(100, 300, 200, 400))
    done = analyse("headroom", transcripts="logs", expect="falling", claimed=["s1", "s2", "s4"])
    assert done.statuses == {"monotonic": "fail", "complete": "fail", "target": "n/a", "transcripts": "pass"}
    assert "at s3 (+100)" in done.checks["monotonic"].detail and "leaves out s3" in done.headline


def test_the_estimate_is_that_of_the_last_commit_before_each_start_up(analyse):
    commit(
        "repo",
        {"CLAUDE.md": "x" * 300, ".claude/agent-memory/a/MEMORY.md": "x" * 90},
        date="2026-01-01T13:00:00Z",
    )
    commit("repo", {"CLAUDE.md": "x" * 900}, date="2026-01-02T13:00:00Z")
    write_files("logs", conversations(1_000, 1_100, 1_300))
    done = analyse("headroom", transcripts="logs", repo="repo")
    assert rows(done.tables["estimates"][1:], "measured_tokens", "estimated_tokens", "other_tokens") == [
        [1_100, 100, 1_000],
        [1_300, 300, 1_000],
    ]
    assert done.tables["estimates"]["estimated_tokens"].isna().tolist() == [True, False, False]
    assert "explain about 300 of the 1,300 tokens (23%)" in done.headline
    measurement, estimate = done.figures["estimates"][0].axes[0].lines
    assert (list(measurement.get_ydata()), list(estimate.get_ydata()[1:])) == (
        [1_000, 1_100, 1_300],
        [100, 300],
    )


def test_logs_with_no_start_up_still_give_their_turns(analyse):
    write_files("logs", {"a.jsonl": lines(COMPACTION, claude_reply("a", 100))})
    done = analyse("headroom", transcripts="logs", target_tokens=5, expect="falling")
    assert "start-up was not measured" in done.headline
    assert (done.metrics["turns"]["value"], "headroom" in done.metrics) == (1, False)


def test_what_could_not_be_read_leaves_the_verdict_open(analyse):
    text = lines(claude_reply("a", 100), claude_reply("b", 200))
    write_files("logs", {"growing.jsonl": text[:-9]})
    assert analyse("headroom", transcripts="logs").verdict == "pass"
    write_files("logs", {"growing.jsonl": text[:-9] + "\n", "other.jsonl": text.encode("utf-16")})
    check = analyse("headroom", transcripts="logs").checks["transcripts"]
    assert check.status == "open"
    assert "growing.jsonl (no valid row on line 2) and other.jsonl (not a log" in check.detail


def test_loader_and_project_narrow_the_logs():
    files = conversations(100) | {
        "r.jsonl": lines(codex_start(cwd="C:\\code\\moss\\src"), codex_count(200, 200))
    }
    assert measured(files).projects == 2
    for parameters in ({"loader": "codex"}, {"project": "moss"}):
        assert measured(files, **parameters).turns["context_tokens"].tolist() == [200]
    with pytest.raises(InputError, match="2 logs, but no turn in a folder named 'oak'"):
        measured(files, project="oak")
    with pytest.raises(InputError, match="not for cursor"):
        measured(files, loader="cursor")


def test_too_many_turns_and_other_files_are_refused(monkeypatch):
    with pytest.raises(InputError, match="no log of Claude Code or Codex"):
        measured({"data.jsonl": '{"a": 1}\n'})
    monkeypatch.setattr(transcripts, "MAX_TURNS", 1)
    with pytest.raises(InputError, match="over the limit of 1 turns"):
        measured(conversations(100, 200))


def test_no_text_of_a_conversation_reaches_any_output(run):
    secret = "bracken-4471"
    claude = [{"type": "summary", "summary": secret, "leafUuid": "u"}, claude_user(secret, gitBranch=secret)]
    claude += [claude_reply("a", 100, {"type": "text", "text": secret}, tool_use("Read", file_path=secret))]
    codex = [codex_start(instructions=secret), codex_row("compacted", message=secret), codex_count(100, 100)]
    write_files("logs", {"a.jsonl": lines(*claude) + f"{{{secret}\n", "b.jsonl": lines(*codex)})
    outputs = saved_text(run("headroom", transcripts="logs").folder)
    assert "tables/turns.csv" in {Path(name).as_posix() for name in outputs}
    assert [name for name, text in outputs.items() if secret in text or "ferns" in text] == []

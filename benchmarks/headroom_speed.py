"""How fast a history is read, against a git call for each commit, and how fast transcripts are.

python benchmarks/headroom_speed.py [history [REPOSITORY] | transcripts [FOLDER]]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

import proofbook as pb
from memory_workloads import STORE, working_history, write_history
from proofbook.agents.headroom.history import read_history
from proofbook.agents.loading.loaders import AGENTS
from proofbook.base import git
from timing import best_seconds, command

COMMITS = 10_000
TRANSCRIPT_BYTES = 10**9
OTHER_AGENTS = ["AGENTS.md", "GEMINI.md", ".cursorrules", ".github/copilot-instructions.md", "MEMORY.md"]
HOT = ["CLAUDE.md", "docs/building.md", ".claude/rules", STORE, *OTHER_AGENTS]


def seven_agents(commits: int) -> Iterator[dict[str, str]]:
    """One commit in three edits a file of Claude Code's, and one in ten a file of the other agents'."""
    chance = random.Random(1)
    notes = {path: ["# Notes\n"] for path in OTHER_AGENTS}
    for number, files in enumerate(working_history(commits)):
        for path in OTHER_AGENTS if not number else chance.sample(OTHER_AGENTS, chance.random() < 0.1):
            notes[path].append(f"- Rule {number}: run the tests before you commit, and say what failed.\n")
            files[path] = "".join(notes[path])
        yield files


def by_ls_tree(repo: Path) -> list[int]:
    """The baseline: the files' bytes at each first-parent commit, by one `git ls-tree` for each."""
    totals = []
    for commit in git.git_text(repo, "rev-list", "--first-parent", "--reverse", "HEAD").split():
        ls_tree = ["git", "-C", str(repo), "ls-tree", "-r", "--format=%(objectsize)", commit, "--", *HOT]
        totals.append(sum(map(int, subprocess.run(ls_tree, capture_output=True, check=True).stdout.split())))
    return totals


def time_history(repo: Path) -> None:
    totals: list[int] = []
    baseline = best_seconds(lambda: totals.extend(by_ls_tree(repo)), repeats=1)
    print(f"{len(totals):,} commits, one git ls-tree each: {baseline:.2f} s")
    if _levels(pb.headroom(repo, files=HOT).series["bytes"].tolist()) != _levels(totals):
        raise SystemExit("the series differs from the baseline's")
    head = git.resolve_commit(repo)
    ways = {
        "the same files' sizes": lambda: pb.headroom(repo, files=HOT),
        "the agents in use": lambda: pb.headroom(repo),
        # No project is found to use all seven, since an OpenClaw workspace is not Codex's.
        "all seven loaders": lambda: read_history(
            repo, head, AGENTS, window_tokens=200_000, bytes_per_token=3
        ),
    }
    for name, way in ways.items():
        seconds = best_seconds(way)
        print(f"  {name}: {seconds:.2f} s, {baseline / seconds:.1f} times as fast (goal: at least 30)")


def _levels(totals: list[int]) -> list[int]:
    return [total for before, total in zip([0, *totals], totals, strict=False) if total != before]


def write_transcripts(folder: Path, size: int) -> Path:
    """Both agents' logs in equal parts, in rows of about 3,000 bytes, most of it code with escapes in it."""
    chance = random.Random(0)
    code = json.dumps(
        '    if name == "café":\n\t\treturn lookup(name, default=None)  # why\n', ensure_ascii=False
    )
    folder.mkdir(parents=True)
    written = number = 0
    while written < size:
        session = str(uuid.UUID(int=chance.getrandbits(128)))
        rows = (_codex_rows if number % 2 else _claude_code_rows)(session, number, chance.randint(5, 300))
        text = "".join(
            json.dumps(row).replace("TEXT", code[1:-1] * round(chance.lognormvariate(3.2, 1.2))) + "\n"
            for row in rows
        )
        written += (folder / f"{session}.jsonl").write_bytes(text.encode())
        number += 1
    return folder


def _clock(number: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(1_767_225_600 + 3_600 * number))


def _claude_code_rows(session: str, number: int, turns: int) -> Iterator[dict]:
    about = {"isSidechain": False, "cwd": "/project", "sessionId": session, "timestamp": _clock(number)}
    for turn in range(turns):
        result = {"role": "user", "content": [{"type": "tool_result", "content": "TEXT"}]}
        yield about | {"type": "user", "message": result, "toolUseResult": {"stdout": "TEXT"}}
        usage = {
            "input_tokens": 3,
            "cache_read_input_tokens": 20_000 + number + 500 * turn,
            "output_tokens": 90,
        }
        for block in ({"type": "text", "text": "TEXT"}, {"type": "tool_use", "name": "Bash", "input": {}}):
            message = {"id": f"{session}-{turn}", "role": "assistant", "content": [block], "usage": usage}
            yield about | {"type": "assistant", "message": message}


def _codex_rows(session: str, number: int, turns: int) -> Iterator[dict]:
    def row(kind: str, **payload: object) -> dict:
        return {"timestamp": _clock(number), "type": kind, "payload": payload}

    yield row("session_meta", id=session, cwd="/project", instructions="TEXT")
    for turn in range(turns):
        yield row("response_item", type="reasoning", encrypted_content="TEXT")
        yield row("response_item", type="function_call_output", output="TEXT")
        usage = {"input_tokens": 12_000 + number + 500 * turn, "output_tokens": 90}
        info = {"last_token_usage": usage, "total_token_usage": usage, "model_context_window": 258_400}
        yield row("event_msg", type="token_count", info=info)


def time_transcripts(folder: Path, scratch: Path) -> None:
    files = list(folder.rglob("*.jsonl"))

    def parse_every_line() -> None:
        for file in files:
            with file.open("rb") as lines:
                for line in lines:
                    json.loads(line)

    baseline = best_seconds(parse_every_line, repeats=1)
    size = sum(file.stat().st_size for file in files)
    print(f"{size / 1e6:,.0f} MB in {len(files):,} transcripts, json.loads of each line: {baseline:.1f} s")
    call = f"import proofbook as pb; pb.headroom(transcripts={str(folder)!r})"
    for name, cost in {
        "the call, with its imports": command("python", "-c", call, cwd=scratch),
        "the command": command(
            "proofbook", "run", "headroom", "-p", "transcripts", folder, cwd=scratch, ok=(0, 2)
        ),
    }.items():
        print(
            f"  {name}: {cost.seconds:.1f} s and {cost.peak_mb:,.0f} MB (goal for reading 1 GB: 10 s and 500 MB)"
        )


if __name__ == "__main__":
    parts, own = sys.argv[1:2] or ["history", "transcripts"], [Path(each).resolve() for each in sys.argv[2:]]
    with tempfile.TemporaryDirectory() as name:
        if "history" in parts:
            time_history(*own or [write_history(Path(name, "history"), seven_agents(COMMITS))])
        if "transcripts" in parts:
            time_transcripts(*own or [write_transcripts(Path(name, "logs"), TRANSCRIPT_BYTES)], Path(name))

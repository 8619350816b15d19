"""Seeded repositories for the memory studies."""

import os
import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import proofbook as pb
from proofbook.agents.wave_audit import wave_audit
from proofbook.base import git
from timing import Workload

STORE = ".claude/agent-memory"
_WORDS = ("the", "a", "test", "build", "cache", "retry", "query", "schema", "release", "ledger", "`make`")


def _entry(chance: random.Random, number: int) -> str:
    bullets = (" ".join(chance.choices(_WORDS, k=chance.randint(6, 24))) for _ in range(chance.randint(1, 5)))
    return f"## S{number} {chance.choice(_WORDS)}\n\n" + "".join(f"- {each}\n" for each in bullets) + "\n"


def write_history(root: Path, commits: Iterable[dict[str, str]]) -> Path:
    """A commit an hour, each of which writes some files."""
    stream = bytearray()
    for number, files in enumerate(commits):
        time = 1_700_000_000 + 3_600 * number
        stream += f"commit refs/heads/main\ncommitter a <a@example.invalid> {time} +0000\ndata 0\n".encode()
        for path, text in files.items():
            stream += f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n".encode()
    root.mkdir(parents=True)
    git.git(root, "init", "--initial-branch=main")
    git.git(root, "fast-import", "--quiet", stdin=bytes(stream))
    git.git(root, "repack", "-adf")  # Packed as a clone would be: fast-import chooses its deltas poorly.
    git.git(root, "reset", "--hard")
    return root


def working_history(commits: int, seed: int = 0) -> Iterator[dict[str, str]]:
    """Each commit edits a source file. One in three adds to a hot file, which is pruned when it is long."""
    chance = random.Random(seed)
    hot = {
        "CLAUDE.md": ["# Project\n\nBuild as in @docs/building.md\n\n"],
        "docs/building.md": ["# Building\n\n"],
    }
    hot |= {f".claude/rules/rule-{n}.md": ["# Rule\n\n"] for n in range(4)}
    hot |= {f"{STORE}/agent-{n}/MEMORY.md": ["# Memory\n\n"] for n in range(6)}
    yield {path: entries[0] for path, entries in hot.items()}
    for number in range(1, commits):
        files = {f"src/part-{chance.randrange(20)}/file-{chance.randrange(20)}.txt": f"{number}\n"}
        if chance.random() < 1 / 3:
            path = chance.choice(list(hot))
            hot[path].append(_entry(chance, number))
            if len(hot[path]) > 60:
                del hot[path][1:40]
            files[path] = "".join(hot[path])
        yield files


def memories(count: int, seed: int = 0) -> Iterator[dict[str, str]]:
    """Two commits of `count` memory files, of which about a third are over the cap."""
    chance = random.Random(seed)
    files = {}
    for agent in range(count):
        entries = "".join(_entry(chance, number) for number in range(chance.randint(3, 48)))
        files[f"{STORE}/agent-{agent}/MEMORY.md"] = f"# Memory\n\nSee [the notes](notes.md).\n\n{entries}"
    yield files | {path.replace("MEMORY", "notes"): "Notes\n" for path in files}
    yield {path: text + _entry(chance, 99) for path, text in files.items()}


def _history(folder: Path, scale: int) -> dict:
    return {"repo": str(write_history(folder / "repo", working_history(2_000 * scale)))}


def _memories(folder: Path, scale: int) -> dict:
    return {"repo": str(write_history(folder / "repo", memories(50 * scale)))}


def _waves(folder: Path, scale: int) -> dict:
    roles, sources = [f"role{n}" for n in range(5)], [f"src/{n // 50}/{n}.txt" for n in range(1_000 * scale)]
    start = {".gitignore": ".claude/workflows/wave-*/\n.claude/agent-teams/\n"}
    start |= {f"{STORE}/{role}/MEMORY.md": "# Memory\n" for role in roles} | dict.fromkeys(sources, "old\n")
    root = write_history(folder / "repo", [start])
    for number in range(1, 10 * scale + 1):
        wave = root / f".claude/workflows/wave-{number}"
        wave.mkdir(parents=True)
        (wave / "wave.md").write_text("The plan\n", encoding="utf-8")
        os.utime(wave / "wave.md", (2_000_000_000, 2_000_000_000))
        for role in roles:
            subs = [f"sub-{role}-{n}.md" for n in range(4)]
            for name in subs:
                (wave / name).write_text("A finding\n", encoding="utf-8")
            for path in (wave / "_harvest.md", root / STORE / role / "MEMORY.md"):
                with path.open("a", encoding="utf-8") as file:
                    file.write(f"\n## {wave.name}\n\n" + "".join(f"- A finding ({name})\n" for name in subs))
    for path in sources[::20]:
        (root / path).write_text("new\n", encoding="utf-8")
    team = dict.fromkeys(roles, "write")
    return {"repo": str(root), "wave": wave.name, "base": "HEAD", "roles": team, "allowed": ["src/**"]}


def headroom(parameters: dict) -> object:
    return pb.headroom(**parameters)


def memory_audit(parameters: dict) -> object:
    return pb.memory_audit(**parameters)


def audit_wave(parameters: dict) -> object:
    return wave_audit(**parameters).report


WORKLOADS = {
    "headroom": Workload("2,000 commits", _history, headroom),
    "memory-audit": Workload("50 memory files", _memories, memory_audit),
    "wave-audit": Workload("10 waves, 1,000 files", _waves, audit_wave),
}

"""Seeded corpora, codes and recorded runs for the agent studies."""

import json
import random
from pathlib import Path

import yaml

import proofbook as pb
from timing import Workload


def invented_code(chance: random.Random) -> str:
    clause = f"{chance.randint(1, 99)}.{chance.randint(1, 99)}"
    return chance.choice([clause, f"CC-{chance.randint(1, 9999)}"])


def write_corpus(folder: Path, documents: int, sentences: int = 100) -> list[str]:
    """Documents of about 10 kB, as in a collection of standards. Returns their paths from `folder`."""
    chance = random.Random(0)
    words = [
        "".join(chance.choices("eeettaaooiinnsshrdlucmfwypvbg", k=chance.randint(2, 9))) for _ in range(5000)
    ]
    prose = [" ".join(chance.choices(words, k=15)).capitalize() + "." for _ in range(5000)]
    paths = [f"part-{number % 12}/{number}-{chance.choice(words)}.md" for number in range(documents)]
    for number, path in enumerate(paths):
        body = chance.choices(prose, k=sentences) + [f"See § {invented_code(chance)}." for _ in range(8)]
        chance.shuffle(body)
        header = f"type: requirement\ntitle: {chance.choice(prose)}\nreference: R-{number}"
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(f"---\n{header}\n---\n\nRB-500. " + "\n".join(body), encoding="utf-8")
    return paths


def invented_codes(count: int) -> list[str]:
    chance, codes = random.Random(1), {"RB-500": None}
    while len(codes) < count:
        codes[invented_code(chance)] = None
    return list(codes)


def write_trace(file: Path, paths: list[str], chance: random.Random) -> None:
    """Twenty reads in OpenAI's format, of which about one in ten is a guess."""
    messages = [{"role": "user", "content": "Propose savings."}]
    for turn in range(21):
        path = chance.choice(paths) + "x" * (chance.random() < 0.1)
        call = {"id": str(turn), "function": {"name": "read_file", "arguments": json.dumps({"path": path})}}
        usage = {"prompt_tokens": chance.randint(500, 9000), "completion_tokens": 50}
        messages.append({"role": "assistant", "usage": usage, "tool_calls": [call] if turn < 20 else None})
        messages.append({"role": "tool", "tool_call_id": str(turn), "content": "text " * 400})
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(messages[:-1]), encoding="utf-8")


def _grounding_inputs(folder: Path, scale: int) -> dict:
    paths, chance = write_corpus(folder / "corpus", 1500 * scale), random.Random(2)
    (folder / "codes.txt").write_text("\n".join(invented_codes(2000)), encoding="utf-8")
    for number in range(5 * scale):
        write_trace(folder / "traces" / f"{number}.json", paths, chance)
    names = {"corpus": "corpus", "codes": "codes.txt", "traces": "traces"}
    return {role: str(folder / name) for role, name in names.items()}


def _comparison_inputs(folder: Path, scale: int) -> dict:
    paths, chance = write_corpus(folder / "corpus", 300), random.Random(3)
    keys = {
        f"set-{number}": {
            "documents": chance.sample(paths, 30),
            "concepts": ["spacing"],
            "falsification": "0",
        }
        for number in range(10 * scale)
    }
    (folder / "key.yaml").write_text(yaml.safe_dump(keys), encoding="utf-8")
    for number, name in enumerate([*keys] * 10):
        write_trace(folder / "runs" / f"{number}.trace.json", paths, chance)
        proposals = [
            {
                "row": str(row),
                "codes": [invented_code(chance)],
                "text": "Widen the spacing.",
                "citations": [{"path": chance.choice(paths)}],
                "verdict": "validated" if chance.random() < 0.1 else "rejected",
            }
            for row in range(5)
        ]
        run = {
            "round": 1 + number // (5 * len(keys)),
            "set": name,
            "parameters": {"max_tokens": 600_000},
            "end_state": "finished",
            "wall_seconds": round(chance.lognormvariate(4.5, 0.3), 1),
            "trace": f"{number}.trace.json",
            "proposals": proposals,
        }
        (folder / "runs" / f"{number}.yaml").write_text(yaml.safe_dump(run), encoding="utf-8")
    names = {"runs": "runs", "answer_key": "key.yaml", "corpus": "corpus"}
    return {role: str(folder / name) for role, name in names.items()}


WORKLOADS = {
    "grounding": Workload("1,500 documents", _grounding_inputs, lambda given: pb.grounding(**given)),
    "round-comparison": Workload(
        "100 recorded runs", _comparison_inputs, lambda given: pb.round_comparison(**given)
    ),
}

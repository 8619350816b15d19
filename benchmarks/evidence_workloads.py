"""Seeded manifests, claims and mutations for the evidence studies."""

import json
from pathlib import Path
from random import Random

import yaml

import proofbook as pb
from proofbook.base.digests import digest_file
from timing import Workload

GAPS = ("fewer epochs -> down", "shared sites -> up", "no seed is given -> unknown (matters if runs vary)")
WORDS = ("cache", "retry", "index", "schema", "token", "queue", "commit", "review", "limit", "build")


def _write(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return str(path)


def manifests(folder: Path, count: int) -> dict:
    random = Random(0)
    digest = digest_file(Path(_write(folder / "manifests" / "evidence.txt", "a line of data\n" * 100_000)))
    evidence = {
        "data": {"processed_manifest_sha256": digest, "split_file_sha256": digest},
        "metric": {"ref": "evidence.txt", "sha256": digest},
    }
    for table in range(count):
        rows = [
            {
                "id": f"score_{row}",
                "value": round(random.random(), 3),
                "cap": f"L{random.randrange(4)}",
                "gap": random.sample(GAPS, random.randrange(3)),
            }
            for row in range(20)
        ]
        document = {"artifact": f"table_{table}", "evidence": evidence, "rows": rows}
        _write(folder / "manifests" / f"table_{table}.json", json.dumps(document))
    return {"manifest": str(folder / "manifests")}


def claims(folder: Path, count: int) -> dict:
    """Whatever the count, the same four files of 2 MB in all. Hardly any two claims share a measure."""
    random, root, rows = Random(0), folder / "root", range(5_000)
    _write(
        root / "notes.md", "".join(f"## Note {n}\n{' '.join(random.choices(WORDS, k=20))}\n" for n in rows)
    )
    _write(
        root / "run.log",
        "".join(f"job {n % 5_000} {random.choice(WORDS)} took {n} ms\n" for n in range(30_000)),
    )
    _write(root / "scores.csv", "case,passed\n" + "".join(f"c{n},{random.randrange(100)}\n" for n in rows))
    _write(root / "scores.json", json.dumps([{"asked": 100 + random.randrange(100)} for _ in rows]))

    _write(root / "report.md", "")

    def measure(kind: int, n: int) -> dict:
        passed = {"csv": "scores.csv", "column": "passed", "where": {"case": f"c{n}"}}
        asked = {"json": "scores.json", "at": f"{n}.asked"}
        return [
            {"size": "notes.md", "heading": f"Note {n}"},
            {"size": "run.log", "line": n + 1},
            {"count": "run.log", "pattern": f"^job {n} "},
            passed,
            asked,
            {"expression": "asked - passed", "of": {"asked": asked, "passed": passed}},
        ][kind]

    entries = [
        {
            "id": f"claim-{at}",
            "claimed": random.randrange(200),
            "source": "report.md",
            "measure": measure(at % 6, random.choice(rows)),
        }
        for at in range(count)
    ]
    return {"claims": _write(folder / f"claims_{count}.yaml", yaml.safe_dump(entries)), "root": str(root)}


def report(folder: Path, count: int) -> dict:
    """A report of `count` numbers about 200 files, half of them in sentences that name one."""
    random, root = Random(0), folder / "reported"
    for n in range(200):
        _write(root / "src" / f"module_{n}.py", "pass\n" * n)
    sentences = [
        f"- `module_{random.randrange(200)}.py` has about {random.randrange(200)} lines.\n"
        if at % 2
        else f"\nThe {' '.join(random.choices(WORDS, k=8))} took {random.randrange(999)} ms.\n\n"
        for at in range(count)
    ]
    return {"report": _write(root / f"report_{count}.md", "".join(sentences))}


def mutations(folder: Path, count: int, cases: int = 10) -> dict:
    """A package of 40 guards with `cases` tests each. Every tenth mutation moves a bound that no test is on."""
    repo = folder / "project"
    _write(repo / "pytest.ini", "[pytest]\npythonpath = src\naddopts = --disable-plugin-autoload\n")
    _write(repo / "src" / "guards" / "__init__.py", "")
    for n in range(40):
        _write(repo / "src" / "guards" / f"g{n}.py", "def admits(size):\n    return size <= 1000\n")
        _write(
            repo / "tests" / f"test_g{n}.py",
            f"import pytest\nfrom guards.g{n} import admits\n\n"
            f"@pytest.mark.parametrize('size', range({cases}))\n"
            f"def test_guard_{n}(size):\n    assert admits(size) and not admits(2000 + size)\n",
        )
    entries = [
        {
            "id": f"guard-{n}",
            "file": f"src/guards/g{n % 40}.py",
            "find": "size <= 1000",
            "replace": "size < 1000" if n % 10 == 9 else "True",
        }
        for n in range(count)
    ]
    return {"repo": str(repo), "mutations": _write(folder / "mutations.yaml", yaml.safe_dump(entries))}


WORKLOADS = {
    "repro-layers": Workload(
        "20 manifests of 20 numbers",
        lambda at, scale: manifests(at, 20 * scale),
        lambda given: pb.repro_layers(**given),
    ),
    "claim-audit": Workload(
        "100 claims", lambda at, scale: claims(at, 100 * scale), lambda given: pb.claim_audit(**given)
    ),
    "mutation-table": Workload(
        "3 mutations, 40 tests",
        lambda at, scale: mutations(at, 3 * scale, 1),
        lambda given: pb.mutation_table(**given),
    ),
}

"""Tells which tool wrote a log, and hands it to that tool's reader."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Raw

from proofbook.agents.round_comparison.logs import inspect_ai, lm_eval, promptfoo, swe_bench
from proofbook.agents.round_comparison.logs.rows import Log, read_as
from proofbook.agents.traces import eval_archive
from proofbook.base.files import read_bytes, read_text

T = TypeVar("T")

MAX_LOG_BYTES = 1_000_000_000
LOG_SUFFIXES = (".eval", ".json", ".jsonl")
TOOLS = "Inspect, lm-evaluation-harness, promptfoo or SWE-bench"

_ANY_JSON: Any = dict[str, Raw] | list[Raw]
_RAW_LIST: Any = list[Raw] | None


def read_log(file: Path) -> list[Log]:
    """Empty for JSON that is none of these tools' results by task."""
    match file.suffix.lower():
        case ".eval":
            header = read_as(dict[str, Raw], eval_archive.header(file), file)
            return [inspect_ai.read(header.get("eval", b"null"), eval_archive.samples(file), file)]
        case ".jsonl":
            return _from_lines(file)
    # Inspect writes NaN for a sample with no score, which would send the whole file to a slower parser.
    top = read_as(_ANY_JSON, read_bytes(file, MAX_LOG_BYTES).replace(b'": NaN', b'": null'), file)
    return _from_object(top, file) if isinstance(top, dict) and top else []


def _from_object(top: dict[str, Raw], file: Path) -> list[Log]:
    def keys(value: Raw) -> set[str]:
        return set(read_as(dict[str, Raw], value, file)) if memoryview(value)[0] == ord("{") else set()

    if "eval" in top:
        samples = read_as(_RAW_LIST, top.get("samples", b"null"), file)
        return [inspect_ai.read(top["eval"], samples or [], file)]
    if "results" in top and "results" in keys(top["results"]):
        return promptfoo.read(read_as(promptfoo.Results, top["results"], file).results)
    if "resolved_ids" in top:
        return [swe_bench.read_run(read_as(swe_bench.RunReport, file.read_bytes(), file))]
    if all("resolved" in keys(value) for value in top.values()):
        return [
            swe_bench.read_instances({task: read_as(swe_bench.Instance, top[task], file) for task in top})
        ]
    return []


def _from_lines(file: Path) -> list[Log]:
    lines = read_text(file, MAX_LOG_BYTES).split("\n")

    def each_as(kind: type[T]) -> Iterator[T]:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield read_as(kind, line.encode(), f"{file}, line {number}")

    first = next(each_as(dict[str, Any]), {})
    if "doc_id" in first:
        return [lm_eval.read(each_as(dict[str, Any]), file)]
    return promptfoo.read(each_as(promptfoo.Result)) if {"success", "testCase"} <= first.keys() else []

"""promptfoo's output: a result for each test under each prompt and provider."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct, field

from proofbook.agents.round_comparison.logs.rows import Log, content
from proofbook.base.phrases import shortened, shown

_ERROR = 2  # A `failureReason`, where 1 is a failed assertion.


class _Usage(Struct):
    total: int | None = None


class _Response(Struct, rename="camel"):
    cached: bool = False
    token_usage: _Usage | None = None


class _Provider(Struct):
    id: str = ""
    label: str | None = None


class _Prompt(Struct):
    label: str | None = None


class _Test(Struct):
    description: str | None = None
    vars: dict[str, Any] | None = None
    assertions: Any = field(default=None, name="assert")


class Result(Struct, rename="camel"):
    success: bool
    score: float | None = None
    named_scores: dict[str, float | None] | None = None
    test_case: _Test = field(default_factory=_Test)
    vars: dict[str, Any] | None = None
    provider: _Provider = field(default_factory=_Provider)
    prompt: _Prompt = field(default_factory=_Prompt)
    prompt_idx: int = 0
    response: _Response | None = None
    latency_ms: float | None = None
    failure_reason: int | None = None
    error: Any = None
    grading_result: dict[str, Any] | None = None


class Results(Struct):
    results: list[Result]


def read(results: Iterable[Result]) -> list[Log]:
    """A log for each column of promptfoo's table, which is a prompt under a provider."""
    columns: dict[tuple[str, str, int], Log] = {}
    for result in sorted(results, key=lambda each: each.prompt_idx):
        model, prompt = result.provider.label or result.provider.id, result.prompt.label or ""
        # One provider may be listed twice, as with two temperatures, and only the column tells them apart.
        log = columns.setdefault(
            (model, prompt, result.prompt_idx), Log("promptfoo", settings={"model": model, "prompt": prompt})
        )
        test, response = result.test_case, result.response or _Response()
        variables = dict(sorted((test.vars or result.vars or {}).items()))
        has_died = result.failure_reason == _ERROR or (result.error and not result.grading_result)
        log.add(
            # Not its place in the list, which moves when a test is added.
            shortened(test.description or shown(variables) or "test", 80),
            {"success": float(result.success), "score": result.score} | (result.named_scores or {}),
            parameters=content(variables, test.assertions),
            end_state="error" if has_died else "finished",
            # The time of a cached answer is that of the cache.
            wall_seconds=result.latency_ms / 1000 if result.latency_ms and not response.cached else None,
            tokens=response.token_usage.total or None if response.token_usage else None,
        )
    models, prompts = (list(dict.fromkeys(key[part] for key in columns)) for part in (0, 1))
    namesakes = Counter(key[:2] for key in columns)
    for (model, prompt, column), log in columns.items():
        parts = [
            model if len(models) > 1 else "",
            f"prompt {prompts.index(prompt) + 1}" if len(prompts) > 1 else "",
            f"column {column + 1}" if namesakes[model, prompt] > 1 else "",
        ]
        log.name = ", ".join(filter(None, parts))
    return list(columns.values())

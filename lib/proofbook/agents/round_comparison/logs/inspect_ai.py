"""Inspect's logs, as `.eval` or JSON."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from msgspec import Struct, field

from proofbook.agents.round_comparison.logs.rows import Json, Log, content, read_as
from proofbook.agents.traces import sample_trace
from proofbook.base.errors import InputError

# As Inspect's own `value_to_float` reads them.
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_LIMITS = {"token": "token_cap", "context": "token_cap", "message": "round_limit", "turn": "round_limit"}


class _Evaluation(Struct):
    task: str = ""
    model: str = ""
    config: dict[str, Any] = field(default_factory=dict)


class _Score(Struct):
    value: Any = None


class _Message(Struct):
    role: str = "user"
    content: Any = None


class _Limit(Struct):
    type: str = ""


class _Sample(Struct):
    id: int | str
    epoch: int = 1
    input: str | list[_Message] = ""
    target: str | list[str] = ""
    choices: list[str] | None = None
    scores: dict[str, _Score] | None = None
    total_time: float | None = None
    error: Any = None
    limit: _Limit | None = None


def read(about: Json, samples: Iterable[Json], source: Path) -> Log:
    evaluation = read_as(_Evaluation, about, source)
    limits = {name: each for name, each in evaluation.config.items() if name.endswith("_limit")}
    log = Log("Inspect", evaluation.task, {"model": evaluation.model}, limits)
    for data in map(bytes, samples):
        sample, trace = read_as(_Sample, data, source), sample_trace(data, source)
        values = dict(_values(sample))
        scores = {name: _number(value) for name, value in values.items()}
        log.unread.update(name for name in scores if scores[name] is None and values[name] is not None)
        if sample.error or sample.limit:
            end_state = (
                "error" if sample.error or not sample.limit else _LIMITS.get(sample.limit.type, "error")
            )
        else:
            end_state = "finished" if trace.is_whole() or not trace.turns else "no_answer"
        log.add(
            sample.id,
            scores,
            run=f"{sample.id}, epoch {sample.epoch}",
            parameters=content(*_question(sample)),
            end_state=end_state,
            wall_seconds=sample.total_time,
            tokens=trace.tokens,
            rounds_spent=trace.turns or None,
        )
    if not log.rows:
        raise InputError(f"{source}: this Inspect log has no samples; run it again with samples logged")
    return log


def _values(sample: _Sample) -> Iterator[tuple[str, Any]]:
    for scorer, score in (sample.scores or {}).items():
        if isinstance(score.value, dict):
            yield from ((f"{scorer}_{key}", value) for key, value in score.value.items())
        else:
            yield scorer, score.value


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        value = _GRADES.get(value, _WORDS.get(value.lower(), value))
    with suppress(TypeError, ValueError, OverflowError):
        return float(value)
    return None


def _question(sample: _Sample) -> tuple[Any, ...]:
    """Without what differs from run to run: the ids of messages, and the order of shuffled choices."""
    messages = [_Message(content=sample.input)] if isinstance(sample.input, str) else sample.input
    choices = dict(zip(ascii_uppercase, sample.choices or [], strict=False))
    targets = [sample.target] if isinstance(sample.target, str) else sample.target
    return (
        [(message.role, message.content) for message in messages],
        sorted(sample.choices or []),
        sorted(choices.get(target, target) for target in targets),
    )

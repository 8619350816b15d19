"""Inspect's evaluation logs, in which each sample is a trace."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from proofbook.agents.traces import messages
from proofbook.agents.traces.messages import Message
from proofbook.agents.traces.parts import Usage, converted, decoded
from proofbook.agents.traces.trace import NO_ANSWER, Trace, total
from proofbook.base.errors import InputError

_GRADER = "grader"


class _Choice(Struct):
    stop_reason: str | None = None


class _Output(Struct):
    model: str = ""
    usage: Usage | None = None
    choices: list[_Choice] = field(default_factory=list)


class _Event(Struct):
    event: str = ""
    type: Any = None
    action: Any = None
    id: Any = None
    parent_id: Any = None
    span_id: Any = None
    role: Any = None
    cache: Any = None
    error: Any = None
    output: _Output | list[Any] | str | float | bool | None = None

    @property
    def tokens(self) -> int | None:
        return self.output.usage.tokens if isinstance(self.output, _Output) and self.output.usage else None


class _Sample(Struct):
    messages: list[Message] = field(default_factory=list)
    output: _Output | None = None
    events: list[_Event] = field(default_factory=list)
    model_usage: dict[str, Usage] = field(default_factory=dict)
    role_usage: dict[str, Usage] = field(default_factory=dict)
    error: Any = None
    limit: Any = None


_DECODER = msgspec.json.Decoder(_Sample)


def sample_trace(sample: bytes | dict[str, Any], source: str | Path) -> Trace:
    """One sample of a log, parsed or still as JSON."""
    try:
        read = decoded(sample, _DECODER) if isinstance(sample, bytes) else converted(sample, _Sample, source)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not a sample of an Inspect log ({error})") from None
    trace = messages.trace(read.messages)
    stops = {choice.stop_reason for choice in read.output.choices} if read.output else set()
    was_stopped = read.error or read.limit or stops & NO_ANSWER
    return replace(trace, tokens=_agent_tokens(read), ending="unanswered" if was_stopped else trace.ending)


def _agent_tokens(sample: _Sample) -> int | None:
    """Inspect's total for the sample, less what grading it cost."""
    spent = total(usage.tokens for usage in sample.model_usage.values())
    if requests := list(_requests(sample.events)):
        # That total passes over a request that reported no usage, and one that came from Inspect's cache.
        if not all(event.tokens for event, is_grading in requests if not is_grading):
            return None
        grading = sum(
            event.tokens or 0 for event, is_grading in requests if is_grading and event.cache != "read"
        )
    elif _GRADER in sample.role_usage:
        grading = sample.role_usage[_GRADER].tokens or 0
    elif len(sample.model_usage) > 1:
        # With no events to say who graded, the agent is the model that gave the output.
        model = sample.output.model if sample.output else ""
        own = (usage for name, usage in sample.model_usage.items() if _is_same_model(name, model))
        return total(usage.tokens for usage in own)
    else:
        grading = 0
    return spent - grading if spent and spent > grading else None


def _is_same_model(asked_for: str, answered_as: str) -> bool:
    """A provider answers `openai/gpt-4o` as `gpt-4o-2024-08-06`."""
    name, answer = asked_for.rpartition("/")[2], answered_as.rpartition("/")[2]
    return answer == name or answer.startswith(f"{name}-20")


def _requests(events: list[_Event]) -> Iterator[tuple[_Event, bool]]:
    """Each request to a model, and whether a scorer made it. Older logs have steps where newer have spans."""
    scoring_spans: set[str] = set()
    in_scoring_step = False
    for event in events:
        is_scorer = event.type in ("scorer", "scorers")
        if event.event == "span_begin" and (is_scorer or str(event.parent_id) in scoring_spans):
            scoring_spans.add(str(event.id))
        elif event.event == "step" and is_scorer:
            in_scoring_step = event.action == "begin"
        elif event.event == "model" and not event.error:
            yield event, in_scoring_step or str(event.span_id) in scoring_spans or event.role == _GRADER

"""Takes one measure from the primary source, and says what was read to take it."""

import ast
import math
import operator
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import regex
from simpleeval import InvalidExpression, SimpleEval

from proofbook.base.errors import InputError, unknown
from proofbook.base.files import decode, field_name
from proofbook.base.phrases import counted, shortened
from proofbook.base.spellings import parse_date
from proofbook.evidence.claim_audit.claims import Measure
from proofbook.evidence.claim_audit.evidence_files import EvidenceFiles, Unmeasured
from proofbook.evidence.claim_audit.quantities import read_fraction, read_quantity
from proofbook.evidence.commands import MAX_OUTPUT_BYTES, Commands, on_this_interpreter

MAX_PATTERN_SECONDS = 5
MAX_REPEATS = 100_000
MAX_MAGNITUDE = Decimal("1e300")

# No power and no shift: nothing here can take long or grow large.
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"abs": abs, "min": min, "max": max}
_NOT_ARITHMETIC = (
    InvalidExpression,
    SyntaxError,
    ArithmeticError,
    TypeError,
    ValueError,
    RecursionError,
    MemoryError,
)
_SIGNS = str.maketrans("−×÷", "-*/")


@dataclass(frozen=True)
class Reading:
    """`reads` holds the names of files, or a command line where no file is known."""

    value: Decimal
    evidence: str
    reads: frozenset[str]
    is_count: bool = False
    is_size: bool = False
    is_percent: bool = False
    fraction: tuple[Decimal, Decimal] | None = None  # when it was written as 12/13


@dataclass(frozen=True)
class _Found:
    """What stands in a file or an output, before it is read as a number or a date."""

    value: Any
    evidence: str
    reads: frozenset[str]


def command_paths(files: EvidenceFiles, command: list[str]) -> list[str]:
    """The arguments that name something under the root: all that is known of what a command reads."""
    names = []
    for word in filter(None, command):
        with suppress(Unmeasured):
            name = files.name(word)
            if (files.root / name).exists():
                names.append(name)
    return names


class Reader:
    """Commands start only with `allow_commands`. `stack` ends them."""

    def __init__(
        self,
        files: EvidenceFiles,
        stack: ExitStack,
        allow_commands: bool,
        seconds: float,
        today: date,
        decimal: str | None,
    ) -> None:
        self._files, self._stack, self._allow_commands = files, stack, allow_commands
        self._seconds, self._today, self._decimal = seconds, today, decimal
        self._outputs: dict[tuple[str, ...], str | Unmeasured] = {}
        self._matches: dict[tuple[str, str], int] = {}
        self._captured = cache(_captured)
        self.used_today = False

    def read(self, measure: Measure) -> Reading:
        kinds: dict[str, Callable[[Measure], Reading]] = {
            "size": self._size,
            "lines": self._lines,
            "count": self._count,
            "files": self._file_count,
            "days_since": self._days_since,
            "expression": self._expression,
        }
        reading = kinds.get(measure.kind, self._number)(measure)
        if not reading.value.is_finite() or abs(reading.value) > MAX_MAGNITUDE:
            raise Unmeasured(f"{reading.evidence} is not a finite number")
        if measure.percent and not reading.is_percent:
            return replace(reading, value=reading.value / 100, is_percent=True, is_count=False, is_size=False)
        return reading

    def _size(self, measure: Measure) -> Reading:
        name = self._files.name(measure.path)
        if measure.line:
            sizes = self._files.line_sizes(name)
            if measure.line > len(sizes):
                raise Unmeasured(f"{name} has only {counted(len(sizes), 'line')}")
            size, what = sizes[measure.line - 1], f"line {measure.line} of {name}"
        elif measure.heading:
            sections, heading = self._files.section_sizes(name), " ".join(measure.heading.split())
            found = sections.get(heading) or sections.get(heading.lstrip("# "), [])
            if len(found) != 1:
                raise Unmeasured(f"{name} has {counted(len(found), 'heading')} named {heading!r}, not one")
            size, what = found[0], f"{heading!r} in {name}"
        else:
            size, what = self._files.size(name), name
        return Reading(Decimal(size), f"bytes of {what}", frozenset([name]), is_count=True, is_size=True)

    def _lines(self, measure: Measure) -> Reading:
        name = self._files.name(measure.path)
        return Reading(Decimal(self._files.line_count(name)), f"lines of {name}", frozenset([name]), True)

    def _count(self, measure: Measure) -> Reading:
        names, pattern = self._files.matching(measure.path), measure.pattern or ""
        if not names:
            raise Unmeasured(f"no file matches {measure.path}")
        if (measure.path, pattern) not in self._matches:
            with _compiled(pattern) as compiled:
                self._matches[measure.path, pattern] = sum(
                    compiled.subn("", self._files.text(name), timeout=MAX_PATTERN_SECONDS)[1]
                    for name in names
                )
        total = self._matches[measure.path, pattern]
        return Reading(Decimal(total), f"matches of /{pattern}/ in {measure.path}", frozenset(names), True)

    def _file_count(self, measure: Measure) -> Reading:
        # It reads a listing, which no one file's content decides.
        count, listing = len(self._files.matching(measure.path)), self._files.name(measure.path)
        return Reading(Decimal(count), f"files in {measure.path}", frozenset([listing]), is_count=True)

    def _days_since(self, measure: Measure) -> Reading:
        assert measure.days_since
        found = self._find(measure.days_since)
        try:
            day = date.fromisoformat(parse_date(re.sub(r"(?<=\d)[T ]\d\d?:\d\d.*", "", str(found.value))))
        except ValueError:
            raise Unmeasured(f"{found.evidence} is not a day written as YYYY-MM-DD") from None
        self.used_today = True
        evidence = f"days from {day} ({found.evidence}) to {self._today}"
        return Reading(Decimal((self._today - day).days), evidence, found.reads, is_count=True)

    def _expression(self, measure: Measure) -> Reading:
        text, parts = (measure.expression or "").translate(_SIGNS).strip(), measure.of or {}
        used: dict[str, Reading] = {}  # Only these count as read: an idle part must not hide a circle.

        def value_of(node: ast.Name) -> Decimal:
            if node.id not in parts:
                raise Unmeasured(f"{text}: {unknown('name', node.id, parts)}")
            if node.id not in used:
                used[node.id] = self.read(parts[node.id])
            return used[node.id].value

        evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, value_of)
        allowed = (ast.Expr, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
        evaluator.nodes = {kind: evaluator.nodes[kind] for kind in allowed}
        evaluator.nodes[ast.Constant] = lambda node: Decimal(repr(node.value))
        try:
            value = Decimal(evaluator.eval(text, ast.parse(text, mode="eval").body))
        except ZeroDivisionError:
            raise Unmeasured(f"{text} divides by zero") from None
        except _NOT_ARITHMETIC:
            raise Unmeasured(
                f"{shortened(text, 60)} has no value as plain arithmetic; "
                "use + - * / abs min max, and numbers without separators"
            ) from None
        values = "; ".join(f"{name} = {each.value:,f}, {each.evidence}" for name, each in used.items())
        whole = "/" not in text and value == value.to_integral_value()
        return Reading(
            value,
            f"{text}, where {values}" if used else text,
            frozenset().union(*(each.reads for each in used.values())),
            is_count=whole and all(each.is_count for each in used.values()),
            is_size=bool(used) and all(each.is_size for each in used.values()),
        )

    def _number(self, measure: Measure) -> Reading:
        found = self._find(measure)
        if type(found.value) in (int, float):
            value, is_percent = Decimal(repr(found.value)), False
        else:
            try:
                if parts := read_fraction(str(found.value)):
                    return Reading(
                        parts[0] / parts[1], found.evidence, found.reads, is_percent=True, fraction=parts
                    )
                quantity = read_quantity(str(found.value), decimal=measure.decimal or self._decimal)
            except ValueError as error:
                advice = '; give the measure decimal: "." or ","' if "decimal mark" in str(error) else ""
                raise Unmeasured(f"{found.evidence} {error}{advice}") from None
            value, is_percent = quantity.value, quantity.is_percent
        # A small whole number may be a measurement that happened to be round, and 1.000 may then mean one.
        is_count = value.as_tuple().exponent == 0 and abs(value) >= 1000
        return Reading(value, found.evidence, found.reads, is_count, is_percent=is_percent)

    def _find(self, measure: Measure) -> _Found:
        if measure.command:
            line = shlex.join(measure.command)
            output, evidence = self._output(measure.command), f"the output of {shortened(line, 80)}"
            paths = command_paths(self._files, measure.command)
            for path in paths:
                self._files.use(path)
            reads = frozenset(paths or [line])
            return _Found(self._captured(measure.pattern, output, evidence), evidence, reads)
        name = self._files.name(measure.path)
        if measure.kind == "text":
            value = self._captured(measure.pattern, self._files.text(name), name)
            place = f"/{measure.pattern}/"
        elif measure.kind == "csv":
            value, place = self._cell(name, measure)
        elif measure.metric:
            value = _value_at(self._files.json(name), ["metrics", measure.metric, "value"], name)
            place = f"metric {measure.metric}"
        elif measure.at:
            value, place = _value_at(self._files.json(name), _steps(measure.at), name), measure.at
        else:
            raise Unmeasured("this needs a value from json, csv, text or command")
        return _Found(value, f"{place} in {name}", frozenset([name]))

    def _cell(self, name: str, measure: Measure) -> tuple[str, str]:
        table = self._files.table(name)
        column, where = field_name(measure.column or ""), measure.where or {}
        for each in [column, *map(field_name, where)]:
            if each not in table:
                raise Unmeasured(f"{name}: {unknown('column', each, table)}")
        chosen = [self._files.rows_by(name, field_name(key)).get(cell, set()) for key, cell in where.items()]
        rows = sorted(set.intersection(*sorted(chosen, key=len))) if chosen else range(len(table[column]))
        place = [f"{key} = {cell}" for key, cell in where.items()]
        if measure.row:
            place.append(f"row {measure.row}")
        what = f"{column} at {', '.join(place)}" if place else column
        if not rows or (measure.row is None and len(rows) > 1):
            raise Unmeasured(f"{name}: {counted(len(rows), 'row')} for {what}; choose one with where or row")
        row = 1 if measure.row is None else measure.row
        if not 0 < abs(row) <= len(rows):
            raise Unmeasured(f"{name}: no row {row} among {len(rows):,}; the first is 1 and the last is -1")
        return table[column][rows[row - (row > 0)]], what

    @cached_property
    def _commands(self) -> Commands:
        return self._stack.enter_context(Commands())

    def _output(self, command: list[str]) -> str:
        if not self._allow_commands:
            raise Unmeasured("it needs a command, which runs only with allow_commands")
        key = tuple(command)
        if key not in self._outputs:
            try:
                self._outputs[key] = self._run(command)
            except InputError as error:
                self._outputs[key] = Unmeasured(str(error))
        if isinstance(output := self._outputs[key], Unmeasured):
            raise output
        return output

    def _run(self, command: list[str]) -> str | Unmeasured:
        ended = self._commands.run(on_this_interpreter(command), self._files.root, self._seconds)
        program = Path(command[0]).name
        if ended.code is None:
            return Unmeasured(f"{program} did not end within {self._seconds:g} s")
        if ended.code:
            return Unmeasured(f"{program} exited {ended.code}")
        if len(ended.output) >= MAX_OUTPUT_BYTES:
            return Unmeasured(f"{program} printed more than the limit of {MAX_OUTPUT_BYTES:,} bytes")
        return decode(ended.output, program).replace("\r\n", "\n")


@contextmanager
def _compiled(pattern: str) -> Iterator[regex.Pattern[str]]:
    # The library unrolls counted repeats when it compiles, which no time limit covers.
    if math.prod(int(count) or 1 for count in re.findall(r"\{\s*(\d+)", pattern)) > MAX_REPEATS:
        raise Unmeasured(f"/{pattern}/ repeats more than the limit of {MAX_REPEATS:,} times")
    try:
        yield regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise Unmeasured(f"/{pattern}/ is not a regular expression ({error})") from None
    except (TimeoutError, MemoryError):
        raise Unmeasured(f"/{pattern}/ took over {MAX_PATTERN_SECONDS} s; simplify it") from None


def _captured(pattern: str | None, text: str, place: str) -> str:
    """The pattern's first group, or else its match. Matches that disagree are no evidence."""
    if pattern is None:
        return text.strip()
    with _compiled(pattern) as compiled:
        matches = compiled.finditer(text, timeout=MAX_PATTERN_SECONDS)
        values = {match[min(compiled.groups, 1)] for match in matches}
    if len(values) != 1:
        raise Unmeasured(f"/{pattern}/ finds {counted(len(values), 'value')} in {place}, not one")
    return values.pop() or ""


def _steps(at: str) -> list[str]:
    """`runs[0].score`, `runs.0.score`, or a JSON Pointer for keys that hold dots."""
    if at.startswith("/"):
        return [step.replace("~1", "/").replace("~0", "~") for step in at.split("/")[1:]]
    return re.findall(r"[^.\[\]]+", at)


def _value_at(document: Any, steps: list[str], name: str) -> Any:
    for step in steps:
        try:
            document = document[int(step)] if isinstance(document, list) else document[step]
        except (LookupError, TypeError, ValueError):
            raise Unmeasured(f"{name} has nothing at {'.'.join(steps)}") from None
    return document

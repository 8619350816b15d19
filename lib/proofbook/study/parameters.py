"""A notebook's `parameters` cell as the one declaration of its names, types, defaults and help."""

import ast
import json
import typing
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal

from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name, parse_yaml, read_yaml

_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (str, int, float, bool, list, dict, tuple)} | {
    name: getattr(typing, name) for name in ("Any", "Literal", "Optional", "Union")
}


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str
    default: Any
    help: str

    def read(self, value: Any) -> Any:
        """`value`, which may be text from a command line or a file, as the declared type."""
        from pydantic import ValidationError

        from proofbook.base.schemas import complaints

        kind, adapter = _checker(self.annotation)
        try:
            return adapter.dump_python(adapter.validate_python(_shaped(value, kind, self.name)), mode="json")
        except ValidationError as error:
            cause = complaints(error)[0]
            if isinstance(value, int | float) and str in _alternatives(kind):
                cause = "it arrived as a number; put quotes around it, or pass it with papermill's -r"
            raise InputError(f"parameter {self.name!r} must be {self.annotation} ({cause})") from None


def declared_in(source: str) -> dict[str, Parameter]:
    """Each assignment in a cell. Its help is the comment at the end of its line, or the comments above it."""
    lines = source.split("\n")
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        raise InputError(f"the parameters cell, line {error.lineno}: {error.msg}") from None
    found = {}
    for statement in statements:
        match statement:
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value):
                annotation = ast.unparse(statement.annotation)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                annotation = ""
            case _:
                continue
        try:
            default = ast.literal_eval(value)
        except ValueError:
            raise InputError(
                f"the default of parameter {name!r} must be a plain value such as 3 or 'a'"
            ) from None
        found[name] = Parameter(name, annotation or _type_of(default), default, _comment(lines, statement))
    return found


def effective(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's checked value, defaults included."""
    values = {}
    for name, value in given.items():
        if (known := find(declared, name)) is None:
            raise InputError(unknown("parameter", str(name), declared))
        if known in values:
            raise InputError(f"parameter {known!r} is given twice; keep one")
        values[known] = value
    return {name: each.read(values.get(name, each.default)) for name, each in declared.items()}


def given_in(file: Path | None, pairs: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The parameters of a YAML file, overridden by `-p NAME VALUE` pairs."""
    saved = (read_yaml(file) if file else None) or {}
    if not isinstance(saved, dict):
        raise InputError(f"{file}: expected lines of `name: value`")
    typed = [field_name(name) for name, _ in pairs]
    if twice := [name for name in typed if typed.count(name) > 1]:
        raise InputError(f"parameter {twice[0]!r} is given twice; keep one")
    return {name: value for name, value in saved.items() if field_name(str(name)) not in typed} | dict(pairs)


def find(declared: Mapping[str, Parameter], name: str) -> str | None:
    """The declared name that `name` spells, in any letter case."""
    return (
        name if name in declared else {field_name(each): each for each in declared}.get(field_name(str(name)))
    )


def declared_before(history: Sequence[str]) -> dict[str, Parameter]:
    """The declaration among the cells that a kernel has run, for when the notebook itself cannot be seen.

    Plain papermill only warns of a misspelt parameter and runs on with the default, so that is refused here.
    """
    injected: list[str] = []
    candidates: list[tuple[bool, str]] = []
    for source in reversed(history):
        with suppress(SyntaxError):
            kinds = {type(statement) for statement in ast.parse(source).body} - {ast.Import, ast.ImportFrom}
            if (
                source.startswith("# Parameters\n")
                and kinds == {ast.Assign}
                and not injected
                and not candidates
            ):
                injected = [node.id for node in ast.walk(ast.parse(source)) if _is_target(node)]
            elif kinds and kinds <= {ast.Assign, ast.AnnAssign}:
                candidates.append((ast.AnnAssign in kinds, source))
    declared = declared_in(max(candidates, key=lambda each: each[0])[1]) if candidates else {}
    for name in injected:
        if name not in declared:
            raise InputError(unknown("parameter", name, declared))
    return declared


def _is_target(node: ast.AST) -> typing.TypeGuard[ast.Name]:
    return isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)


def _comment(lines: list[str], statement: ast.stmt) -> str:
    rest = lines[(statement.end_lineno or 1) - 1].encode()[statement.end_col_offset :].decode().strip()
    comments = [rest] if rest.startswith("#") else []
    above = lines[: statement.lineno - 1]
    while not rest and above and above[-1].startswith("#"):
        comments.insert(0, above.pop())
    return " ".join(comment.lstrip("# ") for comment in comments)


def _type_of(default: Any) -> str:
    if isinstance(default, list) and len(kinds := set(map(_type_of, default))) == 1:
        return f"list[{kinds.pop()}]"
    return "Any" if default is None else type(default).__name__


@cache
def _checker(annotation: str) -> tuple[Any, Any]:
    from pydantic import ConfigDict, TypeAdapter

    kind = _evaluated(ast.parse(annotation, mode="eval").body)
    return kind, TypeAdapter(kind, config=ConfigDict(allow_inf_nan=False))


def _evaluated(node: ast.expr) -> Any:
    """An annotation as a type, without running any of the notebook's code."""
    match node:
        case ast.Constant(value=value):
            return NoneType if value is None else value
        case ast.Name(id=name) | ast.Attribute(attr=name) if name in _TYPES:
            return _TYPES[name]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return reduce(or_, map(_evaluated, (left, right)))
        case ast.Subscript(value=generic, slice=arguments):
            return _evaluated(generic)[_evaluated(arguments)]
        case ast.Tuple(elts=parts):
            return tuple(map(_evaluated, parts))
    raise InputError(f"a parameter cannot be of type {ast.unparse(node)}; use {', '.join(_TYPES)} or None")


def _alternatives(kind: Any) -> Iterator[Any]:
    yield from typing.get_args(kind) if typing.get_origin(kind) in (UnionType, typing.Union) else [kind]


def _shaped(value: Any, kind: Any, name: str) -> Any:
    """Gives text the shape that its type asks for. Pydantic then reads the numbers and flags in it."""
    options = {typing.get_origin(each) or each: typing.get_args(each) for each in _alternatives(kind)}
    value = str(value) if isinstance(value, Path) else value
    if isinstance(value, str):
        if NoneType in options and value in ("", "null", "None"):
            return None
        if Any in options:
            with suppress(ValueError):
                return json.loads(value)
        if options.keys() & {list, tuple, dict} and value.lstrip().startswith(("[", "{")):
            value = parse_yaml(value, f"parameter {name!r}")
    if Literal in options:
        return {str(each).casefold(): each for each in options[Literal]}.get(str(value).casefold(), value)
    if isinstance(value, dict) and dict in options:
        return {key: _shaped(each, (options[dict] or [Any])[-1], name) for key, each in value.items()}
    if list in options and value is not None:
        item = (options[list] or [Any])[0]
        if not isinstance(value, list | tuple):
            if options.keys() & {str, int, float}:
                return value
            value = str(value).split(",") if item in (int, float) else [value]
        return [_shaped(each, item, name) for each in value]
    return value

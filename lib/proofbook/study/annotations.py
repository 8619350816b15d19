"""Reads a given value as the type that a parameter's annotation asks for."""

import ast
import json
import typing
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal

from proofbook.base.errors import InputError
from proofbook.base.files import parse_yaml

_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (str, int, float, bool, list, dict, tuple)} | {
    name: getattr(typing, name) for name in ("Any", "Literal", "Optional", "Union", "List", "Dict", "Tuple")
}


def is_checkable(annotation: ast.expr) -> bool:
    """Whether it is built of the types that can be checked without running the notebook."""
    try:
        _evaluated(annotation)
    except (KeyError, TypeError):
        return False
    return True


def read_as(annotation: str, value: Any, name: str) -> Any:
    if annotation in ("str", "str | None") and type(value) is str and value.isprintable():
        return _shaped(value, str if annotation == "str" else str | None, name)  # Spares a run the import.
    from pydantic import ValidationError

    from proofbook.base.schemas import complaints

    kind, adapter = _checker(annotation)
    try:
        return adapter.dump_python(adapter.validate_python(_shaped(value, kind, name)), mode="json")
    except ValidationError as error:
        cause = complaints(error)[0]
        if isinstance(value, int | float) and str in _alternatives(kind):
            cause = "it arrived as a number; put quotes around it, or pass it with papermill's -r"
        raise InputError(f"parameter {name!r} must be {annotation} ({cause})") from None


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
    raise KeyError(node)


def _alternatives(kind: Any) -> Iterator[Any]:
    yield from typing.get_args(kind) if typing.get_origin(kind) in (UnionType, typing.Union) else [kind]


def _shaped(value: Any, kind: Any, name: str) -> Any:
    """Gives text the shape that its type asks for. Pydantic then reads the numbers and flags in it."""
    options = {typing.get_origin(each) or each: typing.get_args(each) for each in _alternatives(kind)}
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

"""A notebook's `parameters` cell as the one declaration of its names, types, defaults and help.

The cell may be any Python. It is read with `ast`, and never run here.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from proofbook.base.errors import InputError, unknown
from proofbook.base.files import field_name
from proofbook.study.annotations import is_checkable, read_as
from proofbook.study.given import Exact, Word, as_text, as_value, yaml_words

# A magic or a shell command, alone or as the right side of an assignment.
_MAGIC = re.compile(r"^(\s*(?:\w+\s*=\s*)?)[%!].*", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^[ \t]*([^\W\d][\w.]*)[ \t]*(?:=(?!=)|<-)[ \t]*(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: str = ""  # empty where there is none that can be checked
    default: Any = None  # or its source text, where JSON cannot hold it
    help: str = ""
    is_literal: bool = False

    def read(self, given: Any) -> Any:
        """As the annotation asks, or else as papermill would pass it."""
        if isinstance(given, Exact):
            value = as_value(given.given)
            read = value if self.is_literal and value == self.default else self.read(given.given)
            return value if read == value else read
        if self.annotation:
            return read_as(self.annotation, as_text(given), self.name)
        holds_many = isinstance(self.default, list | dict) or (
            not self.is_literal and str(self.default).startswith(("(", "[", "{"))
        )
        if holds_many and isinstance(given, Word) and given.lstrip().startswith(("[", "{")):
            given = yaml_words(str(given), f"parameter {self.name!r}")
        return as_value(given)


def parsed(source: str) -> ast.Module | None:
    """A cell's syntax tree, with magics as calls; `None` if it is not Python."""
    for text in (source, _MAGIC.sub(r"\1magic()", source)):
        with suppress(SyntaxError, ValueError):
            return ast.parse(text)
    return None


def declared_in(source: str) -> dict[str, Parameter]:
    """Each name that a cell assigns. Its help is the comment at the end of its line, or those above it."""
    tree = parsed(source)
    if tree is None:
        return {name: Parameter(name, default=text) for name, text in _ASSIGNMENT.findall(source)}
    lines = source.split("\n")
    found = {}
    for statement in tree.body:
        annotation = statement.annotation if isinstance(statement, ast.AnnAssign) else None
        checked = ast.unparse(annotation) if annotation and is_checkable(annotation) else ""
        value = statement.value if _simple_target(statement) else None  # type: ignore[attr-defined]
        is_literal, literal = _literal(value)
        default = literal if is_literal else ast.unparse(value) if value else "set by the cell"
        for name in _assigned(statement):
            found[name] = Parameter(name, checked, default, _comment(lines, statement), is_literal)
    return found


def without_defaults(source: str) -> str | None:
    """The cell less its plain default values, or `None` where the rest of it computes with them."""
    tree = parsed(source)
    if tree is None:
        return None
    names = declared_in(source).keys()
    for statement in tree.body:
        reads = {
            node.id
            for node in ast.walk(statement)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
        }
        if reads & names and not (
            isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("print(")
        ):
            return None
        if _simple_target(statement) and _literal(statement.value)[0]:  # type: ignore[attr-defined]
            statement.value = ast.Constant(...)  # type: ignore[attr-defined]
    return "\n".join([ast.unparse(tree), *(match[0] for match in _MAGIC.finditer(source))])


def checked(
    declared: Mapping[str, Parameter], given: Mapping[str, Any], cells: Sequence[str] = ()
) -> dict[str, Any]:
    """The given values, by their declared names. A name that `cells` read and never assign is known too."""
    values = {}
    for name, value in given.items():
        known = find(declared, name) or (name if _is_only_read(name, cells) else None)
        if known is None:
            advice = "" if declared else "; tag the cell that sets the defaults with `parameters`"
            raise InputError(unknown("parameter", str(name), declared) + advice)
        if known in values:
            raise InputError(f"parameter {known!r} is given twice; keep one")
        values[known] = declared.get(known, Parameter(known, default="")).read(value)
    return values


def effective(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value, defaults included."""
    return _defaults(declared) | checked(declared, given)


def recorded(declared: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """The same for values that are checked already, as JSON holds them."""
    values: dict[str, Any] = as_json(_defaults(declared) | dict(given))
    return values


def not_default(declared: Mapping[str, Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """By `repr`, so that 1 is not taken for `True` or 1.0."""
    return {
        name: each
        for name, each in values.items()
        if name not in declared or repr(each) != repr(declared[name].default)
    }


def _defaults(declared: Mapping[str, Parameter]) -> dict[str, Any]:
    return {name: each.default for name, each in declared.items()}


def as_json(value: Any) -> Any:
    return json.loads(json.dumps(value, default=str), parse_constant=str)


def find(declared: Mapping[str, Parameter], name: str) -> str | None:
    """The declared name that `name` spells, in any letter case."""
    return (
        name if name in declared else {field_name(each): each for each in declared}.get(field_name(str(name)))
    )


def _is_only_read(name: str, cells: Sequence[str]) -> bool:
    trees = [parsed(cell) for cell in cells if str(name) in cell]
    uses = {
        type(node.ctx)
        for tree in filter(None, trees)
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and node.id == name
    }
    return uses == {ast.Load}


def _simple_target(statement: ast.stmt) -> bool:
    match statement:
        case ast.AnnAssign(target=ast.Name(), value=ast.expr()) | ast.Assign(targets=[ast.Name()]):
            return True
    return False


def _assigned(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _assigned(child)


def _literal(node: ast.expr | None) -> tuple[bool, Any]:
    """Only a value that comes back from JSON as it was."""
    with suppress(ValueError, TypeError):
        value = ast.literal_eval(node)  # type: ignore[arg-type]
        return as_json(value) == value, value
    return False, None


def _comment(lines: list[str], statement: ast.stmt) -> str:
    end = lines[(statement.end_lineno or 1) - 1].encode()[statement.end_col_offset :]
    rest = end.decode(errors="ignore").strip()
    comments = [rest] if rest.startswith("#") else []
    above = lines[: statement.lineno - 1]
    while not rest and above and above[-1].startswith("#"):
        comments.insert(0, above.pop())
    return " ".join(comment.lstrip("# ") for comment in comments)

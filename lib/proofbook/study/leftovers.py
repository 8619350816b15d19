"""State in a live kernel that a new one would not have, as far as the cells' source can show it."""

import ast
import symtable
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

from proofbook.study.parameters import parsed


def read_before_bound(sources: Iterable[str]) -> set[str]:
    """The names that these cells, run in order, need from elsewhere."""
    needed, later, bound = set[str](), set[str](), set[str]()
    for statement in _statements(sources):
        reads, in_functions, binds = _names(statement)
        is_simple = not hasattr(statement, "body")  # Its value is read before its target is bound.
        needed |= reads - bound - (set() if is_simple else binds)
        later |= in_functions
        bound |= binds
    return needed | (later - bound)


def bound_by(sources: Iterable[str]) -> set[str]:
    return {name for statement in _statements(sources) for name in _names(statement)[2]}


def altered_by(sources: Iterable[str]) -> set[str]:
    """The names whose attributes or items are set, as `a` in `a.b[0] = 1`."""
    names = set()
    for node in (node for statement in _statements(sources) for node in ast.walk(statement)):
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            while isinstance(node, ast.Attribute | ast.Subscript):
                node = node.value
            names.add(getattr(node, "id", ""))
    return names - {""}


def modules_among(names: Iterable[str], namespace: Mapping[str, Any], files: Iterable[str]) -> list[str]:
    """Those that stand for a module from one of `files`."""
    own = set(files)
    return sorted(
        name
        for name in names
        if isinstance(each := namespace.get(name), ModuleType) and vars(each).get("__file__") in own
    )


def hides_its_names(sources: Sequence[str]) -> bool:
    return any("%run" in each or "import *" in each or each.startswith("%%") for each in sources)


def _statements(sources: Iterable[str]) -> Iterator[ast.stmt]:
    for tree in filter(None, map(parsed, sources)):
        yield from tree.body


def _names(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The global names that it reads at once, those that its functions read, and those that it binds."""
    with suppress(SyntaxError):
        table = symtable.symtable(ast.unparse(statement).replace("await ", ""), "<cell>", "exec")
        binds = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        reads = {each.get_name() for each in table.get_symbols() if each.is_referenced()}
        return (
            reads | (binds if isinstance(statement, ast.AugAssign) else set()),
            set(_globals_in(table)),
            binds,
        )
    return set(), set(), set()


def _globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    for inner in table.get_children():
        yield from (
            each.get_name() for each in inner.get_symbols() if each.is_global() and each.is_referenced()
        )
        yield from _globals_in(inner)

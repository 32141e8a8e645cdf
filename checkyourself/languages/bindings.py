"""Scopes: what a name at a place stands for."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.languages.cursor import Cursor, cursor_of, root_of
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import language_of
from checkyourself.languages.modules import (
    Definition,
    Namespace,
    PackageExport,
    Target,
    resolve_export,
    resolve_import,
    resolve_name,
)
from checkyourself.languages.shapes import MEMBERS, chain_of, last_name, stored_in
from checkyourself.project.facts import Project

# Stands for any index or computed key.
ANY = "*"
_PATTERNS = (Op.OBJECT, Op.LIST, Op.FIELD, Op.DEFAULT, Op.SPREAD)
_NESTING = (Op.BLOCK, Op.IF, Op.LOOP, Op.SWITCH, Op.TRY, Op.CATCH, Op.UNREADABLE)
# For each name, the positions of the parts that lead to its declaration.
_Table = dict[str, tuple[int, ...]]


class Binding(NamedTuple):
    # The NAME that declares it.
    declared: Cursor
    scope: Cursor


class Slot(NamedTuple):
    """Where a name in a pattern gets its value."""

    # A DECLARE, an ASSIGN, a LOOP, a CATCH, or the FUNCTION whose parameter it is.
    owner: Cursor
    # The keys and indexes that the pattern takes on the way. A parameter's start with its position.
    keys: tuple[str, ...]
    default: Cursor | None


def binding_of(use: Cursor, name: str = "") -> Binding | None:
    """The declaration that a name means here. None for an import or a global."""
    name = name or use.text
    by_block = language_of(use.path).assigns_outwards
    scopes = [use, *use.ancestors()]
    in_function = False
    for scope in scopes:
        hidden = scope.op is Op.CLASS and (by_block or in_function)
        if not hidden and (way := _table(scope, by_block).get(name)):
            return _follow(scope, way)
        in_function |= scope.op is Op.FUNCTION
    for scope in scopes if by_block else ():  # A `var` is seen beyond its block.
        if (scope.op is Op.FUNCTION or not scope.parent) and (way := scope.noted(_loose).get(name)):
            return _follow(scope, way)
    return None


def slot_of(name: Cursor) -> Slot | None:
    """None if the name is read here, and not given a value."""
    keys: list[str] = []
    default, inner = None, name
    while (outer := inner.parent) and outer.op in _PATTERNS:
        if inner.index and outer.op in (Op.FIELD, Op.DEFAULT):
            return None
        if outer.op is Op.DEFAULT:
            default = default or outer.part(1)
        elif outer.op is Op.FIELD:
            keys.append(ANY if outer.text.startswith("[") else outer.text)
        elif outer.op is Op.LIST:
            keys.append(
                ANY
                if inner.op is Op.SPREAD and not outer.is_part(Op.FUNCTION)
                else str(inner.index)
            )
        inner = outer
    owners = (Op.DECLARE, Op.ASSIGN, Op.LOOP, Op.CATCH, Op.FUNCTION)
    is_set = outer is not None and outer.op in owners and inner.index == 0
    return Slot(outer, tuple(keys[::-1]), default) if outer and is_set else None


def target_of(use: Cursor) -> Cursor | Namespace | PackageExport | None:
    """What a name, or an attribute of a module, stands for, through every import.

    A cursor is the NAME that declares a variable, or an expression that a module exports.
    """
    project = use.project
    if use.op is Op.IMPORT:
        return _placed(project, resolve_import(project, use.path, use.text))
    if use.op in MEMBERS:
        return _attribute(use, target_of(use.part(0)), use.text)
    if use.op is not Op.NAME:
        return None
    binding = binding_of(use)
    if binding is None:
        return _placed(project, resolve_name(project, use.path, use.text))
    slot = slot_of(binding.declared)
    if slot is None or slot.owner.op is not Op.DECLARE:
        return binding.declared
    loaded = slot.owner.part(1)  # `const { a } = require("b")`, or an import inside a function.
    steps = chain_of(loaded)
    if steps[0].op is not Op.IMPORT or any(step.op is Op.CALL for step in steps):
        return binding.declared
    keys = (*map(last_name, steps[1:]), *slot.keys)
    found = _placed(project, resolve_import(project, use.path, steps[0].text, "".join(keys[:1])))
    return found if found and len(keys) < 2 else binding.declared


def export_of(project: Project, path: str, name: str) -> Cursor | Namespace | PackageExport | None:
    return _placed(project, resolve_export(project, path, name))


def value_of(use: Cursor) -> Cursor:
    """The expression that a name was declared with, through any aliases. Else the name itself."""
    seen = {use}
    while isinstance(target := target_of(use), Cursor):
        value = stored_in(target) if target.op is Op.NAME and slot_of(target) else target
        if value and value.op is Op.DECORATED:
            value = value.part(0)
        if value is None or value in seen:
            break
        seen.add(use := value)
    return use


def package_of(cursor: Cursor) -> str:
    """The specifier of the package that `a.b(c).d` starts from, or ""."""
    target = target_of(chain_of(cursor)[0])
    return target.specifier if isinstance(target, PackageExport) else ""


def _attribute(use: Cursor, owner: object, name: str) -> Cursor | Namespace | PackageExport | None:
    if isinstance(owner, Namespace):
        return export_of(use.project, owner.path, name)
    is_whole = isinstance(owner, PackageExport) and owner.name in ("", "default")
    return owner._replace(name=name) if isinstance(owner, PackageExport) and is_whole else None


def _placed(project: Project, target: Target | None) -> Cursor | Namespace | PackageExport | None:
    if not isinstance(target, Definition):
        return target if isinstance(target, Namespace | PackageExport) else None
    if not target.is_variable:
        return cursor_of(project, target.path, target.node)
    binding = binding_of(root_of(project, target.path), target.name)
    return binding.declared if binding else None


def _follow(scope: Cursor, way: tuple[int, ...]) -> Binding:
    declared = scope
    for index in way:
        declared = declared.part(index)
    return Binding(declared, scope)


def _table(scope: Cursor, by_block: bool) -> _Table:
    if by_block:
        return scope.noted(_own) if scope.op in (*_NESTING, Op.FUNCTION) else {}
    if scope.op in (Op.FUNCTION, Op.CLASS) or not scope.parent:
        return scope.noted(_assigned)
    is_comprehension = scope.op is Op.BLOCK and scope.holder(Op.LIST, Op.CHOICE)
    return scope.noted(_own) if is_comprehension else {}


def _own(scope: Cursor) -> _Table:
    """The names that a block declares, or that a function, a loop or a `catch` gives its body."""
    if scope.op in (Op.FUNCTION, Op.LOOP, Op.CATCH):
        return dict(_names(scope.part(0).node, (0,)))
    return _first(_declared(scope.node, (), deep=False)) if scope.op is Op.BLOCK else {}


def _loose(scope: Cursor) -> _Table:
    body, way = (scope.part(1), (1,)) if scope.parent else (scope, ())
    return _first((n, w) for n, w in _declared(body.node, way, deep=True, only="let"))


def _assigned(scope: Cursor) -> _Table:
    """In Python, a name that is set anywhere in a function is the function's own."""
    if scope.op is not Op.FUNCTION:
        parts = scope.parts if scope.parent else None
        body = Node(Op.BLOCK, "", tuple(part.node for part in parts)) if parts else scope.node
        return _first(_declared(body, (), deep=True, assigns=True))
    body = scope.part(1).node
    outer = {n.text for part in body.parts if part[:2] == (Op.OTHER, "global") for n in part.parts}
    local = _first(_declared(body, (1,), deep=True, assigns=True))
    return {name: way for name, way in local.items() if name not in outer} | _own(scope)


def _declared(
    node: Node, way: tuple[int, ...], deep: bool, assigns: bool = False, only: str | None = None
) -> Iterator[tuple[str, tuple[int, ...]]]:
    if assigns and node.op in (Op.LOOP, Op.CATCH):
        yield from _names(node.parts[0], (*way, 0))
    for index, part in enumerate(node.parts if node.op in _NESTING else ()):
        if (part.op is Op.DECLARE and only in (None, part.text)) or (
            assigns and part.op is Op.ASSIGN
        ):
            yield from _names(part.parts[0], (*way, index, 0))
        elif deep or (part.op is Op.BLOCK and not part.end):
            yield from _declared(part, (*way, index), deep, assigns, only)


def _names(pattern: Node, way: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    if pattern.op is Op.NAME:
        yield pattern.text, way
    elif pattern.op in _PATTERNS:
        inner = pattern.parts if pattern.op in (Op.OBJECT, Op.LIST) else pattern.parts[:1]
        for index, part in enumerate(inner):
            yield from _names(part, (*way, index))


def _first(found: Iterator[tuple[str, tuple[int, ...]]]) -> _Table:
    return dict(reversed(list(found)))

"""What a name in a script stands for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.nodes import (
    FUNCTIONS,
    field,
    holds,
    last_name,
    parts_of,
    text_of,
)
from checkyourself.languages.imports import imports_of
from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.project.facts import Project, fact

# Stands for any index or computed key.
ANY = "*"
NAMES = frozenset(("identifier", "shorthand_property_identifier"))
_DECLARED = frozenset(("identifier", "shorthand_property_identifier_pattern"))
_BLOCKS = frozenset(("statement_block", "program", "for_statement", "switch_body"))
_MAX_REEXPORTS = 3
# Keeps the time linear in a file that repeats one name thousands of times.
_MAX_OCCURRENCES = 150


class Binding(NamedTuple):
    """A declarator, loop, class or function that declares a name, and where the name is seen."""

    owner: Node
    scope: Node
    # The properties that a pattern takes on the way to the name. An array's are its indexes.
    keys: tuple[str, ...] = ()
    # The position of the owner's parameter, if the name is one.
    parameter: int | None = None
    default: Node | None = None


def binding_of(project: Project, source: Source, name: str, use: Node) -> Binding | None:
    """The nearest declaration of a name that is in scope at `use`."""
    for scope in (use, *ancestors(use)):
        declared: Iterable[tuple[str, Binding]] = _parameters(scope)
        if scope.type in _BLOCKS:
            span = None if scope.parent is None else scope.byte_range
            at = _statements_by_name(project, source.path, span).get(name)
            statement = None if at is None else scope.named_child(at)
            declared = _declared_by(statement, scope) if statement else ()
        for found, binding in declared:
            if found == name:
                return binding
    return None


def occurrences(source: Source, name: str, scope: Node) -> Iterator[Node]:
    """The nodes in a scope that are exactly this name."""
    word = name.encode()
    start = source.text.find(word, scope.start_byte, scope.end_byte) if word else -1
    for _ in range(_MAX_OCCURRENCES):
        if start < 0:
            return
        end = start + len(word)
        node = scope.named_descendant_for_byte_range(start, end)
        if node and node.byte_range == (start, end) and "identifier" in node.type:
            yield node
        start = source.text.find(word, end, scope.end_byte)


def assigned_to(source: Source, name: str, scope: Node) -> Iterator[Node]:
    """The values that a scope assigns to a variable, or to a property of this name."""
    for node in occurrences(source, name, scope):
        target = node.parent if node.type == "property_identifier" else node
        if target and text_of(field(target.parent, "property")) == "value":  # A Vue ref.
            target = target.parent
        holder = target.parent if target else None
        if holder and "assignment_expression" in holder.type:
            value = field(holder, "right")
            if value and not holds(value, node):
                yield value
        elif target and target.type == "public_field_definition":
            yield from filter(None, [field(target, "value")])


def imported(project: Project, source: Source, name: str) -> tuple[Source, Node] | None:
    """The declared name, or the default export's value, that an import of the project's brings."""
    for statement in imports_of(project, source.path):
        for exported, local in statement.names:
            if local == name:
                return _export(project, source.path, statement.specifier, exported, 0)
    return None


def library_of(project: Project, path: str, name: str) -> str:
    """The specifier that a name is imported from, or ""."""
    statements = imports_of(project, path)
    return next((s.specifier for s in statements for _, local in s.names if local == name), "")


def _export(
    project: Project, importer: str, specifier: str, name: str, depth: int
) -> tuple[Source, Node] | None:
    path = resolve_script(project, importer, specifier)
    if path is None:
        return None
    source = parse(project, path)
    if source is None or name == ANY:
        return None
    exports = [node for node in source.root.named_children if node.type == "export_statement"]
    if name == "default":
        defaults = (e for e in exports if any(child.type == name for child in e.children))
        return next(((source, parts_of(export)[-1]) for export in defaults), None)
    if binding := binding_of(project, source, name, source.root):
        return next(((source, node) for node in occurrences(source, name, binding.owner)), None)
    forwards = (e for e in exports if field(e, "source") and depth < _MAX_REEXPORTS)
    found = (
        _export(project, path, last_name(field(export, "source")), name, depth + 1)
        for export in forwards
        if name in text_of(export) or "*" in text_of(export)
    )
    return next(filter(None, found), None)


@fact
def _statements_by_name(
    project: Project, path: str, span: tuple[int, int] | None
) -> dict[str, int]:
    """For each name that a block or the whole file declares, the position of its statement."""
    source = parse(project, path)
    if source is None:
        return {}
    block = source.root.descendant_for_byte_range(*span) if span else source.root
    statements = list(enumerate(block.named_children)) if block else []
    return {name: at for at, node in statements[::-1] for name, _ in _declared_by(node, node)}


def _parameters(scope: Node) -> Iterator[tuple[str, Binding]]:
    """The names that a function, a loop or a `catch` gives its body."""
    if scope.type in FUNCTIONS:
        single = field(scope, "parameter")
        for at, given in enumerate([single] if single else parts_of(field(scope, "parameters"))):
            for name, keys, default in _names_in(field(given, "pattern") or given):
                yield name, Binding(scope, scope, keys, at, default or field(given, "value"))
    elif scope.type in ("for_in_statement", "catch_clause"):
        for name, keys, _ in _names_in(field(scope, "left") or field(scope, "parameter")):
            yield name, Binding(scope, scope, keys)


def _declared_by(statement: Node, scope: Node) -> Iterator[tuple[str, Binding]]:
    statement = field(statement, "declaration") or statement
    if statement.type in ("lexical_declaration", "variable_declaration"):
        for declarator in parts_of(statement):
            for name, keys, default in _names_in(field(declarator, "name")):
                yield name, Binding(declarator, scope, keys, None, default)
    elif statement.type.endswith("_declaration"):
        yield text_of(field(statement, "name")), Binding(statement, scope)


def _names_in(pattern: Node | None) -> Iterator[tuple[str, tuple[str, ...], Node | None]]:
    """Each name in a pattern, with the keys that lead to it and its default value."""
    if pattern is None:
        return
    if pattern.type in _DECLARED:
        yield text_of(pattern), (), None
    elif pattern.type.endswith("assignment_pattern"):
        default = field(pattern, "right")
        yield from ((name, keys, default) for name, keys, _ in _names_in(field(pattern, "left")))
    elif pattern.type.endswith("_pattern"):
        for index, part in enumerate(parts_of(pattern)):
            own: tuple[str, ...] = ()
            if pattern.type == "array_pattern":
                own = (str(index),)
            elif pattern.type == "object_pattern" and part.type != "rest_pattern":
                own = (last_name(field(part, "key") or field(part, "left") or part),)
            inner = field(part, "value") if part.type == "pair_pattern" else part
            yield from ((name, own + keys, default) for name, keys, default in _names_in(inner))

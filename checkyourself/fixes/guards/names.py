"""Makes the names in borrowed code mean at their new place what they meant at the old one."""

from collections.abc import Iterable

from tree_sitter import Node

from checkyourself.fixes.guards.code import Code, Edit, below, names_in
from checkyourself.fixes.guards.imports import copied, from_file, imported
from checkyourself.languages.bindings import Binding, binding_of, target_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.modules import PackageExport

_TYPES = ("interface_declaration", "type_alias_declaration")


def cursor_at(code: Code, node: Node) -> Cursor:
    root = root_of(code.project, code.source.path)
    return root.at(node.start_byte, node.end_byte) or root


def binding_at(code: Code, node: Node, name: str) -> Binding | None:
    return binding_of(cursor_at(code, node), name)


def imports_for(donor: Code, borrowed: Iterable[Node], target: Code, at: Node) -> list[Edit] | None:
    """The imports that the target lacks. None if a name cannot be given its meaning there.

    Names that the borrowed code declares, and its function's, are the caller's to see to.
    """
    nodes, edits = list(borrowed), list[Edit]()
    for name, use in {donor.text(n): n for node in nodes for n in names_in(node)}.items():
        binding = binding_at(donor, use, name)
        if binding and _is_within(binding, [*nodes, *filter(None, [donor.function])]):
            continue
        needed = _import_of(donor, use, name, target, at)
        if needed is None:
            return None
        edits += needed
    return edits


def _is_within(binding: Binding, nodes: list[Node]) -> bool:
    return any(node.start_byte <= binding.declared.start < node.end_byte for node in nodes)


def _import_of(donor: Code, use: Node, name: str, target: Code, at: Node) -> list[Edit] | None:
    """Empty if none is needed."""
    binding, theirs = binding_at(donor, use, name), binding_at(target, at, name)
    found, is_same_file = imported(donor, name), donor.source.path == target.source.path
    if not (binding or found):
        types = (node for node in below(donor.source.root) if node.type in _TYPES)
        is_own_type = not is_same_file and any(donor.text(n.children[1]) == name for n in types)
        return None if theirs or is_own_type else []
    if theirs and theirs.declared.start > at.start_byte and not _is_ready(target, theirs, at):
        return None
    if is_same_file:
        return [] if binding == theirs else None
    if theirs or imported(target, name):
        meanings = (
            target_of(cursor_at(c, n).naming(name)) for c, n in ((donor, use), (target, at))
        )
        return [] if _is_alike(*meanings) else None
    edit = copied(donor, found, target) if found else from_file(donor, name, target)
    return [edit] if edit else None


def _is_ready(target: Code, binding: Binding, at: Node) -> bool:
    """Whether a later declaration has run by then: it is outside the function that uses it."""
    function = target.function
    return (
        function is not None
        and function.start_byte < at.start_byte < function.end_byte <= binding.declared.start
    )


def _is_alike(one: object, other: object) -> bool:
    """Each edge function has its own `corsHeaders`, and its own version of a package."""
    if isinstance(one, PackageExport) and isinstance(other, PackageExport):
        return one.name == other.name
    if isinstance(one, Cursor) and isinstance(other, Cursor) and one != other:
        return (
            one.parent is not None
            and other.parent is not None
            and _kind(one.parent) == _kind(other.parent)
        )
    return one == other


def _kind(declaration: Cursor) -> tuple[object, ...]:
    value = declaration.parts[-1]
    return value.op, value.source.partition("(")[0] if value.source[:1].isalpha() else ""

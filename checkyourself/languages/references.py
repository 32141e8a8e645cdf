"""Every use of a variable, in its own file and under any name in the files that import it."""

from collections.abc import Iterator
from functools import reduce

from checkyourself.languages.bindings import Binding, binding_of, slot_of, target_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Module, Node, Op
from checkyourself.languages.lowered import language_of, module_at
from checkyourself.languages.modules import Namespace
from checkyourself.languages.search import named, named_within
from checkyourself.languages.shapes import ACCESSES, MEMBERS
from checkyourself.project.facts import Project


def occurrences(binding: Binding) -> Iterator[Cursor]:
    """Each place in the file that declares, sets or reads the variable."""
    return _followed(binding, binding.declared.noted(_ways_to_occurrences))


def changes(binding: Binding) -> Iterator[Cursor]:
    """The occurrences that give the variable, or one of its keys, a value."""
    return _followed(binding, binding.declared.noted(_ways_to_changes))


def references(definition: Cursor) -> Iterator[Cursor]:
    """The places that read a declared NAME, or an expression that a module exports.

    A file's root stands for a use that no node shows: the file exports it, so that a framework
    may load it. An IMPORT stands for a module that is loaded as a whole.
    """
    binding = binding_of(definition) if definition.op is Op.NAME else None
    if binding:
        yield from (use for use in occurrences(binding) if not slot_of(use))
    if not binding or not binding.scope.parent:
        yield from _imported(definition)


def _followed(binding: Binding, ways: list[tuple[int, ...]]) -> Iterator[Cursor]:
    return (reduce(Cursor.part, way, binding.scope) for way in ways)


def _ways_to_changes(declared: Cursor) -> list[tuple[int, ...]]:
    binding, ways = binding_of(declared), declared.noted(_ways_to_occurrences)
    uses = zip(ways, _followed(binding, ways), strict=True) if binding else ()
    return [way for way, use in uses if slot_of(use) or _has_key_set(use)]


def _has_key_set(use: Cursor) -> bool:
    access = use.holder(*ACCESSES)
    return access is not None and use.index == 0 and access.is_part(Op.ASSIGN, 0)


def _ways_to_occurrences(declared: Cursor) -> list[tuple[int, ...]]:
    binding = binding_of(declared)
    if binding is None:
        return []
    depth = sum(1 for _ in binding.scope.ancestors())
    uses = (use for use in named_within(binding.scope, declared.text) if use.op is Op.NAME)
    return [
        tuple(step.index for step in (use, *use.ancestors()))[::-1][depth + 1 :]
        for use in uses
        if binding_of(use) == binding
    ]


def _imported(definition: Cursor) -> Iterator[Cursor]:
    project = definition.project
    pending, seen = [(definition.path, _exported_as(definition))], set()
    for path, names in pending:
        if not names:
            continue
        yield root_of(project, path)
        for importer, (source, start, end, bound, is_re_export) in importers_of(project, path):
            if not (bound or is_re_export) and (whole := root_of(project, importer).at(start, end)):
                yield from _through_module(whole, names)
            if (importer, source) not in seen:
                seen.add((importer, source))
                text = project.text(importer)
                is_named = "default" in names or any(name.encode() in text for name in names)
                if is_named:
                    yield from _uses_in(project, importer, definition, names, source)
                if is_named or not bound:
                    pending.append((importer, _passed_on(project, importer, names, source)))


def _exported_as(definition: Cursor) -> frozenset[str]:
    if language_of(definition.path).exports_every_name:
        return frozenset((definition.text,))
    is_variable = definition.op is Op.NAME
    return frozenset(
        name
        for name, node in module_at(definition.project, definition.path).exports.items()
        if (node[:2] == definition.node[:2] if is_variable else node[3:] == definition.span)
    )


def _passed_on(project: Project, path: str, names: frozenset[str], source: str) -> frozenset[str]:
    """The names under which a file exports what it takes from `source` under one of `names`."""
    module = module_at(project, path)
    taken = _taken(module, names, source)
    if language_of(path).exports_every_name:
        return frozenset(taken | (names if source in module.stars else set()))
    renamed = {
        name
        for name, node in module.exports.items()
        if (node.op is Op.NAME and node.text in taken) or _is_one_of(node, names, source)
    }
    return frozenset(renamed | (names - {"default"} if source in module.stars else set()))


def _taken(module: Module, names: frozenset[str], source: str) -> set[str]:
    """A file's own names for them, by an import or from `require`."""
    imported = {key for key, (at, name) in module.imports.items() if at == source and name in names}
    return imported | {key for key, node in module.names.items() if _is_one_of(node, names, source)}


def _is_one_of(node: Node, names: frozenset[str], source: str) -> bool:
    return node.op is Op.MEMBER and node.text in names and node.parts[0][:2] == (Op.IMPORT, source)


def _uses_in(
    project: Project, path: str, definition: Cursor, names: frozenset[str], source: str
) -> Iterator[Cursor]:
    local = _taken(module_at(project, path), names, source)
    for use in named(project, path, local | names):
        is_read = use.op in MEMBERS or (use.op is Op.NAME and not slot_of(use))
        if is_read and target_of(use) == definition:
            yield use


def _through_module(loaded: Cursor, names: frozenset[str]) -> Iterator[Cursor]:
    """`import("./page")` may use any export, and `const page = require("./page")` the default."""
    holder = loaded.holder(Op.DECLARE)
    if loaded.op is not Op.IMPORT and loaded.op is not Op.CALL:
        return
    if holder is None:
        yield from [loaded] if loaded.parent and loaded.parent.parent else []
    elif "default" in names and isinstance(target_of(holder.part(0)), Namespace):
        yield from references(holder.part(0))

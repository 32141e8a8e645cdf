"""Where a function is used: called, handed to another, or given to an element."""

from collections.abc import Iterator
from itertools import chain, islice

from checkyourself.dataflow.backward.flows import Flows
from checkyourself.languages.bindings import binding_of, slot_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.references import occurrences, references
from checkyourself.languages.search import named
from checkyourself.languages.shapes import (
    MEMBERS,
    STORES,
    call_given,
    called_name,
    element_of,
    field_of,
    key_of,
)
from checkyourself.project.facts import Project

# A key is followed by its name alone, which says little of a module with more users than this.
_MAX_IMPORTERS = 8


def variable_of(function: Cursor, flows: Flows) -> Cursor | None:
    """The NAME that a function is declared as, or itself if a module exports it with no name."""
    given = _wrapped(function, flows)
    holder = given.holder(Op.DECLARE, Op.ASSIGN)
    if holder and not key_of(given) and holder.part(0).op is Op.NAME:
        binding = binding_of(holder.part(0))
        return binding.declared if binding else None
    return given if given.parent and not given.parent.parent else None


def uses_of(function: Cursor, flows: Flows) -> Iterator[Cursor]:
    """The expressions that stand for a function, its own text first. See `references`."""
    given, variable = _wrapped(function, flows), variable_of(function, flows)
    pending = [iter([given]), references(variable) if variable else iter(())]
    seen: set[Cursor | str] = set()
    for use in chain.from_iterable(pending):
        if use in seen:
            continue
        seen.add(use)
        yield use
        key = "" if element_of(use) else key_of(use)
        if key and key not in seen:
            seen.add(key)
            pending.append(reads_of_key(use, key))
        pending.append(handed_to(use) if use != given or not variable else iter(()))


def aliases_of(declared: Cursor) -> Iterator[Cursor]:
    """The reads of a variable, and of each variable, parameter and prop that it is handed to."""
    pending, seen = [_reads(declared)], set()
    for use in chain.from_iterable(pending):
        if use not in seen:
            seen.add(use)
            yield use
            pending.append(handed_to(use))


def handed_to(value: Cursor) -> Iterator[Cursor]:
    """The reads of the variable, the parameter or the prop of the project that is given a value."""
    holder, element = value.parent, element_of(value)
    if holder and holder.op in STORES and value.index == 1:
        return _reads(holder.part(0))
    call = element or call_given(value)
    function = value_of(call.part(0)) if call else None
    position = 0 if element else value.index - 1
    for pattern in (
        function.part(0).parts[position:][:1] if function and function.op is Op.FUNCTION else ()
    ):
        if name := field_of(_bare(pattern), key_of(value)) if element else pattern:
            return _reads(_bare(name))
    return iter(())


def _bare(pattern: Cursor) -> Cursor:
    return pattern.part(0) if pattern.op is Op.DEFAULT else pattern


def _reads(name: Cursor) -> Iterator[Cursor]:
    binding = binding_of(name) if name.op is Op.NAME else None
    return references(binding.declared) if binding else iter(())


def _wrapped(function: Cursor, flows: Flows) -> Cursor:
    """The function with its decorators, and the wrappers that keep it what it is."""
    while True:
        call = call_given(function) if function.index == 1 else None
        if function.parent and function.is_part(Op.DECORATED, 0):
            function = function.parent
        elif call and called_name(call) in flows.wrappers:
            function = call
        else:
            return function


def _users_of(project: Project, path: str, seen: set[str]) -> Iterator[str]:
    """A file's importers, and those of the files that re-export it."""
    for importer, statement in importers_of(project, path):
        if not statement.is_re_export:
            yield importer
        elif importer not in seen:
            seen.add(importer)
            yield from _users_of(project, importer, seen)


def reads_of_key(value: Cursor, key: str) -> Iterator[Cursor]:
    """The reads of a key that holds a value, in its file and in those that import it."""
    project = value.project
    importers = dict.fromkeys(_users_of(project, value.path, {value.path}))
    likely = (path for path in importers if key.encode() in project.text(path))
    for path in (value.path, *islice(likely, _MAX_IMPORTERS)):
        for use in named(project, path, (key,)):
            if use.op in MEMBERS and not use.is_part(Op.ASSIGN, 0):
                yield use
            elif use.op is Op.NAME and (slot := slot_of(use)) and slot.keys[-1:] == (key,):
                binding = binding_of(use)
                yield from (o for o in (occurrences(binding) if binding else ()) if not slot_of(o))

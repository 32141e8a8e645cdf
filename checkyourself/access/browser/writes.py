"""The writes that a script makes straight to Supabase or Firestore."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.browser.bindings import NAMES, occurrences
from checkyourself.access.browser.nodes import (
    arguments_of,
    call_of,
    callee_of,
    field,
    function_around,
    holder_of,
    last_name,
    properties_of,
    text_of,
)
from checkyourself.access.browser.values import Value, origins
from checkyourself.languages.syntax import Source, ancestors
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_METHODS = ("update", "upsert", "insert", "set", "add")
_FUNCTIONS = ("updateDoc", "setDoc", "addDoc")
_SUPABASE_TABLE = Regex(r"""\.from\(\s*["'`](\w+)""")
_FIRESTORE_PATH = Regex(r"""\b(?:collection|doc)\(\s*(?:[\w.()]+,\s*)?(["'`][^()]*)""")
_SEGMENT = Regex(r"[,/]")


class Write(NamedTuple):
    call: Node
    table: str
    # True where it can only make a new row.
    creates: bool
    fields: tuple[tuple[str, Value], ...]
    # The code that picks the row: the whole chain of calls, and the document's reference.
    target: str


def writes_in(project: Project, source: Source) -> Iterator[Write]:
    for name in source.nodes_at(_METHODS):
        call = call_of(name) if text_of(name) in (*_METHODS, *_FUNCTIONS) else None
        given = arguments_of(call) if call else []
        if call is None or not given:
            continue
        # Firestore's functions, batches and transactions take the reference first.
        for row, data in ((field(callee_of(call), "object"), given[:1]), (given[0], given[1:2])):
            reference = _reference(project, Value(source, row)) if row and data else ""
            if table := _table_in(reference):
                creates = text_of(name) in ("insert", "add", "addDoc")
                fields = tuple(_fields(project, Value(source, data[0])))
                yield Write(call, table, creates, fields, f"{_chain(call)} {reference}")
                break


def _table_in(reference: str) -> str:
    """The table, or the innermost collection: "orders" for `doc(db, "users", id, "orders", n)`."""
    if table := _SUPABASE_TABLE.search(reference):
        return table[1]
    paths = _FIRESTORE_PATH.findall(reference)
    return _SEGMENT.split(paths[-1].rstrip(", \n"))[::2][-1].strip("\"'` \n") if paths else ""


def _reference(project: Project, row: Value) -> str:
    if row.node.type not in NAMES:
        return text_of(row.node)
    return " ".join(text_of(origin.node) for origin in origins(project, row))


def _chain(call: Node) -> str:
    for above in ancestors(call):
        if above.type not in ("member_expression", "call_expression"):
            break
        call = above
    return text_of(call)


def _fields(project: Project, data: Value) -> Iterator[tuple[str, Value]]:
    """The fields of the objects that the data may be, and those that are added one by one."""
    for origin in origins(project, data):
        if origin.node.type == "object":
            yield from ((name, origin.only(value)) for name, value in properties_of(origin.node))
    scope = function_around(data.node) if data.node.type in NAMES else None
    for use in occurrences(data.source, text_of(data.node), scope) if scope else ():
        holder = holder_of(use.parent or use)
        if (
            holder
            and holder.type == "assignment_expression"
            and field(holder, "left") == use.parent
        ):
            yield last_name(use.parent), data.only(holder.named_children[-1])

"""The writes that a script makes straight to Supabase or Firestore."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import binding_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import changes
from checkyourself.languages.search import calls_named
from checkyourself.languages.shapes import (
    ACCESSES,
    arguments_of,
    call_of,
    called_name,
    chain_of,
    fields_of,
    last_name,
    literal_of,
    receiver_of,
    returns_of,
    stored_in,
    whole_chain,
)
from checkyourself.project.facts import Project

# Each with the command that it can only be, or "" if it may be either.
_COMMANDS = {
    **dict.fromkeys(("insert", "add", "addDoc"), "insert"),
    **dict.fromkeys(("update", "updateDoc"), "update"),
    **dict.fromkeys(("upsert", "set", "setDoc"), ""),
}
_OTHER_FROMS = ("Array", "Buffer", "storage")
_BUILDERS = ("doc", "collection", "query")
_MAX_HOPS = 4


class Write(NamedTuple):
    call: Cursor
    table: str
    # "insert", "update", or empty if it may be either.
    command: str
    fields: tuple[tuple[str, Value], ...]
    # The values that pick the row.
    keys: tuple[Cursor, ...]


def writes_in(project: Project, path: str) -> Iterator[Write]:
    for name, call in calls_named(project, path, _COMMANDS):
        given = arguments_of(call)
        # Firestore's functions, batches and transactions take the reference first.
        for row, data in zip((receiver_of(call), *given[:1]), given, strict=False):
            # Only these take nothing but a reference, so that one is worth following to a caller.
            rows = (
                [o.code for o in origins(row)]
                if row and row.op is Op.NAME and name.endswith("Doc")
                else [row]
            )
            steps = next((found for one in rows if one and _table_in(found := _steps(one))), [])
            if table := _table_in(steps):
                picks = (
                    *steps,
                    *(s for s in chain_of(whole_chain(call)) if s.op is Op.CALL and s != call),
                )
                keys = tuple(key for step in dict.fromkeys(picks) for key in arguments_of(step))
                yield Write(call, table, _COMMANDS[name], tuple(_fields(data)), keys)
                break


def is_database_call(call: Cursor) -> bool:
    """Whether it is a step of a read or a write of a table."""
    return any(_table_in(_steps(row)) for row in (call, *arguments_of(call)[:1]))


def _steps(reference: Cursor, hops: int = 0) -> list[Cursor]:
    """The calls that build a reference, in order, through the variables that hold its parts."""
    chain = chain_of(reference)
    steps = [step for step in chain if step.op is Op.CALL]
    if hops == _MAX_HOPS or _table_in(steps):
        return steps
    # `doc(orders, id)` and `query(orders)` build on their first argument.
    builds_on = arguments_of(steps[0])[:1] if steps and called_name(steps[0]) in _BUILDERS else []
    for base in builds_on or chain[:1]:
        value = value_of(base)
        made = returns_of(value) if value.op is Op.FUNCTION and call_of(base) else [value]
        for code in (code for code in made if code.op is Op.CALL):
            if _table_in(earlier := _steps(code, hops + 1)):
                return earlier + steps[value.op is Op.FUNCTION :]
    return steps


def _table_in(steps: list[Cursor]) -> str:
    """The table, or the innermost collection: "orders" for `doc(db, "users", id, "orders", n)`."""
    segments: list[str] = []
    for step in steps:
        name, given = called_name(step), arguments_of(step)
        if name == "from" and given and last_name(receiver_of(step)) not in _OTHER_FROMS:
            return _segments(given[0])[0]
        if name in ("collection", "doc"):
            path = given if receiver_of(step) else given[1:]
            segments += (segment for part in path for segment in _segments(part))
    return segments[::2][-1] if segments else ""


def _segments(part: Cursor) -> list[str]:
    """One for each step of a path, empty where it varies."""
    if part.op is Op.TEMPLATE:
        return "".join(piece.text for piece in part.parts if piece.op is Op.TEXT).split("/")
    found = origins(part, callers=False) if part.op in (Op.NAME, *ACCESSES) else [Value(part)]
    return ((literal_of(found[0].code) or "") if len(found) == 1 else "").strip("/").split("/")


def _fields(data: Cursor) -> Iterator[tuple[str, Value]]:
    """The fields of the objects that the data may be, and those that are added one by one."""
    for origin in origins(data):
        yield from ((name, origin.only(held)) for name, held in fields_of(origin.code))
    binding = binding_of(data) if data.op is Op.NAME else None
    for use in changes(binding) if binding else ():
        access = use.holder(*ACCESSES)
        if access and not use.index and (held := stored_in(access)):
            yield last_name(access), Value(held)

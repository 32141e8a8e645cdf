"""The tables, columns and functions that a file names through a Supabase client."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.definitions import elements
from checkyourself.database.migrations.steps import table_named
from checkyourself.database.sql.grammar import Name
from checkyourself.database.uses.use import reads_of
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, near
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    arguments_of,
    call_of,
    called_name,
    chain_of,
    field_of,
    fields_of,
    last_name,
    literal_of,
    receiver_of,
    returns_of,
    string_around,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

CALLS = Keywords(
    *(".from(", ".from<", ".table(", ".from_(", ".rpc(", ".rpc<", ".invoke(", ".invoke<"),
    *("/functions/v1/", "/rest/v1/"),
)
_WRITES = ("insert", "update", "upsert")
_FILTERS = frozenset(
    "eq neq gt gte lt lte like ilike is is_ in in_ contains containedBy contained_by overlaps "
    "textSearch text_search not filter order rangeGt rangeGte rangeLt rangeLte".split()
)
_ITEM = Regex(r'(?s)(?:\.\.\.)?(?:\w+\s*:(?!:)\s*)?"?(\w+)"?(?:!\w+)*\s*(?:\((.*)\))?')
_CONDITION = Regex(r"(?:^|[,(])\s*(\w+)(?:->[\w>-]+)?\.(?:not\.)?[a-z]+\.")
_URL = Regex(r"/(functions|rest)/v1/(rpc/)?([\w-]+)(?:\?(.*)|(?=/)|\Z)")
_PARAMETER = Regex(r"(?:^|&)(\w+)=([^&]*)")
_URL_SIGN = Regex(rb"/(?:functions|rest)/v1/")
_MAX_DEPTH = 5


class Reference(NamedTuple):
    # "table", "function", "edge function", or "row" for one that is inserted.
    kind: str
    name: Name
    # Or a function's parameter, or all of a row's columns with commas between.
    column: str
    location: Location
    # It is asked for inside another table's `select`, where a key's name would do as well.
    is_embedded: bool = False


@fact
def references_in(project: Project, path: str) -> tuple[Reference, ...]:
    try:
        return (*_in_calls(project, path), *_in_addresses(project, path))
    except RecursionError:
        return ()


def _in_calls(project: Project, path: str) -> list[Reference]:
    found: list[Reference] = []
    for method, call in calls_named(project, path, ("from", "from_", "table", "rpc", "invoke")):
        receiver, name = receiver_of(call), text_of(argument(call, 0))
        if not (receiver and name):
            continue
        named, location = Name(schema_of(receiver), name), call.part(1).location
        if method == "invoke" and last_name(receiver) == "functions":
            found.append(
                Reference("edge function", Name("", name.split("/")[0].split("?")[0]), "", location)
            )
        elif method == "rpc":
            given = argument(call, 1, "params")
            keys = ["", *(key.text for key in keys_in(given))] if given else [""]
            found += (Reference("function", table_named(named), key, location) for key in keys)
        elif method != "invoke" and last_name(value_of(receiver)) != "storage":
            found += references_of(table_named(named), location, list(calls_on(call)))
    return found


def schema_of(client: Cursor) -> str:
    calls = (step for step in chain_of(value_of(client)) if step.op is Op.CALL)
    for call in calls:
        if called_name(call) == "schema":
            return text_of(argument(call, 0)) or "?"
        options = argument(call, 2)
        settings = field_of(options, "db") if options else None
        if settings and (schema := field_of(settings, "schema")):
            return text_of(schema) or "?"
    return ""


def _in_addresses(project: Project, path: str) -> Iterator[Reference]:
    for text in near(project, path, _URL_SIGN):
        address = text_of(string_around(text), "{}") if text.op is Op.TEXT else ""
        for api, is_rpc, name, query in _URL.findall(address):
            kind = "function" if is_rpc else "edge function" if api == "functions" else "table"
            yield Reference(kind, table := Name("", name), "", text.location)
            for key, value in _PARAMETER.findall(query) if kind == "table" else ():
                if key in ("select", "order"):
                    yield from _selected(table, value.replace("{}", "?"), text.location)
                elif key not in ("limit", "offset", "or", "and", "apikey", "on_conflict"):
                    yield Reference(kind, table, key, text.location)


def calls_on(builder: Cursor, depth: int = 0) -> Iterator[Cursor]:
    """The calls on a builder: here, and through a variable or a function that gives it."""
    while (member := builder.holder(*MEMBERS)) and (call := call_of(member)):
        yield (builder := call)
        if call.text == "await" or called_name(call) in ("then", "execute"):
            return
    function = builder.around(Op.FUNCTION) if builder.is_part(Op.RETURN) else None
    uses = filter(None, map(call_of, reads_of(function))) if function else reads_of(builder)
    for use in uses if not depth else ():
        yield from calls_on(use, depth + 1)


def references_of(table: Name, location: Location, calls: list[Cursor]) -> Iterator[Reference]:
    if not calls or called_name(calls[0]) not in ("select", "delete", *_WRITES):
        return
    yield Reference("table", table, "", location)
    for call in calls:
        method, first = called_name(call), argument(call, 0)
        options = dict(fields_of(call.parts[-1]))
        is_elsewhere = not options.keys().isdisjoint(
            ("foreignTable", "referencedTable", "foreign_table")
        )
        if first is None or is_elsewhere:
            continue
        if method == "select":
            for listed in arguments_of(call):
                yield from _selected(table, text_of(listed, "?"), listed.location)
        elif method in (*_WRITES, "match"):
            yield from (Reference("table", table, key.text, key.location) for key in keys_in(first))
            yield from _whole_rows(table, first) if method == "insert" else ()
            conflict = options.get("onConflict") or options.get("on_conflict")
            for column in filter(None, text_of(conflict).replace(" ", "").split(",")):
                yield Reference("table", table, column, call.parts[-1].location)
        elif method in ("or", "or_"):
            for column in _CONDITION.findall(text_of(first, "?")):
                yield Reference("table", table, column, first.location)
        elif method in _FILTERS and (column := text_of(first).partition("->")[0]):
            *above, column = column.split(".")
            owner = table._replace(name=above[-1]) if above else table
            yield Reference("table", owner, column, first.location, bool(above))


def _selected(
    table: Name, listed: str, at: Location, is_embedded: bool = False
) -> Iterator[Reference]:
    for _, item in elements(listed):
        found = _ITEM.match(item)
        if found and found[2] is not None and found[1] != "count":
            yield Reference("table", inner := table._replace(name=found[1]), "", at, True)
            yield from _selected(inner, found[2], at, True)
        elif found and not item[found.end() :].startswith("?"):
            yield Reference("table", table, found[1], at, is_embedded)


def _whole_rows(table: Name, given: Cursor) -> Iterator[Reference]:
    """Those that the call spells out in full. One in a variable may gain keys on the way."""
    for row in given.parts if given.op is Op.LIST else [given]:
        is_fixed = (part.op is Op.FIELD and not part.text.startswith("[") for part in row.parts)
        if row.op is Op.OBJECT and all(is_fixed):
            yield Reference("row", table, ",".join(part.text for part in row.parts), row.location)


def keys_in(row: Cursor, depth: int = 0) -> Iterator[Cursor]:
    """The fields of a row, or of each of some rows, as far as they are spelled out."""
    row = value_of(row)
    inner: list[Cursor] = []
    if row.op is Op.OBJECT:
        yield from (part for part in row.parts if part.op is Op.FIELD)
        inner = [part for part in row.parts if part.op is Op.SPREAD]
    elif row.op in (Op.LIST, Op.SPREAD, Op.OR):
        inner = row.parts
    elif row.op in (Op.AND, Op.CHOICE, Op.BLOCK):
        inner = row.parts[-1 if row.op is Op.BLOCK else 1 :]
    elif called_name(row) == "map" and (each := argument(row, 0)) and each.op is Op.FUNCTION:
        inner = returns_of(each)
    for part in inner if depth < _MAX_DEPTH else ():
        yield from keys_in(part, depth + 1)


def text_of(cursor: Cursor | None, hole: str = "", depth: int = 0) -> str:
    """A string, through constants. With a `hole`, that stands for each part that is not known."""
    if cursor is None or depth > _MAX_DEPTH:
        return hole
    value = value_of(cursor)
    if value.op in MEMBERS and (field := field_of(value_of(value.part(0)), value.text)):
        return text_of(field, hole, depth + 1)
    if called_name(value) == "join" and (listed := receiver_of(value)):
        items = value_of(listed).parts if value_of(listed).op is Op.LIST else []
        return ",".join(text_of(item, hole, depth + 1) for item in items) or hole
    if hole and (value.op is Op.TEMPLATE or value.node[:2] == (Op.ARITHMETIC, "+")):
        return "".join(text_of(part, hole, depth + 1) for part in value.parts)
    return literal_of(value) or hole

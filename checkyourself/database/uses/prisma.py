"""The calls of Prisma's client, and Drizzle's relational queries, that name a model or a field."""

from collections.abc import Iterator

from checkyourself.database.schema.model import Table
from checkyourself.database.uses.use import Mapped, Use, reads_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    call_of,
    called_name,
    fields_of,
    is_literal,
    last_name,
    receiver_of,
)
from checkyourself.project.facts import Project

# Only these clients have methods so named.
_OWN_METHODS = frozenset(
    "findMany findUnique findUniqueOrThrow findFirst findFirstOrThrow createMany "
    "createManyAndReturn updateManyAndReturn".split()
)
_METHODS = _OWN_METHODS | frozenset(
    "create update upsert delete updateMany deleteMany count aggregate groupBy".split()
)
# The keys that may stand between a model and its fields.
_CLAUSES = frozenset(
    "where select include omit data orderBy cursor distinct by having create update upsert connect "
    "connectOrCreate createMany updateMany deleteMany delete disconnect set AND OR NOT some every "
    "none is isNot _count _sum _avg _min _max columns with".split()
)
_THROUGH = (Op.OBJECT, Op.LIST, Op.SPREAD, Op.AND, Op.OR, Op.CHOICE)


def client_uses(project: Project, path: str, mapped: Mapped) -> Iterator[Use]:
    model = mapped.model
    if not mapped.field:
        for member in named(project, path, {_delegate(model)}):
            method = member.holder(*MEMBERS)
            call = call_of(method) if method else None
            if call and _model_of(call, mapped) is model:
                yield Use(member.location, "a query")
        return
    for name in named(project, path, {mapped.field}):
        if name.op is Op.FIELD or (name.op is Op.TEXT and name.is_part(Op.LIST)):
            yield from _uses_at(name, mapped)
        elif (field := name.holder(Op.FIELD)) and field.span == name.span:
            yield from _uses_at(field, mapped)


def _uses_at(name: Cursor, mapped: Mapped) -> Iterator[Use]:
    for call, keys in _calls_given(name, (), 2):
        is_listed = name.op is Op.FIELD or keys[-1:] in (("by",), ("distinct",))
        if is_listed and keys and _reached(_model_of(call, mapped), keys, mapped) is mapped.model:
            # Drizzle passes over a key that it does not know, and Prisma over one that is left out.
            is_sent = mapped.model.source == "Prisma" and not (
                name.op is Op.FIELD and is_literal(name.part(0), "false")
            )
            yield Use(name.location, "a query", is_sent)


def _calls_given(
    inner: Cursor, keys: tuple[str, ...], hops: int
) -> Iterator[tuple[Cursor, tuple[str, ...]]]:
    """Each call whose argument holds this, with the keys that lead down to it."""
    while outer := inner.holder(*_THROUGH, Op.FIELD):
        inner, keys = outer, (outer.text, *keys) if outer.op is Op.FIELD else keys
    if inner.parent and inner.is_part(Op.CALL, 1):
        yield inner.parent, keys
    for use in reads_of(inner) if hops else ():
        yield from _calls_given(use, keys, hops - 1)


def _model_of(call: Cursor, mapped: Mapped) -> Table | None:
    method, delegate = called_name(call), receiver_of(call)
    if method not in _METHODS or delegate is None or delegate.op not in MEMBERS:
        return None
    options = argument(call, 0)
    has_clause = options is not None and any(
        key in ("where", "data", "by") for key, _ in fields_of(options)
    )
    is_client = last_name(delegate.part(0)).lower().endswith(("prisma", "db", "tx"))
    if not (method in _OWN_METHODS or has_clause or is_client):
        return None
    return _named(delegate.text, mapped)


def _reached(table: Table | None, keys: tuple[str, ...], mapped: Mapped) -> Table | None:
    """The model whose fields stand below these keys. Below a JSON column there is none."""
    for before, key in zip(("", *keys), keys, strict=False):
        relation = next((r for r in table.relations if r.name == key), None) if table else None
        if relation and before:
            table = _named(relation.table.rpartition(":")[2], mapped)
        elif key not in _CLAUSES or (before in ("data", "where") and table and table.column(key)):
            return None
    return table


def _named(name: str, mapped: Mapped) -> Table | None:
    tables = (mapped.model, *mapped.schema.tables)
    own = (table for table in tables if table.source == mapped.model.source)
    return next((table for table in own if name in (table.name, _delegate(table))), None)


def _delegate(model: Table) -> str:
    return model.name[:1].lower() + model.name[1:] if model.source == "Prisma" else model.name

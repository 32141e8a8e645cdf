"""Statements for a real server: what a finding says a stranger can do, and what the app does."""

import re

from checkyourself.access.clients.query import ANY, ME, MINE
from checkyourself.access.clients.usage import function_queries
from checkyourself.access.remedies.intent import ADMIN, VISITOR, Usage, callers_of
from checkyourself.database.buckets import known_buckets
from checkyourself.database.catalog import STORAGE_OBJECTS
from checkyourself.database.sql.grammar import literal, quoted
from tests.benchmarks.fix_server import OWNER, SERVICE, STRANGER, USERS, constant, id_of

_ME, _OTHER, _ADMIN = USERS.values()
_CATEGORIES = {"integer": "N", "bigint": "N", "numeric": "N", "boolean": "B", "inet": "I"}


def harms(server, catalog, finding):
    """Each is (user, set-up, statement). The stranger has no rows, so any that they reach count."""
    names = [member.name for member in finding.members]
    subject = finding.place.split()[0].removeprefix("public.").strip('"')
    if finding.rule == "definer-function-open":
        functions = catalog.functions[("public", subject)].values()
        return [(user, "", _call(f, {}, _OTHER)) for f in functions for user in (None, STRANGER)]
    if finding.rule == "storage-policy-open":
        found = (re.fullmatch(r"(.*) can (\w+) in (.*)", name).groups() for name in names)
        return [(_who(who), *_on_file(bucket, verb, _OTHER)) for who, verb, bucket in found]
    if subject not in server.tables:
        return []
    if finding.rule == "rls-self-escalation":
        return list(_escalations(server, subject, names))
    found = (name.partition(" can ") for name in names)
    return [(_who(who), "", _on_any_row(server, subject, deed)) for who, _, deed in found]


def _who(words):
    return None if words == "anyone" else STRANGER


def _on_any_row(server, table, deed):
    name, columns = f"public.{quoted(table)}", server.tables[table]
    plain = next((c for c in columns.values() if c.category == "D"), list(columns.values())[-1])
    column = deed.removeprefix("read ")
    return {
        "insert": server.insert(table, server.row(table, 7)),
        "update": f"update {name} set {plain.sql} = {plain.others()[0]}",
        "delete": f"delete from {name}",
    }.get(deed, f"select {quoted(column) if column in columns else '*'} from {name}")


def _escalations(server, table, names):
    name, own = f"public.{quoted(table)}", server.where(table, _ME)
    if not names:
        top = {"role": server.tables[table]["role"].others()}
        for rank in (rank for rank in top["role"] if "super" in rank):
            yield _ADMIN, "", server.insert(table, server.row(table, 7) | {"role": rank})
    for column in (server.tables[table][n] for n in names if n in server.tables[table]):
        for value in column.others():
            differs = f"{column.sql} is distinct from {value}"
            yield _ME, "", f"update {name} set {column.sql} = {value} where {own} and {differs}"
            if value.lower() not in (column.default.lower() or "false"):
                chosen = server.row(table, _ME) | {column.name: value}
                yield _ME, f"delete from {name} where {own}", server.insert(table, chosen)


def _on_file(bucket, command, user, name=None):
    name = literal(name or f"{id_of(user)}/a")
    row = f"({literal(bucket)}, {name}, '{id_of(user)}', '{id_of(user)}')"
    add = f"insert into storage.objects (bucket_id, name, owner, owner_id) values {row}"
    where = f"where bucket_id = {literal(bucket)} and name = {name}"
    return (
        ("", add)
        if command == "insert"
        else (
            add,
            {
                "select": f"select from storage.objects {where}",
                "update": f"update storage.objects set metadata = '1' {where}",
                "upsert": f"{add} on conflict (bucket_id, name) do update set metadata = '1'",
                "delete": f"delete from storage.objects {where}",
            }[command],
        )
    )


def _call(function, given, user):
    values = (
        literal(given[name].text)
        if name in given and given[name].kind == "const"
        else constant(kind, _CATEGORIES.get(kind, "S"), user)
        for name, kind in zip(function.parameters, function.types, strict=False)
    )
    typed = (f"{value}::{kind}" for value, kind in zip(values, function.types, strict=False))
    return f"select count(*) from {function.name.sql}({', '.join(typed)})"


def uses(server, project, catalog):
    """Each query of the app, on any table, as each who runs it: (place, probe)."""
    for name, table in catalog.relations.items():
        if name != STORAGE_OBJECTS and (name.schema != "public" or name.name not in server.tables):
            continue
        usage = Usage(project, catalog, table, sorted(known_buckets(catalog)))
        for query in (query for query in usage.queries if query.offset >= 0):
            for caller in usage.callers(query):
                user = _user(caller)
                # Unless the query is for the caller's own row, it must reach another's.
                whose = user if user and usage.is_own(query) else _OTHER
                if usage.holds_files:
                    path = {ME: None, MINE: f"a-{id_of(whose)}"}.get(usage.file_of(query), "a")
                    yield (
                        query.location,
                        (user, *_on_file(query.target, query.command, whose, path)),
                    )
                else:
                    for row in {whose, user or whose}:
                        yield query.location, (user, *_on_rows(server, query, user, row))
    for function in (f for overloads in catalog.functions.values() for f in overloads.values()):
        for query in (q for q in function_queries(project, catalog, function) if q.offset >= 0):
            for user in map(_user, callers_of(project, query)):
                yield query.location, (user, "", _call(function, dict(query.values), user or _ME))


def servers_uses(server, project, catalog):
    """Each deed on each table, and the app's queries with no token, by the service key."""
    for table in server.tables:
        for deed in ("read", "insert", "update", "delete"):
            for role in (SERVICE, OWNER):
                yield table, (role, "", _on_any_row(server, table, deed))
        known = catalog.relations.get(("public", table))
        for query in Usage(project, catalog, known).queries if known else ():
            if query.offset >= 0 and query.has_token is False:
                yield query.location, (SERVICE, *_on_rows(server, query, _ME, _ME))


def _user(caller):
    return None if caller == VISITOR else _ADMIN if caller == ADMIN else _ME


def _on_rows(server, query, user, whose):
    table, columns = query.target, server.tables[query.target]
    name, is_mine = f"public.{quoted(table)}", any(v == ME for _, v in query.filters)
    whose = (user or whose) if is_mine else whose
    where = server.where(table, whose)
    read = ", ".join(quoted(c) if c in columns else c for c in query.reads if c in (*columns, ANY))
    if query.command == "select":
        return "", f"select {'count(*)' if query.is_probe else read} from {name} where {where}"
    returning = f" returning {read}" if read else ""
    if query.command == "delete":
        return "", f"delete from {name} where {where}{returning}"
    given = dict(query.values)
    if ANY in given:
        given = {c: given[ANY] for c in columns if not columns[c].is_key} | given
    values = {c: _value(columns[c], given[c], user, whose) for c in given if c in columns}
    if query.command == "update":
        changes = ", ".join(f"{quoted(c)} = {value}" for c, value in values.items())
        return "", f"update {name} set {changes} where {where}{returning}"
    needed = (c for c in columns.values() if c.required and not c.has_default)
    add = server.insert(table, {c.name: server.row(table, whose)[c.name] for c in needed} | values)
    if query.command == "insert":
        return f"delete from {name} where {where}", add + returning
    keys = ", ".join(column.sql for column in columns.values() if column.is_primary)
    changes = ", ".join(f"{quoted(c)} = excluded.{quoted(c)}" for c in values)
    return "", f"{add} on conflict ({keys}) do update set {changes}{returning}"


def _value(column, known, user, whose):
    if known.kind in ("const", "null"):
        return literal(known.text) if known.kind == "const" else "null"
    if known == ME:
        return literal(id_of(user or whose))
    return column.start(whose) if column.is_key else column.others()[0]

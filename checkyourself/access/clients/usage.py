"""All that is asked of one table, bucket or function with a user's rights."""

from collections.abc import Iterator

from checkyourself.access.clients.calls import queries_in, unread
from checkyourself.access.clients.in_sql import (
    queries_in_function,
    queries_in_rules,
    queries_in_view,
)
from checkyourself.access.clients.query import ANY, ME, OTHER, Query
from checkyourself.database.catalog import Catalog, Function, Relation
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE, PAGE
from checkyourself.project.regex import Regex

_CALLS = Keywords(".from(", ".from<", ".table(", ".from_(", ".rpc(", ".rpc<", "postgres_changes")
_ADDRESSES = Keywords("/rest/v1/", "/storage/v1/object/")
_MENTIONS = Keywords("supabase", ignore_case=True)
# Clients in languages that are not read.
_UNREAD = (".dart", ".swift", ".kt", ".java", ".cs", ".go", ".rb", ".php", ".rs", *PAGE)
_COMPUTED = Regex(
    rb"""(?:\.(?:from_?|table)\(\s*[^\s"'()][^()]*\)\s*\.(?:select|insert|up|delete|remove)"""
    rb"""|\.rpc\(\s*[^\s"'])""",
    linear=True,
)
_EMBEDS = Regex(rb"""select\(\s*(?:["'`][^"'`()]*\(|[^\s"'`)])""", linear=True)
_GENERATED_TYPES = b"Row: {"


def table_queries(
    project: Project, catalog: Catalog, table: Relation, only_writes: bool = False
) -> list[Query]:
    """With `only_writes`, plain reads may be left out, which saves following them."""
    name = table.name.name
    found = [q for q in _named(project, "table", name, only_writes) if not q.embedded_in]
    found += () if only_writes else _embedded(project, catalog, table)
    return found + [q for q in _indirect(project, catalog, name) if q[1:3] == ("table", name)]


def function_queries(project: Project, catalog: Catalog, function: Function) -> list[Query]:
    name = function.name.name
    indirect = (q for q in _indirect(project, catalog, name) if q[1:3] == ("function", name))
    return [*_named(project, "function", name), *indirect]


def bucket_queries(project: Project, bucket: str) -> list[Query]:
    return list(_named(project, "bucket", bucket))


@fact
def has_client_code(project: Project) -> bool:
    """Without any, the app is somewhere else, and nothing shows what it needs."""
    paths = shipped(project, project.containing(_CALLS, CODE))
    # An edge function seldom has a user's rights, and finding that out takes time.
    ordered = sorted(paths, key=lambda path: ("supabase/" in path, len(project.text(path))))
    return any(queries_in(project, path, "", False) for path in ordered)


@fact
def _named(project: Project, kind: str, name: str, only_writes: bool = False) -> tuple[Query, ...]:
    found = [query for query in _possible(project, name, only_writes) if query.kind == kind]
    computed = [query._replace(target=name) for query in found if query.target == ANY]
    return (
        *(query for query in found if query.target == name),
        *(computed if computed and _is_quoted(project, name) else ()),
        *_not_read(project, kind, name),
    )


def _possible(project: Project, name: str, only_writes: bool) -> Iterator[Query]:
    for path in shipped(project, project.containing(_CALLS, CODE)):
        if name.encode() in project.text(path) or _computes_a_name(project, path):
            yield from queries_in(project, path, name, only_writes)


@fact
def _computes_a_name(project: Project, path: str) -> bool:
    return bool(_COMPUTED.search(project.text(path)))


def _is_quoted(project: Project, name: str) -> bool:
    """A computed name may be any that the code holds as a string, other than in a query."""
    spellings = [f"{quote}{name}{quote}".encode() for quote in "\"'`"]
    texts = map(project.text, shipped(project, project.with_suffix(*CODE)))
    return any(
        text.count(quoted) > text.count(b"from(" + quoted) + text.count(b"rpc(" + quoted)
        for text in texts
        if _GENERATED_TYPES not in text
        for quoted in spellings
    )


def _not_read(project: Project, kind: str, name: str) -> Iterator[Query]:
    """A request by address, or from another language, may do anything to what it names."""
    by_address = (f"/rest/v1/{name}", f"/rest/v1/rpc/{name}", f"/storage/v1/object/{name}")
    searches = (
        (project.containing(_ADDRESSES, (*CODE, *_UNREAD)), by_address),
        (project.containing(_MENTIONS, _UNREAD), (f'"{name}"', f"'{name}'")),
    )
    for paths, spellings in searches:
        for path in shipped(project, paths):
            text = project.text(path)
            at = max(text.find(spelling.encode()) for spelling in spellings)
            if at >= 0:
                start = Query(
                    locate(path, text, at, at), kind, name, "execute", values=((ANY, OTHER),)
                )
                yield from [start] if kind == "function" else unread(start)


def _embedded(project: Project, catalog: Catalog, table: Relation) -> Iterator[Query]:
    """Its rows that come with another table's, under its own name or that of a key to it."""
    keys = {
        (other.name.name, column.name)
        for other in catalog.relations.values()
        for column in other.columns.values()
        if column.references in (table.name, ("", table.name.name))
    }
    primary = [column.name for column in table.columns.values() if column.primary]
    for name in sorted({table.name.name, *(other for other, _ in keys)}):
        for query in (query for query in _selects_with(project, name) if query.embedded_in):
            if query.target == table.name.name or (query.embedded_in, query.target) in keys:
                is_mine = any(v == ME and (query.embedded_in, c) in keys for c, v in query.filters)
                filters = tuple((column, ME) for column in primary if is_mine)
                yield query._replace(target=table.name.name, filters=filters)


@fact
def _selects_with(project: Project, name: str) -> tuple[Query, ...]:
    paths = shipped(project, project.containing(_CALLS, CODE))
    texts = ((path, project.text(path)) for path in paths)
    likely = (path for path, text in texts if name.encode() in text and _EMBEDS.search(text))
    return tuple(query for path in likely for query in queries_in(project, path, name, False))


def _indirect(project: Project, catalog: Catalog, name: str) -> Iterator[Query]:
    """Those of policies and triggers, and of the functions and views that the app asks for."""
    yield from queries_in_rules(catalog)
    for function in (f for overloads in catalog.functions.values() for f in overloads.values()):
        if not function.definer and name in function.body.lower():
            for call in _named(project, "function", function.name.name):
                mine = frozenset(key for key, value in call.values if value == ME)
                yield from (_from(call, q) for q in queries_in_function(catalog, function, mine))
    for view in (view for view in catalog.relations.values() if name in view.query.lower()):
        inside = queries_in_view(catalog, view.query, view.origin)
        needed = [query for query in inside if view.invoker or query.kind == "function"]
        for read in _named(project, "table", view.name.name) if needed else ():
            yield from (through_view(read, query) for query in needed)


def through_view(read: Query, inner: Query) -> Query:
    """A view's own query, with the filters of a read of the view."""
    return _from(read, inner)._replace(filters=(*inner.filters, *read.filters))


def _from(outer: Query, inner: Query) -> Query:
    return inner._replace(location=outer.location, offset=outer.offset)

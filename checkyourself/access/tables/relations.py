"""Who may do what with the tables, views, buckets and functions that a database's API serves."""

from collections.abc import Iterator
from functools import reduce

from checkyourself.access.tables.audiences import VERBS, Audience, rights_of
from checkyourself.database.bodies import functions_called, is_understood, knows_caller
from checkyourself.database.buckets import known_buckets
from checkyourself.database.catalog import (
    ANON,
    CLIENTS,
    NOWHERE,
    STORAGE_OBJECTS,
    Catalog,
    Function,
    Origin,
    Relation,
    holds,
)
from checkyourself.database.databases import Database, client_outcomes
from checkyourself.database.effects import Write, effects_of
from checkyourself.database.logic.evaluator import Evaluator
from checkyourself.database.logic.routines import TooLong
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.values import Atom, certain
from checkyourself.database.logic.ways import ALWAYS, GATED, NEVER, Ways, all_of, open_ways
from checkyourself.database.reach import existing_rows, is_granted, is_served, new_rows, served
from checkyourself.database.replay.doubts import doubt_about
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.script import without_comments
from checkyourself.database.sql.terms import UNREADABLE
from checkyourself.database.supabase import queried_tables
from checkyourself.database.views import shows_strangers, written_through
from checkyourself.model.access import TableRights
from checkyourself.project.facts import Project

NOT_CALLABLE = ("trigger", "event_trigger", "procedure")
_MAX_DEPTH = 8


def database_rights(project: Project) -> Iterator[TableRights]:
    known = set()
    for likeliest, *others in client_outcomes(project):
        known |= {name.name for name in likeliest.catalog.relations}
        elsewhere = [{r[:2]: r[4:7] for r in rights_in(other)} for other in others]
        for rights in rights_in(likeliest):
            if any(found.get(rights[:2], rights[4:7]) != rights[4:7] for found in elsewhere):
                rights = _doubted(rights, "It depends on the order in which scripts were run.")
            yield rights
    for name in sorted(queried_tables(project) - known):
        yield rights_of("table", name, None, {}, "The app queries it, and no SQL here creates it.")


def _doubted(rights: TableRights, doubt: str) -> TableRights:
    standing = rights.standing if rights.user else rights_of("", "", None, {}, doubt).standing
    return rights._replace(standing=standing, doubt=rights.doubt or doubt)


def rights_in(database: Database) -> Iterator[TableRights]:
    for relation in served(database):
        is_reached = any(is_granted(database, relation, r, c) for r in CLIENTS for c in VERBS)
        if relation.name != STORAGE_OBJECTS and is_reached:
            yield relation_rights(database, relation)
    for name, origin in known_buckets(database.catalog).items():
        yield bucket_rights(database.catalog, name, origin)
    for overloads in database.catalog.functions.values():
        found = filter(None, (function_rights(database, f) for f in overloads.values()))
        yield from sorted(found, key=lambda r: (not r.visitor, not r.user))[:1]


def relation_rights(database: Database, relation: Relation) -> TableRights:
    held = {
        verb: min(_audience(role, _rows(database, relation, role, command)) for role in CLIENTS)
        for command, verb in VERBS.items()
    }
    origins = (relation.origin, *(policy.origin for policy in relation.policies.values()))
    place = next((o.location for o in (*origins, relation.secured) if o != NOWHERE), None)
    kind = "table" if relation.kind == "table" else "view"
    return rights_of(kind, str(relation.name), place, held, _doubt(database.catalog, relation))


def visitor_is_refused(project: Project, table: str, command: str) -> bool:
    """Whether the SQL leaves someone who is signed out no way at all to run the command."""
    found = [
        (database, relation)
        for outcomes in client_outcomes(project)
        for database in outcomes
        if (relation := database.catalog.relation(Name("", table))) and relation.kind == "table"
    ]
    return bool(found) and not any(
        _doubt(database.catalog, relation) or _rows(database, relation, ANON, command)
        for database, relation in found
    )


def _audience(role: str, ways: Ways) -> Audience:
    if open_ways(ways):
        return Audience.VISITOR if role == ANON else Audience.USER
    return Audience.OWNER if ways else Audience.NOBODY


def _rows(database: Database, relation: Relation, role: str, command: str, depth: int = 0) -> Ways:
    catalog = database.catalog
    if depth > _MAX_DEPTH or not (depth or is_granted(database, relation, role, command)):
        return NEVER
    if relation.kind != "table":
        return _view_rows(database, relation, role, command, depth)
    if relation.row_security is False:
        return ALWAYS
    return (new_rows if command == "insert" else existing_rows)(catalog, relation, role, command)


def _view_rows(database: Database, view: Relation, role: str, command: str, depth: int) -> Ways:
    catalog, query = database.catalog, query_from(view.query)
    if command != "select" and not written_through(catalog, view):
        return NEVER
    shown = ALWAYS if shows_strangers(catalog, view, role) else GATED
    sources = (s.table for s in query.sources if s.table) if query and view.invoker else ()
    tables = filter(None, map(catalog.relation, sources))
    return reduce(all_of, (_rows(database, t, role, command, depth + 1) for t in tables), shown)


def _doubt(catalog: Catalog, relation: Relation) -> str:
    if unfollowed := doubt_about(catalog, relation):
        return f"The SQL at {unfollowed.origin} may change this, and was not followed."
    if relation.query and query_from(relation.query) is None:
        return "Its query could not be read."
    if relation.kind == "table" and relation.row_security is None:
        return "The SQL here does not say whether its row security is on."
    if relation.origin == NOWHERE and relation.name != STORAGE_OBJECTS:
        return "It was made outside the repository, and may have other policies."
    for policy in relation.policies.values() if relation.row_security else ():
        texts = [text for text in (policy.using, policy.check) if text]
        helpers = functions_called(catalog, " ".join(texts))
        if UNREADABLE in map(expression, texts) or not all(map(is_understood, helpers)):
            return f"The condition at {policy.origin} could not be read."
    return ""


def bucket_rights(catalog: Catalog, name: str, origin: Origin) -> TableRights:
    held = {
        verb: min(_audience(role, _files(catalog, name, role, command)) for role in CLIENTS)
        for command, verb in VERBS.items()
    }
    objects, bucket = catalog.relations.get(STORAGE_OBJECTS), catalog.buckets.get(name)
    doubt = _doubt(catalog, objects) if objects else ""
    if bucket and bucket.public:
        held["read"] = Audience.VISITOR
    elif not bucket and held["read"] is not Audience.VISITOR:
        doubt = doubt or "No SQL here creates it, so it may be public."
    return rights_of("bucket", name, origin.location, held, doubt)


def _files(catalog: Catalog, bucket: str, role: str, command: str) -> Ways:
    objects = catalog.relations.get(STORAGE_OBJECTS)
    allowed, limit = NEVER, ALWAYS
    for policy in objects.policies.values() if objects else ():
        text = (policy.check or policy.using) if command == "insert" else policy.using
        if not text or not policy.applies(role, command):
            continue
        value = certain(Atom("const", bucket))
        scope = Scope(catalog, variables=dict.fromkeys(("bucket_id", "objects.bucket_id"), value))
        try:
            ways = Evaluator(catalog, role).truth(expression(text), scope).true
        except (TooLong, RecursionError):
            ways = GATED
        allowed, limit = (
            (allowed | ways, limit) if policy.permissive else (allowed, all_of(limit, ways))
        )
    return ALWAYS if objects and objects.row_security is False else all_of(allowed, limit)


def callers_of(database: Database, function: Function) -> list[str]:
    """The client roles for which the API runs it."""
    granted = (role for role in CLIENTS if holds(function.grants, role, "execute"))
    is_callable = function.returns not in NOT_CALLABLE
    return [role for role in granted if is_callable and is_served(database, function.name, role)]


def function_rights(database: Database, function: Function) -> TableRights | None:
    """One that runs with its caller's rights can do no more than its tables allow."""
    catalog, audience, doubt = database.catalog, Audience.OWNER, ""
    roles = callers_of(database, function)
    asks = knows_caller(catalog, without_comments(function.body))
    for role in roles if function.definer else ():
        effects = effects_of(catalog, function, role) if is_understood(function) else None
        if effects is None:
            doubt = "Its body could not be read."
        elif not asks or any(not (isinstance(e, Write) and e.own) for e in effects):
            audience = min(audience, _audience(role, ALWAYS))
    place = function.origin.location
    held = {"call": audience}
    return rights_of("function", str(function.name), place, held, doubt) if roles else None

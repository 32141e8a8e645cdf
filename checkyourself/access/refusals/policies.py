"""Queries, made with a user's rights, that no policy lets through."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import is_live
from checkyourself.access.clients.audience import ADMINS, audience_of, is_behind_sign_in
from checkyourself.access.clients.keys import Key, certain_key, signs_in
from checkyourself.access.clients.query import ME
from checkyourself.access.clients.values import known
from checkyourself.access.refusals.intent import is_done_by_customers
from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.access.refusals.requests import Request
from checkyourself.access.remedies.admins import is_admin_test
from checkyourself.database.catalog import ANON, CLIENTS, SIGNED_IN, Catalog, Policy, Relation
from checkyourself.database.files import SQL
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.logic.ways import Ways
from checkyourself.database.meaning import holds_users
from checkyourself.database.reach import existing_rows, new_rows
from checkyourself.database.recursion import recursing_policy
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import ANY
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import argument, called_name, is_literal
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_GRANT = Keywords("grant", ignore_case=True)
_GRANTS_ACCOUNTS = Regex(rb'(?i)\bgrant\b[^;]*(?:auth"?\."?users|tables\s+in\s+schema\s+"?auth)')


def refused_by_policies(
    project: Project, catalog: Catalog, request: Request, table: Relation, others: list[Request]
) -> Iterator[Refusal]:
    if not table.row_security:
        return
    start = Refusal(Why.NO_POLICY, request.table, request.command, request.start.part(1).location)
    for found in _refusals(project, catalog, start, request, table, others):
        keys = (Key.PUBLIC,) if found.why is Why.NO_TOKEN else (Key.USER, Key.PUBLIC)
        if certain_key(request.client) in keys:
            yield found
            return


def _refusals(
    project: Project,
    catalog: Catalog,
    start: Refusal,
    request: Request,
    table: Relation,
    others: list[Request],
) -> Iterator[Refusal]:
    command = "insert" if request.command == "upsert" else request.command
    policies = _allowing(table, command)
    start = start._replace(by=(policies[0] if policies else table).origin.location)
    if cycle := recursing_policy(catalog, table, command):
        looped, policy = cycle
        by = policy.origin.location
        yield start._replace(why=Why.RECURSION, table=looped.name.name, name=policy.name, by=by)
    if not policies:
        yield start
    if (found := _reading_accounts(catalog, table, command)) and not _shares_accounts(project):
        name, by = found[0].name.name, found[1].origin.location
        yield start._replace(why=Why.READS_ACCOUNTS, table=name, name=found[1].name, by=by)
    if policies and _needs_to_read(request) and not _allowing(table, "select"):
        yield start._replace(why=Why.NO_READ)
    is_for_users = not _ways(catalog, table, ANON, command)
    if is_for_users and not signs_in(project) and is_live(request.start):
        yield start._replace(why=Why.NO_SESSION)
    if is_for_users and not file_info(project, request.start.path).runs_in_browser(
        request.start.start
    ):
        yield start._replace(why=Why.NO_TOKEN)
    if command != "select" and _are_for_admins(catalog, policies):
        earlier = (o for o in others if o.command == "insert" and o.shares_function(request))
        added = [o.table for o in earlier if _anyone_may_add(catalog, o.table)]
        if is_done_by_customers(request.start, added):
            yield start._replace(why=Why.ADMINS_ONLY)
    if command in ("update", "delete") and _reaches_for_others(project, catalog, request, table):
        yield start._replace(why=Why.OWNERS_ONLY)
    if command == "insert" and any(called_name(step) == "select" for step in request.steps):
        is_hidden = _are_for_admins(catalog, _allowing(table, "select"))
        is_open = is_hidden and _anyone_may_add(catalog, request.table)
        is_open = is_open or _has_no_owner(catalog, request, table)
        if is_open and is_done_by_customers(request.start, [request.table]):
            yield start._replace(why=Why.READ_BACK)


def _reading_accounts(
    catalog: Catalog, table: Relation, command: str, seen: tuple[Name, ...] = ()
) -> tuple[Relation, Policy] | None:
    """A policy's subquery has the caller's rights, which are checked before any row is."""
    policies = [p for p in table.policies.values() if p.applies(SIGNED_IN, command)]
    texts = [(p.check or p.using) if command == "insert" else p.using for p in policies]
    # The planner drops the alternatives to a plain `true`.
    if not table.row_security or table.name in seen or "true" in map(str.lower, texts):
        return None
    for policy, text in zip(policies, texts, strict=True):
        names = expression(text).tables() if text else set()
        if ACCOUNTS in names:
            return table, policy
        for other in filter(None, map(catalog.relation, sorted(names))):
            if not seen and (found := _reading_accounts(catalog, other, "select", (table.name,))):
                return found
    return None


@fact
def _shares_accounts(project: Project) -> bool:
    texts = map(project.text, project.containing(_GRANT, SQL))
    return any(map(_GRANTS_ACCOUNTS.search, texts))


def _needs_to_read(request: Request) -> bool:
    """To pick rows by a filter, or to look for a conflict, is to read them."""
    is_filtered = any(called_name(step) in ("eq", "in", "match") for step in request.steps)
    return request.command == "upsert" or (request.command in ("update", "delete") and is_filtered)


def _has_no_owner(catalog: Catalog, request: Request, table: Relation) -> bool:
    """Visitors may add the row and only its owner read it, and the app names none for a guest."""
    ways = [way for way in _ways(catalog, table, SIGNED_IN, "select") if not way.gated]
    if _ways(catalog, table, ANON, "select") or not _ways(catalog, table, ANON, "insert"):
        return False
    if (
        not ways
        or not all(way.owners for way in ways)
        or any(t.before for t in table.triggers.values() if "insert" in t.events)
    ):
        return False
    owners = {owner for way in ways for owner in way.owners}
    given = [field.part(0) for field in request.fields if field.text in owners]
    if given:
        is_optional = all(
            v.op in (Op.OR, Op.CHOICE) and is_literal(v.part(-1), "null") for v in given
        )
        return (
            is_optional
            and is_behind_sign_in(request.start.project, request.start.path, request.start.start)
            is False
        )
    is_whole = (
        request.data is not None
        and request.data.op is Op.OBJECT
        and all(part.op is Op.FIELD for part in request.data.parts)
    )
    return is_whole and not any(table.columns[o].default for o in owners if o in table.columns)


def _allowing(table: Relation, command: str) -> list[Policy]:
    return [
        policy
        for policy in table.policies.values()
        if policy.permissive and any(policy.applies(role, command) for role in CLIENTS)
        if (policy.using or policy.check).lower() not in ("", "false")
    ]


def _ways(catalog: Catalog, table: Relation, role: str, command: str) -> Ways:
    return (new_rows if command == "insert" else existing_rows)(catalog, table, role, command)


def _are_for_admins(catalog: Catalog, policies: list[Policy]) -> bool:
    return all(is_admin_test(catalog, policy.using or policy.check) for policy in policies)


def _anyone_may_add(catalog: Catalog, name: str) -> bool:
    table = catalog.relation(Name("", name))
    ways = (way for role in CLIENTS if table for way in _ways(catalog, table, role, "insert"))
    return any(not way.gated for way in ways)


def _reaches_for_others(
    project: Project, catalog: Catalog, request: Request, table: Relation
) -> bool:
    """A page changes one of the rows that it lists, where each user may change only their own."""
    if not all(way.owners for way in _ways(catalog, table, SIGNED_IN, request.command)):
        return False
    keys = [argument(step, 1) for step in request.steps if called_name(step) in ("eq", "in")]
    readers = (policy.using for policy in _allowing(table, "select"))
    shows_admins = any(is_admin_test(catalog, test) for test in readers)
    if not (keys and (shows_admins or holds_users(table))):
        return False
    if not all(key and known(key) != ME for key in keys):
        return False
    if holds_users(table):
        found = [origin for key in keys if key for origin in origins(key)]
        if any(ANY in origin.keys and origin.keys[-1] in table.columns for origin in found):
            return True
    audience = audience_of(project, request.start.path, request.start.start)
    return shows_admins and audience == {ADMINS}

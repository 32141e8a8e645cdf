"""Which tables have owners, as the project's handlers and schema show between them."""

from collections import Counter
from typing import NamedTuple

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import (
    holds_accounts,
    is_holder_key,
    is_id,
    routes_to_tenants,
    routes_to_users,
)
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import columns_of
from checkyourself.database.schema.model import table_key
from checkyourself.database.schema.owners import Route
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import QUERIES, WRITES, Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import REST, SOME, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary.people import is_record_of_who, is_sole_owner
from checkyourself.vocabulary.words import snake


class Habits(NamedTuple):
    """What handlers do with each table. Tables are named by `table_key`."""

    # Some handler keeps callers to their own rows.
    limited: frozenset[str]
    # Even a handler for admins does, so each admin has rows of their own.
    limited_for_admins: frozenset[str]
    # New rows are marked with the caller.
    stamped: frozenset[str]
    # Some handler shows everyone's rows to any caller.
    listed: frozenset[str]
    # Those whose rows more handlers show to their owners alone than to others, or as many.
    hidden: frozenset[str]
    # The columns by which callers are kept to their own rows.
    owner_columns: frozenset[str]
    # Anyone sees their rows, and a handler keeps adding or changing them to admins.
    curated: frozenset[str]
    # New rows name the caller as their user or owner, which tells as much where no schema does.
    signed: frozenset[str]


@lesson
def habits(project: Project) -> Habits:
    limited, for_admins, stamped, listed, hidden, columns, managed, signed = (
        set[str]() for _ in Habits._fields
    )
    to_owners, to_others, in_question = Counter[str](), Counter[str](), Counter[str]()
    for handler in all_handlers(project):
        limits = _limits(project, handler)
        limited.update(table_key(table) for table, _ in limits)
        columns.update(snake(name) for table, name in limits if is_holder_key(project, table, name))
        if purpose.is_for_admins(handler):
            for_admins.update(table_key(table) for table, _ in limits)
        for table, is_kept, by_id in _shown(project, handler):
            (to_owners if is_kept else in_question if by_id else to_others)[table] += 1
        for effect in handler.doing(*QUERIES):
            marks = [field.column for field in effect.values if field.tainted_by(Source.SESSION)]
            if effect.action is Action.INSERT and any(map(is_sole_owner, marks)):
                signed.add(table_key(effect.target))
            if any(is_holder_key(project, effect.target, column) for column in marks):
                stamped.add(table_key(effect.target))
            elif _lists_for_anyone(project, handler, effect):
                listed.add(table_key(effect.target))
            if effect.action in WRITES and ties.is_by_admin(effect):
                managed.add(table_key(effect.target))
    # That a user can ask for any row by its id is no evidence by itself: it may be the slip.
    to_others.update({table: in_question[table] for table in listed})
    hidden.update(table for table, count in to_owners.items() if count >= to_others[table])
    curated = managed & listed - limited
    found = limited, for_admins, stamped, listed, hidden, columns, curated, signed
    return Habits(*map(frozenset, found))


def _shown(project: Project, handler: Handler) -> set[tuple[str, bool, bool]]:
    """Each table whose rows it sends to ordinary callers, whether they are their own, and whether
    a user picks one by its id.
    """
    return {
        (table_key(read.target), _is_own(handler, read), _is_by_id(project, read))
        for read in handler.doing(Action.READ)
        if read.privileged and not ties.is_trusted(read) and flows.returns(handler, read)
    }


def _is_by_id(project: Project, read: Effect) -> bool:
    return read.guards.signed_in and [is_id(project, read, key) for key in read.keys] == [True]


def _is_own(handler: Handler, read: Effect) -> bool:
    return bool(read.tainted_by(Source.SESSION)) or ties.is_tied_to_caller(handler, read)


def _limits(project: Project, handler: Handler) -> list[tuple[str, str]]:
    """Each table and column that it filters by, or compares with, the caller."""
    filtered = [
        (effect.target, key.column)
        for effect in handler.doing(*QUERIES)
        for key in effect.keys
        if key.tainted_by(Source.SESSION) and key.column != "id"
    ]
    compared = (g for g, _ in handler.enforced() if g.kind is GuardKind.OWNER and g.subject)
    return filtered + [
        (g.subject, g.names[0]) for g in compared if is_holder_key(project, g.subject, g.names[0])
    ]


def _lists_for_anyone(project: Project, handler: Handler, effect: Effect) -> bool:
    if effect.action is not Action.READ or ties.is_trusted(effect):
        return False
    picked = any(
        is_id(project, effect, key) or key.tainted_by(Source.SESSION, Source.ROW)
        for key in effect.keys
    )
    return not picked and not {"", REST, SOME}.isdisjoint(flows.returns(handler, effect))


@lesson
def has_owner(project: Project, table: str) -> bool:
    """Whether handlers keep its rows to their owners, or its keys say whose each one is."""
    known = habits(project)
    if table_key(table) in known.limited | known.signed or any(
        is_sole_owner(name) or snake(name) in known.owner_columns
        for name in columns_of(project, table)
    ):
        return True
    if holds_accounts(project, table):
        return False
    to_users = (route for route in routes_to_users(project, table) if _is_owning(project, route))
    routes = (*to_users, *routes_to_tenants(project, table))
    return any(route.is_required or _is_under_kept(project, route) for route in routes)


def _is_under_kept(project: Project, route: Route) -> bool:
    """Handlers keep a parent on the way to its owner. Many ORMs let any key be null by default."""
    parents = (schema_of(project).table(table) for table in route.tables[:-1])
    return any(parent and table_key(parent.name) in habits(project).limited for parent in parents)


def _is_owning(project: Project, route: Route) -> bool:
    """Who wrote or approved a row does not own it, unless handlers keep its parent to them."""
    return _is_under_kept(project, route) or not is_record_of_who(route.columns[-1])

"""Which tables have owners, as the project's handlers and schema show between them."""

from typing import NamedTuple

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import is_holder_key, is_id
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary.people import is_sole_owner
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
    # The columns by which callers are kept to their own rows.
    owner_columns: frozenset[str]


@fact
def habits(project: Project) -> Habits:
    limited, for_admins, stamped, listed, columns = (set[str]() for _ in Habits._fields)
    for handler in all_handlers(project):
        limits = _limits(project, handler)
        limited.update(table_key(table) for table, _ in limits)
        columns.update(snake(name) for table, name in limits if is_holder_key(project, table, name))
        if purpose.is_for_admins(handler):
            for_admins.update(table_key(table) for table, _ in limits)
        for effect in handler.doing(*QUERIES):
            marks = (field.column for field in effect.values if field.tainted_by(Source.SESSION))
            if any(is_holder_key(project, effect.target, column) for column in marks):
                stamped.add(table_key(effect.target))
            elif _lists_for_anyone(project, handler, effect):
                listed.add(table_key(effect.target))
    return Habits(*map(frozenset, (limited, for_admins, stamped, listed, columns)))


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
    return not picked and "" in flows.returns(handler, effect)


def has_owner(project: Project, table: str) -> bool:
    """Whether its rows are kept to their owners, or it has a column by which others' rows are."""
    known = habits(project)
    return table_key(table) in known.limited or any(
        is_sole_owner(name) or snake(name) in known.owner_columns
        for name in columns_of(project, table)
    )

"""Which tables have owners, as the project's handlers and schema show between them."""

from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project, fact
from checkyourself.rules.handlers import meaning
from checkyourself.vocabulary.words import Words, snake

is_owner_column = Words(
    r"(?:user|owner|author|creator|company|org|organi[sz]ation|team|tenant|workspace"
    r"|account)(?:_id)?$ created_by"
)
_is_sole_owner = Words("^(?:user|owner|author)(?:_id)?$")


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
        limits = _limits(handler)
        limited.update(table for table, _ in limits)
        columns.update(snake(column) for _, column in limits if is_owner_column(column))
        if meaning.is_admin_route(handler.route):
            for_admins.update(table for table, _ in limits)
        for effect in handler.doing(*QUERIES):
            if any(
                is_owner_column(f.column) for f in effect.values if f.tainted_by(Source.SESSION)
            ):
                stamped.add(table_key(effect.target))
            elif _lists_for_anyone(handler, effect):
                listed.add(table_key(effect.target))
    return Habits(*map(frozenset, (limited, for_admins, stamped, listed, columns)))


def _limits(handler: Handler) -> list[tuple[str, str]]:
    """Each table and column that it filters by, or compares with, the caller."""
    filtered = [
        (table_key(effect.target), key.column)
        for effect in handler.doing(*QUERIES)
        for key in effect.keys
        if key.tainted_by(Source.SESSION) and key.column != "id"
    ]
    compared = (g for g, _ in handler.enforced() if g.kind is GuardKind.OWNER and g.subject)
    return filtered + [
        (table_key(g.subject), g.names[0]) for g in compared if is_owner_column(g.names[0])
    ]


def _lists_for_anyone(handler: Handler, effect: Effect) -> bool:
    picked = any(
        meaning.is_id(key) or key.tainted_by(Source.SESSION, Source.ROW) for key in effect.keys
    )
    if effect.action is not Action.READ or picked or meaning.is_trusted(handler, effect):
        return False
    return "" in meaning.returns(handler, effect)


def has_owner(project: Project, table: str) -> bool:
    """Whether its rows are kept to their owners, or it has a column by which others' rows are."""
    known = habits(project)
    return table_key(table) in known.limited or any(
        _is_sole_owner(name) or snake(name) in known.owner_columns
        for name in columns_of(project, table)
    )

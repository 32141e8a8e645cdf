"""Whether each query of some tables filters by a column."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.required.scope import covered
from checkyourself.database.schema.model import Table, table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import FROM_CALLER
from checkyourself.model.config import EVERY_TABLE, Requirement
from checkyourself.project.facts import Project
from checkyourself.vocabulary.words import snake

PICKING = (Action.READ, Action.UPDATE, Action.DELETE)
_MATCHES = frozenset(("", "in", "equals", "eq", "is", "some", "and", "or", "exact"))
_EXCLUDES = frozenset(("not", "ne", "neq", "nin", "not_in", "none", "is_not", "nor"))


class Unfiltered(NamedTuple):
    handler: Handler
    query: Effect
    # What could not be told. Empty if it surely has no such filter.
    doubt: str


def unfiltered(project: Project, requirement: Requirement, table: str) -> Iterator[Unfiltered]:
    for handler in covered(project, requirement):
        filtered: list[Effect] = []
        for query in handler.doing(*PICKING):
            if not is_of(project, query, table, requirement.columns):
                continue
            wanted = _spellings(_table_of(project, query), requirement.columns)
            keys = [key for key in query.keys if _column(key.name) in wanted and _narrows(key)]
            if any(key.always_applies for key in keys) or _follows(query, filtered):
                filtered.append(query)
            else:
                yield Unfiltered(handler, query, _doubt(query, keys))


def is_of(project: Project, query: Effect, table: str, columns: tuple[str, ...]) -> bool:
    own = _table_of(project, query)
    if table == EVERY_TABLE:
        return own is not None and has_column(own, columns)
    named = schema_of(project).table(table, query.site.path)
    return own == named if own and named else table_key(query.target) == table_key(table)


def has_column(table: Table, columns: tuple[str, ...]) -> bool:
    known = {_column(name) for column in table.columns for name in (column.name, column.stored_as)}
    return not known.isdisjoint(_spellings(table, columns))


def is_filtered_by(query: Effect, columns: tuple[str, ...]) -> bool:
    return any(_column(key.name) in map(_column, columns) for key in query.keys)


def _table_of(project: Project, query: Effect) -> Table | None:
    return schema_of(project).table(query.target, query.site.path)


def _spellings(table: Table | None, columns: tuple[str, ...]) -> set[str]:
    """As the config, the code and the database have them, and the relations that they hold."""
    own = [found for name in columns if table and (found := table.column(name))]
    names = [*columns, *(name for column in own for name in (column.name, column.stored_as))]
    names += (r.name for r in (table.relations if table else ()) if r.column in names)
    return set(map(_column, names))


def _parts(name: str) -> list[str]:
    return [snake(part) for part in name.replace("__", ".").split(".")]


def _column(name: str) -> str:
    """One name for `teamId`, `team_id`, `team.id`, `team__id__in` and `team`."""
    parts = [part for part in _parts(name) if part not in _MATCHES]
    last = parts[-2] if len(parts) > 1 and parts[-1] in ("id", "pk") else "".join(parts[-1:])
    return last.removesuffix("_id") or name


def _narrows(key: Field) -> bool:
    """Some ORMs drop a filter whose value is undefined."""
    return key.text != "null" and _EXCLUDES.isdisjoint(_parts(key.name))


def _follows(query: Effect, filtered: list[Effect]) -> bool:
    """Whether it is about rows that a filtered query has found."""
    picks = (key for key in query.keys if key.always_applies and _narrows(key))
    taints = [t for key in picks if key.column in ("id", "pk", "_id", "*") for t in key.taints]
    is_found = any(earlier.is_source_of(taint) for earlier in filtered for taint in taints)
    return is_found and not any(taint.source in FROM_CALLER for taint in taints)


def _doubt(query: Effect, alternatives: list[Field]) -> str:
    if alternatives:
        return "it has the filter in one of several alternatives, and the others may lack it"
    if any(
        {"?", "*"} & set(key.name.split(".")) or not key.name.isprintable() for key in query.keys
    ):
        return "some of what picks its rows could not be read"
    return ""

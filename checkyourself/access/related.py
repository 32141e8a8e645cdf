"""The accounts that a response shows along with the rows that it is about."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows
from checkyourself.access.columns import column_of, holds_accounts, routes_to_users
from checkyourself.access.handler import Handler
from checkyourself.database.columns import columns_of, table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Action, Effect, Related
from checkyourself.dataflow.taint import REST
from checkyourself.project.facts import Project
from checkyourself.vocabulary import people, secrets
from checkyourself.vocabulary.words import snake


class ShownAccount(NamedTuple):
    table: str
    columns: tuple[str, ...]


def table_at(project: Project, start: str, path: tuple[str, ...]) -> str:
    """Where some relations, keys or tables' names lead. Empty if one of them is none of these."""
    schema, name = schema_of(project), start
    for step in path:
        table = schema.table(name)
        related = (r.table for r in table.relations if r.name == step) if table else ()
        # An ORM that names its relations gives a selected key as the id that it is.
        column = table.column(step) if table and not table.relations else None
        found = schema.table(next(iter(related), column.references if column else step))
        if found is None:
            return ""
        name = found.name
    return name


def shown_accounts(project: Project, handler: Handler, read: Effect) -> Iterator[ShownAccount]:
    returned = flows.returns(handler, read)
    for related in read.related if returned else ():
        table = table_at(project, read.target, related.path)
        is_other = table and table_key(table) != table_key(read.target)
        if is_other and holds_accounts(project, table) and _is_sent(handler, related, returned):
            yield ShownAccount(table, _spelt_out(project, table, related.columns))
    # `post.author.email`, where a post has no such column.
    own = set(map(snake, columns_of(project, read.target)))
    reached = (name for name in returned if people.is_contact_column(name))
    foreign = tuple(n for n in reached if own and snake(n) not in own)
    for route in routes_to_users(project, read.target)[:1] if foreign else ():
        account = schema_of(project).table(route.tables[-1])
        if account and route.is_direct and not holds_accounts(project, read.target):
            found = tuple(name for name in foreign if column_of(project, account.name, name))
            yield ShownAccount(account.name, found)


def _spelt_out(project: Project, table: str, columns: tuple[str, ...]) -> tuple[str, ...]:
    if columns and REST not in columns:
        return columns
    return tuple(
        c for c in columns_of(project, table) if not (columns and secrets.is_secret_name(c))
    )


def _is_sent(handler: Handler, related: Related, returned: list[str]) -> bool:
    """`{ ...post, author: post.author.name }` puts something else in its place."""
    key = snake(related.key)
    fields = (field for response in handler.doing(Action.RESPOND) for field in response.fields)
    named = [field for field in fields if key in map(snake, field.name.split("."))]
    if named:
        return any(snake(taint.last) == key for field in named for taint in field.taints)
    return not {"", REST, key}.isdisjoint(
        name if name == REST else snake(name) for name in returned
    )

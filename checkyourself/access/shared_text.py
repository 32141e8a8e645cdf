"""The columns of free text that one user writes, and that the server shows to another."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import flows, purpose, ties
from checkyourself.access.accounts import has_accounts
from checkyourself.access.columns import column_of
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import has_public_users
from checkyourself.access.sites import first_line
from checkyourself.database.columns import all_columns, columns_of, table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import messages, people, tables
from checkyourself.vocabulary.words import snake


class SharedText(NamedTuple):
    table: str
    column: str
    # The handler that stores it as it came, and where.
    writer: str
    location: Location


def shared_text_in(
    project: Project, field: str, holders: frozenset[str], is_stored: bool
) -> SharedText | None:
    """The column that a page's field stands for. `holders` are the words on its way to the page.

    They must name its table, unless a server gave the field and no other table has such a column.
    """
    for text in _shared_text(project).get(snake(field), ()):
        if table_key(text.table).rpartition("_")[2] in holders:
            return text
        if is_stored and _tables_with(project, text.column) == [table_key(text.table)]:
            return text
    return None


def _tables_with(project: Project, column: str) -> list[str]:
    return [table for table, columns in all_columns(project).items() if column in columns]


@fact
def _shared_text(project: Project) -> dict[str, list[SharedText]]:
    if not has_accounts(project) or any(map(messages.cleans_requests, dependencies(project))):
        return {}
    handlers, found = list(all_handlers(project)), dict[str, list[SharedText]]()
    shown = {table_key(read.target) for one in handlers for read in _reads_of_others(one)}
    for handler in handlers:
        for write in _writes_by_anyone(project, handler):
            for column in _raw_columns(project, write) if table_key(write.target) in shown else ():
                text = SharedText(
                    write.target, column, handler.label, first_line(project, write.site)
                )
                found.setdefault(snake(column), []).append(text)
    return found


def _writes_by_anyone(project: Project, handler: Handler) -> Iterator[Effect]:
    """Where nobody can sign up, whoever signs in may be the site's own author."""
    if purpose.is_for_admins(handler) or purpose.is_webhook(handler):
        return
    for write in handler.doing(Action.INSERT, Action.UPDATE):
        is_ordinary = not ties.is_trusted(write) and not ties.may_be_by_admin(handler, write)
        is_by_user = write.guards.signed_in and has_public_users(project)
        if is_ordinary and (is_by_user or not write.guards.attempted):
            yield write


def _raw_columns(project: Project, write: Effect) -> Iterator[str]:
    for field in write.values:
        if any("<" not in taint.without for taint in field.tainted_by(Source.INPUT)):
            names = columns_of(project, write.target) if field.name == "*" else (field.column,)
            yield from (name for name in names if _holds_text(project, write.target, name))


def _holds_text(project: Project, table: str, name: str) -> bool:
    column = column_of(project, table, name)
    if column is None or not column.type:
        return messages.is_free_text(name)
    is_free = not column.values and not column.references and not messages.is_no_prose(name)
    return is_free and tables.is_text_type(column.type)


def _reads_of_others(handler: Handler) -> Iterator[Effect]:
    for read in handler.doing(Action.READ) if not handler.doing(Action.PASSWORD_TEST) else ():
        is_of_team = any(people.is_tenant_column(key.column) for key in read.keys)
        is_tied = ties.is_tied_to_caller(handler, read) and not is_of_team
        is_wide = read.privileged and not is_tied and all(map(_admits_others, read.keys))
        if is_wide and flows.returns(handler, read):
            yield read


def _admits_others(key: Field) -> bool:
    if people.is_tenant_column(key.column):
        return True
    is_chosen = all(taint.source in CONTROLLED for taint in key.taints)
    return (
        is_chosen and not people.names_person(key.column) and not people.is_owner_column(key.column)
    )

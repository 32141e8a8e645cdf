"""Whether the rows that a query reads are private."""

from enum import IntEnum

from checkyourself.access import flows
from checkyourself.access.columns import (
    column_of,
    holds_accounts,
    routes_to_tenants,
    routes_to_users,
)
from checkyourself.access.handler import Handler
from checkyourself.access.owners import habits, has_owner
from checkyourself.database.catalog import CLIENTS
from checkyourself.database.columns import columns_of
from checkyourself.database.databases import client_databases
from checkyourself.database.logic.ways import open_ways
from checkyourself.database.reach import existing_rows
from checkyourself.database.schema.model import table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Effect
from checkyourself.dataflow.taint import REST, Source
from checkyourself.project.facts import Project, fact, lesson
from checkyourself.vocabulary import people, tables
from checkyourself.vocabulary.secrets import is_password_column, is_secret_name
from checkyourself.vocabulary.words import snake


class Privacy(IntEnum):
    """What shows that a table's rows are for their owners alone, weakest first."""

    NONE = 0
    # Each has an owner, and nothing suggests that others see it.
    KEY = 1
    # And the app's other entry points show them to their owners only.
    HABIT = 2
    # Row security lets no one else read them.
    POLICY = 3


@lesson
def privacy_of(project: Project, table: str) -> Privacy:
    """By structure alone, so in any human language."""
    if table_key(table) in _kept_by_policies(project):
        return Privacy.POLICY
    if not has_owner(project, table) or _is_made_to_be_shown(project, table):
        return Privacy.NONE
    is_kept = table_key(table) in habits(project).hidden and not _is_profile(project, table)
    return Privacy.HABIT if is_kept else Privacy.KEY


def _is_profile(project: Project, table: str) -> bool:
    """Each user has one row at most, and loads their own whether or not others may see it."""
    keys = (column_of(project, table, r.columns[0]) for r in routes_to_users(project, table))
    return any(key and key.unique for key in keys)


@fact
def _kept_by_policies(project: Project) -> frozenset[str]:
    kept = set()
    for catalog in (database.catalog for database in client_databases(project)):
        for table in (table for table in catalog.relations.values() if table.row_security):
            ways = [w for role in CLIENTS for w in existing_rows(catalog, table, role, "select")]
            if any(way.owners or way.linked for way in ways) and not open_ways(frozenset(ways)):
                kept.add(table_key(table.name.name))
    return frozenset(kept)


def _is_made_to_be_shown(project: Project, name: str) -> bool:
    """It says who may see it, or other users add rows to it, as with likes and replies."""
    schema = schema_of(project)
    table = schema.table(name)
    if table is None:
        return False
    if any(tables.is_visibility(column.name) or column.name == "slug" for column in table.columns):
        return True
    children = (t for t in schema.tables if any(c.references == table.id for c in t.columns))
    if _is_never_listed(project, name):  # The parts that its owner adds may name their user too.
        children = (
            child
            for child in children
            if tables.is_sent_to_others(child.name)
            and not tables.is_correspondence(child.name)
            and child != table
        )
    routes = (route for child in children for route in routes_to_users(project, child.id))
    return not routes_to_tenants(project, name) and any(route.is_direct for route in routes)


def is_hidden(project: Project, table: str) -> bool:
    """Handlers keep its rows to their owners and none lists them all, or row security does."""
    return _is_never_listed(project, table) or privacy_of(project, table) is Privacy.POLICY


def _is_never_listed(project: Project, table: str) -> bool:
    known = habits(project)
    return table_key(table) in known.limited - known.listed and not tables.is_published(table)


def is_part_of_private(project: Project, table: str) -> bool:
    """Each row needs a parent that is for its owner alone, and no handler lists them all."""
    if table_key(table) in habits(project).listed or tables.is_published(table):
        return False
    routes = (r for r in routes_to_users(project, table) if r.is_required and not r.is_direct)
    parents = filter(None, (schema_of(project).table(route.tables[-2]) for route in routes))
    return any(
        is_hidden(project, parent.name) and privacy_of(project, parent.name) >= Privacy.HABIT
        for parent in parents
    )


def is_account(project: Project, table: str) -> bool:
    return people.names_account(table) or holds_accounts(project, table)


def is_any_private_file(handler: Handler, read: Effect) -> bool:
    """The caller gets whichever file they name, from a bucket that is not there to be shown."""
    is_named = all(key.raw and key.tainted_by(Source.INPUT) for key in read.keys)
    is_tested = any(flows.tests_of(handler, read, key) for key in read.keys)
    is_private = not tables.is_public_files(read.target) and not is_tested
    return is_named and is_private and bool(flows.returns(handler, read))


def holds_sensitive_data(project: Project, read: Effect, columns: list[str]) -> bool:
    """More than users see of each other on a profile: a tax number or bank details."""
    columns = _spelt_out(project, read, columns)
    return any(map(people.is_intimate, columns)) or (
        len(set(filter(people.is_sensitive_column, columns))) > 1
    )


def ways_to_reach(project: Project, read: Effect, columns: list[str]) -> int:
    """How many of these are an address or a phone number."""
    return len(set(filter(people.is_contact_column, _spelt_out(project, read, columns))))


def _spelt_out(project: Project, read: Effect, columns: list[str]) -> list[str]:
    is_whole = "" in columns or REST in columns
    return [*columns, *columns_of(project, read.target)] if is_whole else columns


def holds_personal_data(project: Project, read: Effect, columns: list[str]) -> bool:
    """Whether these columns of a query's rows say something private about people."""
    noun, whole = snake(read.target).rpartition("_")[2], "" in columns or REST in columns
    of_people = people.names_people(noun) or holds_accounts(project, read.target)
    if whole and people.is_intimate(read.target):
        return True
    if whole and not tables.is_private(noun):
        declared = columns_of(project, read.target)
        if not declared:
            return of_people or tables.is_correspondence(noun)
        columns = [*columns, *(c for c in declared if "" in columns or not is_secret_name(c))]
    if any(map(people.is_intimate, columns)):
        return True
    personal = {snake(name) for name in columns if people.is_personal_column(name)}
    if tables.is_private(noun) or of_people:
        return bool(personal) or (whole and tables.is_private(noun))
    if tables.is_correspondence(noun):
        return whole and any(map(people.is_addressed, columns))
    return len(personal) > 1 and (tables.is_inbox(noun) or any(map(is_password_column, personal)))

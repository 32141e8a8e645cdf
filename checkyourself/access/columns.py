"""What a query's table and columns are to the app. The schema says, and else their names."""

from checkyourself.database.schema.model import Column
from checkyourself.database.schema.owners import Route, ownership_of
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import Effect, Field
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import people
from checkyourself.vocabulary.words import snake


@fact
def holds_accounts(project: Project, table: str) -> bool:
    """Whether each row is a user's account, or shares its id."""
    found = schema_of(project).table(table)
    return bool(found and found.id in ownership_of(project).accounts) or people.is_user_table(table)


def holds_people(project: Project, table: str) -> bool:
    return people.names_people(table) or holds_accounts(project, table)


@fact
def column_of(project: Project, table: str, name: str) -> Column | None:
    found = schema_of(project).table(table)
    return found.column(name) if found else None


@fact
def routes_to_users(project: Project, table: str) -> tuple[Route, ...]:
    found = schema_of(project).table(table)
    return ownership_of(project).owners.get(found.id, ()) if found else ()


@fact
def routes_to_tenants(project: Project, table: str) -> tuple[Route, ...]:
    found = schema_of(project).table(table)
    return ownership_of(project).tenancy.get(found.id, ()) if found else ()


def is_id(project: Project, effect: Effect, field: Field) -> bool:
    """Whether it is the primary key of the query's table."""
    if field.column in ("id", "pk", "_id"):
        return True
    column = column_of(project, effect.target, field.column)
    return bool(column and column.primary and column.unique and not column.references)


def parent_of(project: Project, effect: Effect, field: Field) -> str:
    """The table that it is a key to, if any."""
    column = column_of(project, effect.target, field.column)
    parent = schema_of(project).table(column.references) if column and column.references else None
    named, _, last = snake(field.column).rpartition("_")
    return parent.name if parent else named if last == "id" else ""


def is_user_key(project: Project, table: str, name: str) -> bool:
    """Whether it is the one key to the user whose row it is. With two, either may be another's."""
    column = column_of(project, table, name)
    routes = [route for route in routes_to_users(project, table) if route.is_direct]
    if not column or len(routes) != 1 or holds_accounts(project, table):
        return False
    return routes[0].columns == (column.name,) and routes[0].is_required and _is_own(column.name)


def _is_own(key: str) -> bool:
    return not people.is_actor_column(key) and not people.is_another(key)


def is_holder_key(project: Project, table: str, name: str) -> bool:
    """Whether it is a key to a user or a tenant."""
    column = column_of(project, table, name)
    routes = (*routes_to_users(project, table), *routes_to_tenants(project, table))
    is_key = column and not column.primary and any(r.columns == (column.name,) for r in routes)
    return bool(is_key) or people.names_holder(name)

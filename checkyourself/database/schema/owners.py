"""Whose rows a table holds: which account's, and which tenant's."""

from dataclasses import dataclass
from typing import NamedTuple

from checkyourself.database.schema.accounts import account_tables
from checkyourself.database.schema.model import Column, Schema, Table
from checkyourself.database.schema.tables import schema_of
from checkyourself.database.schema.tenants import Membership, memberships
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies, technologies
from checkyourself.vocabulary.people import is_account_key, is_actor_column, is_tenant_column
from checkyourself.vocabulary.words import Words

# Packages, by a part of their name.
_HASHES_PASSWORDS = Regex(r"(?i)bcrypt|argon2|passlib|pwdlib|scrypt")
_MOST_ROUTES = 4


class Route(NamedTuple):
    """The keys to follow from a row to its account or tenant."""

    # The row's own column, then one of each parent. An account's or a tenant's own row has its id.
    columns: tuple[str, ...]
    # The table that each leads to. The last is empty where a provider such as Clerk holds it.
    tables: tuple[str, ...]
    # Every row has one: no key on the way may be null.
    is_required: bool

    @property
    def is_direct(self) -> bool:
        return len(self.columns) == 1


@dataclass(frozen=True)
class Ownership:
    """Tables go by their ids. One with no route is absent from its mapping."""

    accounts: tuple[str, ...]
    tenants: tuple[str, ...]
    memberships: tuple[Membership, ...]
    # The routes of each table, the most telling first.
    owners: dict[str, tuple[Route, ...]]
    tenancy: dict[str, tuple[Route, ...]]


@fact
def ownership_of(project: Project) -> Ownership:
    schema = schema_of(project)
    has_sign_in = technologies(project, "auth") or any(
        map(_HASHES_PASSWORDS.search, dependencies(project))
    )
    accounts = account_tables(schema, bool(has_sign_in))
    members = memberships(schema, accounts)
    tenants = tuple(dict.fromkeys(membership.tenant for membership in members))
    return Ownership(
        accounts,
        tenants,
        members,
        # Whoever founded a tenant does not own all that is in it, nor the reverse.
        _routes(schema, accounts, is_account_key, tenants),
        _routes(schema, tenants, is_tenant_column, ()),
    )


def _routes(
    schema: Schema, goals: tuple[str, ...], named: Words, barriers: tuple[str, ...]
) -> dict[str, tuple[Route, ...]]:
    """Direct keys first. Then each round reaches the tables whose parents the last one reached."""
    found = {t.id: routes for t in schema.tables if (routes := _direct(t, goals, named))}
    pending = [t for t in schema.tables if not any(r.is_required for r in found.get(t.id, ()))]
    while reached := {
        table.id: routes
        for table in pending
        if table.id not in barriers and (routes := _inherited(table, found, (*goals, *barriers)))
    }:
        found |= {id: (*found.get(id, ()), *routes) for id, routes in reached.items()}
        pending = [table for table in pending if table.id not in reached]
    return found


def _direct(table: Table, goals: tuple[str, ...], named: Words) -> tuple[Route, ...]:
    own = [c for c in table.columns if c.primary and table.id in goals]
    keys = [
        column
        for column in table.columns
        if column not in own
        and (column.references in goals or (not column.references and named(column.name)))
    ]
    keys.sort(key=lambda key: (is_actor_column(key.name), not key.cascades, key.nullable))
    return (
        *(Route((key.name,), (table.id,), True) for key in own),
        *(Route((key.name,), (key.references,), not key.nullable) for key in keys),
    )


def _inherited(
    table: Table, found: dict[str, tuple[Route, ...]], barriers: tuple[str, ...]
) -> tuple[Route, ...]:
    routes = (
        Route(
            (key.name, *route.columns),
            (key.references, *route.tables),
            route.is_required and not key.nullable,
        )
        for key in _parents(table)
        if key.references not in barriers
        for route in found.get(key.references, ())[:1]
        if table.id not in route.tables
    )
    return tuple(sorted(routes, key=lambda route: not route.is_required))[:_MOST_ROUTES]


def _parents(table: Table) -> list[Column]:
    """The keys to rows that this one is a part of, rather than to rows that it only mentions."""
    keys = [c for c in table.columns if c.references not in ("", table.id) and not c.is_list]
    return [key for key in keys if key.cascades or not key.nullable] or keys

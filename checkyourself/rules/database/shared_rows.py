"""Tables whose rows have owners and are shown to others, where no finding says if that is wrong."""

from checkyourself.access.columns import routes_to_tenants, routes_to_users
from checkyourself.database.catalog import CLIENTS, NOWHERE, SIGNED_IN, Relation
from checkyourself.database.databases import Database, client_outcomes
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import owner_columns
from checkyourself.database.reach import existing_rows, is_granted, served
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.rules.database.open_policies import PUBLIC_READ, open_policies
from checkyourself.vocabulary.people import is_record_of_who


def unjudged_tables(project: Project) -> list[str]:
    shown = {
        table.name
        for outcomes in client_outcomes(project)
        for database in outcomes
        for table in served(database)
        if any(shows_every_row(database, table, role) for role in CLIENTS)
        if _has_owners(project, database, table)
    }
    findings = open_policies.run(project) if shown else ()
    judged = {f.place for f in findings if isinstance(f, Finding) and f.rule == PUBLIC_READ.id}
    return sorted(str(name) for name in shown if name.sql not in judged)


def shows_every_row(database: Database, table: Relation, role: str) -> bool:
    """By a policy. A table without row security is a finding of its own."""
    return (
        bool(table.row_security)
        and table.origin != NOWHERE
        and is_granted(database, table, role, "select")
        and EVERY_ROW in existing_rows(database.catalog, table, role, "select")
    )


def _has_owners(project: Project, database: Database, table: Relation) -> bool:
    name = table.name.name
    if owner_columns(table) or routes_to_tenants(project, name):
        return True
    changing = (existing_rows(database.catalog, table, SIGNED_IN, c) for c in ("update", "delete"))
    return any(way.owners for ways in changing for way in ways) or any(
        not is_record_of_who(route.columns[-1]) for route in routes_to_users(project, name)
    )

"""Tables whose rows have owners and are shown to others, where no finding says if that is wrong."""

from checkyourself.access.columns import routes_to_tenants, routes_to_users
from checkyourself.database.catalog import CLIENTS, NOWHERE, SIGNED_IN, Relation
from checkyourself.database.databases import Database, client_outcomes
from checkyourself.database.firebase.conditions import ways_through
from checkyourself.database.firebase.paths import allows_at, paths_of, place_of
from checkyourself.database.firebase.rulesets import Ruleset, rulesets
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import owner_columns
from checkyourself.database.reach import existing_rows, is_granted, served
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.rules.database.firebase import open_firebase_rules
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


def unjudged_paths(project: Project) -> list[str]:
    shown = {
        place_of(ruleset, first): first.path
        for ruleset in rulesets(project)
        for first in paths_of(ruleset).values()
        if _is_shared(ruleset, first.path)
    }
    findings = open_firebase_rules.run(project) if shown else ()
    judged = {finding.place for finding in findings if isinstance(finding, Finding)}
    return sorted(path for place, path in shown.items() if place not in judged)


def _is_shared(ruleset: Ruleset, path: str) -> bool:
    """Any user reads it, and its owner has a right of their own."""
    ways = [
        (method, way)
        for allow, _ in allows_at(ruleset, path)
        for method in allow.methods
        for way in ways_through(allow.condition, True, method)
    ]
    return any(method in ("get", "list") and way.is_open for method, way in ways) and any(
        not way.marks.isdisjoint(("own", "claimed")) for _, way in ways
    )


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

"""What was examined of storage (S06) and isolation (S07), and what is still to be supplied."""

from collections.abc import Iterator

from checkyourself.database.bodies import functions_called, is_understood
from checkyourself.database.catalog import ANON, CLIENTS, NOWHERE, Catalog, Doubt
from checkyourself.database.databases import Database, client_databases, databases
from checkyourself.database.files import shelved_scripts, sql_folders
from checkyourself.database.firebase.rulesets import rulesets, services_without_rules
from checkyourself.database.histories import histories
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import open_ways
from checkyourself.database.reach import served
from checkyourself.database.replay.session import PLATFORM_SCHEMAS
from checkyourself.database.sharing import policies_across_tenants
from checkyourself.database.sql.changes import SetPolicy
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.terms import UNREADABLE
from checkyourself.database.supabase import queried_tables
from checkyourself.model.coverage import Absent, Examined, Missing, Observation, Skipped
from checkyourself.model.wording import counted, listed
from checkyourself.project.facts import Project
from checkyourself.project.stack import technologies
from checkyourself.rules.checks import project_check, survey
from checkyourself.rules.database.migrations import ORDER_BROKEN
from checkyourself.rules.database.outcomes import unreadable
from checkyourself.rules.database.row_security import RLS_MISSING
from checkyourself.rules.database.shared_rows import (
    shows_every_row,
    unjudged_paths,
    unjudged_tables,
)

_EXPORT = "run `supabase db pull` and commit the migration that it writes"


@project_check(RLS_MISSING, ORDER_BROKEN)
def sql_not_understood(project: Project) -> Iterator[Skipped]:
    """Only where clients query the database can a statement hide a blocking finding."""
    for database in databases(project):
        surfaces = ("S06", "S07") if database.has_clients else ("S06",)
        found: dict[tuple[str, tuple[int, int]], Skipped] = {}
        for doubt in sorted(_doubts(database), key=lambda doubt: doubt.bears_on_rules):
            part = unreadable(doubt.origin, doubt.reason, surfaces)
            if not (database.has_clients and _is_weighty(doubt, database.catalog)):
                part = part._replace(line=doubt.origin.line, end_line=0)
            found[doubt.origin.path, doubt.origin.span] = part
        yield from found.values()


def _is_weighty(doubt: Doubt, catalog: Catalog) -> bool:
    """A change to a policy that was made elsewhere hides nothing if its conditions are strict."""
    change = doubt.change
    if isinstance(change, SetPolicy) and not change.command and change.using:
        conditions = (change.using, change.check)
        return any(
            open_ways(ways_through(catalog, r, text)) for r in CLIENTS for text in conditions
        )
    return doubt.bears_on_rules


def _doubts(database: Database) -> Iterator[Doubt]:
    """What the replay did not follow, and the conditions and queries that rules cannot read."""
    catalog, conditions = database.catalog, []
    yield from catalog.doubts
    for relation in catalog.relations.values():
        for policy in relation.policies.values():
            conditions += (texts := [text for text in (policy.using, policy.check) if text])
            if any(expression(text) is UNREADABLE for text in texts):
                yield Doubt(policy.origin, "a policy's condition")
        if relation.query and query_from(relation.query) is None:
            yield Doubt(relation.origin, "a view's query")
    for function in functions_called(catalog, " ".join(conditions)):
        if not is_understood(function):
            yield Doubt(function.origin, f"the body of the function {function.name}")


@survey
def storage(project: Project) -> Iterator[Observation]:
    replayed, migrated = databases(project), histories(project)
    for database in replayed:
        tables = [r for r in database.catalog.relations.values() if r.origin != NOWHERE]
        if tables:
            made = counted(len(tables), "table or view", "tables and views")
            yield Examined(
                "S06", f"{counted(len(database.files), 'SQL file')} replayed into {made}"
            )
    if replayed and (shelved := shelved_scripts(project)):
        yield Examined("S06", f"Left out as archived or for going back: {listed(shelved)}")
    for tool in dict.fromkeys(history.tool for history in migrated):
        count = sum(len(history.files) for history in migrated if history.tool == tool)
        yield Examined("S06", f"The schema is kept in {counted(count, f'{tool} migration')}")
    if unknown := _undefined_tables(project):
        yield Missing("S06", f"The schema of {listed(unknown)}: {_EXPORT}", tuple(unknown))
    elif replayed or migrated:
        return
    elif stores := technologies(project, "database"):
        yield Missing("S06", f"How {listed(stores)} data is migrated, backed up and restored")
    elif not sql_folders(project):
        yield Absent("S06", "No database client, SQL or Firebase rules")


@survey
def isolation(project: Project) -> Iterator[Observation]:
    for database in client_databases(project):
        if summary := _summary(database):
            yield Examined("S07", summary)
        if public := _public_tables(database):
            yield Examined("S07", f"Anyone can read every row of {', '.join(public)}")
        if policies := [f'"{p.name}" on {t.name}' for t, p in policies_across_tenants(database)]:
            yield Missing(
                "S07",
                f"Whether one tenant's role is meant to reach all tenants: {listed(policies)}",
                tuple(policies),
            )
    if shown := unjudged_tables(project) + unjudged_paths(project):
        yield Missing(
            "S07",
            f"Whether others are meant to read every row of {listed(shown)}, "
            "since those rows have owners",
            tuple(shown),
        )
    if unknown := sorted({*_undefined_tables(project), *_sketched_tables(project)}):
        yield Missing("S07", f"The row security of {listed(unknown)}: {_EXPORT}", tuple(unknown))
    elif not client_databases(project) and "Supabase" in technologies(project, "database"):
        yield Missing("S07", f"The Supabase project's row security: {_EXPORT}")
    for ruleset in rulesets(project):
        if not ruleset.broken_at:
            rules = counted(len(ruleset.allows), f"{ruleset.service} rule")
            yield Examined("S07", f"{ruleset.path} {rules}")
    for service in services_without_rules(project):
        yield Missing(
            "S07",
            f"The {service} rules: run `firebase init`, which downloads them, and commit the file",
        )
    if not technologies(project, "database") and not sql_folders(project) and not rulesets(project):
        yield Absent("S07", "No database client, SQL or Firebase rules")


def _summary(database: Database) -> str:
    made = [relation for relation in served(database) if relation.origin != NOWHERE]
    tables = [relation for relation in made if relation.kind == "table"]
    secured = sum(bool(table.row_security) for table in tables)
    policies = sum(len(table.policies) for table in database.catalog.relations.values())
    parts = []
    if tables:
        parts.append(
            f"{counted(len(tables), 'table')} that the API serves, {secured} with row security"
        )
    if views := len(made) - len(tables):
        parts.append(f"what the API shows through {counted(views, 'view')}")
    return "; ".join([*parts, counted(policies, "policy", "policies")]) if parts else ""


def _public_tables(database: Database) -> list[str]:
    return [str(t.name) for t in served(database) if shows_every_row(database, t, ANON)]


def _sketched_tables(project: Project) -> list[str]:
    """The tables that are known only from SQL that leaves row security out."""
    tables = (r for d in client_databases(project) for r in served(d) if r.kind == "table")
    return [t.name.name for t in tables if t.origin != NOWHERE and t.row_security is None]


def _undefined_tables(project: Project) -> list[str]:
    """The tables that code or SQL uses, and that no SQL in the repository creates."""
    found = client_databases(project)
    made = {r.name.name for d in found for r in d.catalog.relations.values() if r.origin != NOWHERE}
    altered = {
        r.name.name for d in found for r in served(d) if r.name.schema not in PLATFORM_SCHEMAS
    }
    return sorted((queried_tables(project) | altered) - made)

"""What was examined of storage (S06) and isolation (S07), and what is still to be supplied."""

from collections.abc import Iterator

from checkyourself.database.catalog import NOWHERE, Doubt
from checkyourself.database.databases import Database, client_databases, databases
from checkyourself.database.files import sql_folders
from checkyourself.database.firebase.rulesets import rulesets, services_without_rules
from checkyourself.database.histories import histories
from checkyourself.database.reach import served
from checkyourself.database.replay.session import PLATFORM_SCHEMAS
from checkyourself.database.sql.expressions import UNREADABLE, expression, query_from
from checkyourself.database.supabase import queried_tables
from checkyourself.model.coverage import Absent, Examined, Missing, Observation, Skipped
from checkyourself.model.wording import counted, listed
from checkyourself.project.facts import Project
from checkyourself.project.stack import technologies
from checkyourself.rules.checks import project_check, survey
from checkyourself.rules.database.migrations import ORDER_BROKEN, RECENT
from checkyourself.rules.database.row_security import RLS_MISSING

_EXPORT = "run `supabase db pull` and commit the migration that it writes"


@project_check(RLS_MISSING, ORDER_BROKEN)
def sql_not_understood(project: Project) -> Iterator[Skipped]:
    for database in databases(project):
        surfaces = ("S06", "S07") if database.has_clients else ("S06",)
        first = {doubt.origin.path: doubt for doubt in reversed(_doubts(database))}
        for origin, reason, _ in first.values():
            yield Skipped(origin.path, f"not understood: {reason}", surfaces, origin.line)


def _doubts(database: Database) -> list[Doubt]:
    """What the replay did not follow, and the conditions and queries that rules cannot read."""
    doubts = list(database.catalog.doubts)
    for relation in database.catalog.relations.values():
        for policy in relation.policies.values():
            if any(
                text and expression(text) is UNREADABLE for text in (policy.using, policy.check)
            ):
                doubts.append(Doubt(policy.origin, "a policy's condition", ""))
        if relation.query and query_from(relation.query) is None:
            doubts.append(Doubt(relation.origin, "a view's query", ""))
    return doubts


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
    for tool in dict.fromkeys(history.tool for history in migrated):
        yield Examined("S06", _migrations(tool, [len(h.files) for h in migrated if h.tool == tool]))
    if unknown := _undefined_tables(project):
        yield Missing("S06", f"The schema of {listed(unknown)}: {_EXPORT}")
    elif replayed or migrated:
        return
    elif stores := technologies(project, "database"):
        yield Missing("S06", f"How {listed(stores)} data is migrated, backed up and restored")
    elif not sql_folders(project):
        yield Absent("S06", "No database client, SQL or Firebase rules")


def _migrations(tool: str, lengths: list[int]) -> str:
    read = f"the newest {RECENT} " if max(lengths) > RECENT else ""
    if read and len(lengths) > 1:
        read += "of each app " if tool == "Django" else "of each folder "
    return f"{counted(sum(lengths), f'{tool} migration')}, {read}checked for dropped data"


@survey
def isolation(project: Project) -> Iterator[Observation]:
    for database in client_databases(project):
        if summary := _summary(database):
            yield Examined("S07", summary)
    if unknown := sorted({*_undefined_tables(project), *_sketched_tables(project)}):
        yield Missing("S07", f"The row security of {listed(unknown)}: {_EXPORT}")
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

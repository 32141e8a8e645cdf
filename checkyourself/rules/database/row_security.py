"""Tables that clients can reach with row security off."""

from collections.abc import Iterator
from functools import partial

from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.policies import secure_table
from checkyourself.database.catalog import CLIENTS, Relation
from checkyourself.database.databases import Database
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.meaning import owner_columns, personal_columns
from checkyourself.database.reach import is_granted, served
from checkyourself.database.replay.doubts import may_be_secured
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import VERBS, in_code, who
from checkyourself.vocabulary.people import is_owning_user

RLS_MISSING = Rule(
    id="rls-missing",
    title="A table that browsers can reach has no row security",
    severity=Severity.P0,
    surface="S07",
    risk="The app's public key ships to every browser. Without row security, whoever holds it "
    "can read, change and delete every row of the table.",
    fix="Enable row level security in a new migration, and add a policy for each thing that "
    "users should be able to do.",
    verify="Query the table with only the public key. It should return no rows and accept none.",
    fires_on="A table in a schema that the API serves, granted to `anon` or `authenticated`, "
    "whose row security is off once all the SQL has run. A table that clients can only read, "
    "and that holds nobody's own data, is P2.",
    quiet_on="Row security enabled later, in a `DO` loop or by an event trigger. Private schemas, "
    "tables with no client grant, and Prisma or Drizzle SQL where no client queries the database.",
    concept="Row level security",
    rollback=wording.ROLLBACK,
)


@project_check(RLS_MISSING)
def missing_row_security(project: Project) -> Iterator[Finding]:
    return in_every_order(project, partial(_open_tables, project))


def _open_tables(project: Project, database: Database) -> Iterator[Finding]:
    for table in served(database):
        if table.kind == "table" and table.row_security is False:
            yield from _open_table(project, database, table)


def _open_table(project: Project, database: Database, table: Relation) -> Iterator[Finding]:
    held = {r: [c for c in VERBS if is_granted(database, table, r, c)] for r in CLIENTS}
    role = max(held, key=lambda client: len(held[client]))
    if not held[role]:
        return
    personal = personal_columns(table, table.name, table.columns)
    is_catalogue = held[role] == ["select"] and not personal and not _is_a_users(table)
    # The API lists a partitioned table, and not always its partitions.
    severity = Severity.P2 if is_catalogue or table.partition_of else Severity.P0
    can = listed([VERBS[command] for command in held[role]])
    risk = f"Row security is off, so {who(role).lower()} can {can} the rows of `{table.name}` "
    risk += "with the public key that ships to browsers."
    risk += f" They hold {in_code(personal)}." if personal else ""
    risk += " Its policies do nothing until row security is on." if table.policies else ""
    cause = max(table.origin, table.secured, table.granted)
    is_doubted = may_be_secured(database.catalog, table, max(table.origin, table.secured))
    yield RLS_MISSING.finding(
        cause.location,
        table.identity,
        title=f"{who(role)} can {can} every row of `{table.name}`",
        severity=wording.unless(is_doubted, severity),
        risk=risk,
        fix=secure_table(Usage(project, database.catalog, table)),
        place=table.name.sql,
        members=dict.fromkeys(
            m for r in CLIENTS for m in wording.actions(RLS_MISSING, table.identity, r, held[r])
        ),
    )


def _is_a_users(table: Relation) -> bool:
    named = {name for name in owner_columns(table) if name == "id" or is_owning_user(name)}
    return any(
        column.type in ("uuid", "text", "character varying")
        and (column.name in named or column.references == ACCOUNTS)
        for column in table.columns.values()
    )

"""Tables that clients can reach with row security off."""

from collections.abc import Iterator

from checkyourself.database.catalog import CLIENTS, Relation
from checkyourself.database.databases import Database
from checkyourself.database.meaning import personal_columns
from checkyourself.database.reach import is_granted, served
from checkyourself.database.replay.doubts import may_be_secured
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording
from checkyourself.rules.database.outcomes import in_every_order
from checkyourself.rules.database.wording import VERBS, in_code, who, with_code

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
    return in_every_order(project, _open_tables)


def _open_tables(database: Database) -> Iterator[Finding]:
    for table in served(database):
        if table.kind == "table" and table.row_security is False:
            yield from _open_table(database, table)


def _open_table(database: Database, table: Relation) -> Iterator[Finding]:
    held = {r: [c for c in VERBS if is_granted(database, table, r, c)] for r in CLIENTS}
    role = max(held, key=lambda client: len(held[client]))
    if not held[role]:
        return
    personal = personal_columns(table, table.name, table.columns)
    is_catalogue = held[role] == ["select"] and not personal and not wording.own_row_test(table)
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
        fix=_fix(table),
        place=table.name.sql,
        members=dict.fromkeys(
            m for r in CLIENTS for m in wording.actions(RLS_MISSING, table.identity, r, held[r])
        ),
    )


def _fix(table: Relation) -> str:
    enable = f"alter table {table.name.sql} enable row level security;"
    test = wording.own_row_test(table)
    if table.is_foreign:
        revoke = f"revoke all on {table.name.sql} from public, anon, authenticated;"
        return with_code("A foreign table has no policies, so keep it from clients.", revoke)
    if table.policies:
        return with_code("Turn row security on in a new migration.", enable)
    if not test:
        prose = "Turn row security on in a new migration, then add a policy for each client use."
        return with_code(prose, enable)
    return with_code(
        "Turn row security on in a new migration. This policy lets users read their own rows; "
        "add one for each write that the app needs.",
        enable,
        f'create policy "Users read their own rows" on {table.name.sql}',
        f"  for select to authenticated using ({test});",
    )

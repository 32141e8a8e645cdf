"""Migrations that lock a table while they read it, and the safe form for each tool."""

from collections.abc import Iterator

from checkyourself.database.migrations.locks import Lock, Work
from checkyourself.database.migrations.release import releases
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.rules.checks import change_check

LOCKS_TABLE = Rule(
    id="migration-locks-table",
    title="A migration locks a table while it reads or rewrites every row",
    severity=Severity.P2,
    surface="S06",
    risk="Requests that need the table wait until the migration ends. On a large table that is an "
    "outage.",
    fix="Use the form that takes no long lock, such as `CREATE INDEX CONCURRENTLY`.",
    verify="Time the migration on a copy of production's data.",
    fires_on="On PostgreSQL, and a table that the base has: an index, a unique, foreign key or "
    "check constraint, `SET NOT NULL`, a change of type, a default that differs for each row, "
    "`VACUUM FULL`, `CLUSTER`, `REINDEX` and `LOCK`.",
    quiet_on="Tables that the change makes, `CONCURRENTLY`, `NOT VALID`, `USING INDEX`, constant "
    "defaults, a type that only widens, and other databases.",
    concept="Zero-downtime migrations",
    of_change=True,
)
CANNOT_RUN = Rule(
    id="migration-cannot-run",
    title="A migration uses CONCURRENTLY inside a transaction",
    severity=Severity.P1,
    surface="S06",
    risk="PostgreSQL refuses the statement, so the migration fails and the deploy with it.",
    fix="Run it outside a transaction.",
    verify="Apply the migration to a PostgreSQL database with the tool that production uses.",
    fires_on="`CONCURRENTLY` after `BEGIN`, in a `DO` block, in an atomic migration of Django, "
    "outside Alembic's `autocommit_block`, and in any migration of Drizzle. Beside other "
    "statements of Prisma or Supabase it is P2, since only their older versions fail.",
    quiet_on="A statement that its tool runs outside a transaction.",
    concept="Zero-downtime migrations",
    of_change=True,
)

_ALONE = "Put it alone in a migration of its own, since it cannot run in a transaction."
# How each tool is kept from wrapping a statement in a transaction.
_OUTSIDE = {
    "Drizzle": "Drizzle runs migrations in a transaction, where that cannot run. So run it by hand "
    "before the deploy, and keep the plain statement in the migration, with `IF NOT EXISTS`.",
    "Django": "Put it in a migration of its own with `atomic = False`.",
    "Alembic": "Put it inside `with op.get_context().autocommit_block():`.",
    "SQL": f"{_ALONE} If your tool wraps each file in one, turn that off for this file.",
}
# How a statement comes to run after the transaction before it has ended.
_LATER = {
    "Drizzle": "in a later deploy, since pending migrations share one transaction",
    "Alembic": "inside `with op.get_context().autocommit_block():`",
}
_INDEX = {
    "Django": "Use `AddIndexConcurrently` from `django.contrib.postgres.operations`.",
    "Alembic": "Use `op.create_index(..., postgresql_concurrently=True)`.",
}
_UNCHECKED = {
    "Django": "with `AddConstraintNotValid`, and then run `ValidateConstraint`",
    "Alembic": "with `postgresql_not_valid=True`, and then run `VALIDATE CONSTRAINT`",
}
_BY_SQL = {
    "Django": " Write those as `RunSQL`, with the present operation in `state_operations`.",
    "Alembic": " Write those with `op.execute`.",
}


@change_check(LOCKS_TABLE)
def locked_tables(change: Change) -> Iterator[Finding]:
    for release in releases(change):
        groups: dict[tuple[str, str, Work], list[Lock]] = {}
        for lock in release.locks:
            groups.setdefault((lock.step.path, str(lock.table), lock.work), []).append(lock)
        for (path, table, work), (lock, *others) in groups.items():
            waiting = "read and write" if lock.blocks_reads else "write"
            yield LOCKS_TABLE.finding(
                lock.step.location,
                f"{table} {work.name}",
                title=f"A migration {'rewrites' if lock.rewrites else 'locks'} `{table}` {work}"
                + ", instead of building it concurrently" * (work is Work.INDEX),
                risk=f"Every {waiting} of `{table}` waits until that is done and its transaction "
                "ends. On a large table that is an outage.",
                fix=safe_form(lock, release.runner),
                evidence=dict.fromkeys(str(each.step.location) for each in (lock, *others)),
                place=f"{table} {work.name}",
                cause=f"{path} locks tables that hold data.",
            )


def safe_form(lock: Lock, runner: str) -> str:
    outside, later = _OUTSIDE.get(runner, _ALONE), _LATER.get(runner, "in a later migration")
    unchecked = _UNCHECKED.get(runner, "as `NOT VALID`, and then run `VALIDATE CONSTRAINT`")
    step, column = lock.step, lock.step.column
    match lock.work:
        case Work.INDEX:
            own = "Give the field `db_index=False`. " * (step.detail == "field")
            sql = f"Use `CREATE {'UNIQUE ' * (step.detail == 'unique')}INDEX CONCURRENTLY`."
            return f"{own}{sql if step.is_sql else _INDEX.get(runner, sql)} {outside}"
        case Work.UNIQUE if step.detail != "exclude":
            return (
                f"Build the index first, with `CREATE UNIQUE INDEX CONCURRENTLY`. {outside} Then "
                f"run `ADD CONSTRAINT ... {step.detail.upper()} USING "
                f"INDEX`.{_BY_SQL.get(runner, '')}"
            )
        case Work.FOREIGN_KEY | Work.CHECK:
            return f"Add the constraint {unchecked} {later}."
        case Work.VALIDATE:
            return f"Validate it {later}."
        case Work.NOT_NULL:
            return (
                f"First add a check that `{column}` is not null {unchecked} {later}. After that, "
                "`SET NOT NULL` reads no row. It fails while any row holds a null."
            )
        case Work.TYPE:
            return (
                f"Add a column of the new type beside `{column}`, fill it in batches, move the "
                "code over, and drop the old one later."
            )
        case Work.DEFAULT if step.fields[0].default != "stored":
            return (
                f"Add `{column}` with no default, set the default in a second statement, and fill "
                "the existing rows in batches."
            )
        case Work.REBUILD if step.detail == "REINDEX":
            return f"Use `REINDEX TABLE CONCURRENTLY`. {outside}"
    return "It has no form without the lock. Run it when the table may be out of use."


@change_check(CANNOT_RUN)
def concurrently_in_transaction(change: Change) -> Iterator[Finding]:
    for release in releases(change):
        runner = release.runner
        for step in {step.path: step for step in reversed(release.refused)}.values():
            fix = _OUTSIDE.get(runner, _ALONE)
            yield CANNOT_RUN.finding(step.location, step.to.name, fix=fix, place=step.to.name)
        for step in release.crowded:
            yield CANNOT_RUN.finding(
                step.location,
                step.to.name,
                title="A migration uses CONCURRENTLY beside other statements",
                severity=Severity.P2,
                risk=f"Older versions of {runner} run a file of several statements as one "
                "transaction, and PostgreSQL then refuses it.",
                fix=_ALONE,
                place=step.to.name,
            )

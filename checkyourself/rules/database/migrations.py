"""Migrations that lose data, or that cannot run in their order."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.database.databases import databases
from checkyourself.database.drops import drops_in, words_defined
from checkyourself.database.histories import histories
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.checks import change_check, project_check

DESTRUCTIVE = Rule(
    id="migration-destructive",
    title="A recent migration drops a table or a column",
    severity=Severity.P2,
    surface="S06",
    risk="The data goes with it, and reverting the commit does not bring it back. Code that is "
    "still running during the release may also fail.",
    fix="Release code that no longer uses it first, take a backup, and only then drop it.",
    verify="Restore the backup to a scratch database and check that the data is in it.",
    fires_on="A dropped table or column in one of a folder's five newest migrations, and in a "
    "gate in any that the change adds or edits: SQL in any dialect, Prisma, Drizzle, "
    "Django, Alembic, TypeORM, Knex or Sequelize.",
    quiet_on="Older migrations, the way back down, data that the same migration copies first, a "
    "table that it has just made, and a guarded drop of something that no earlier one created.",
    concept="Expand and contract migrations",
    rollback="Restore the dropped data from a backup.",
)
ORDER_BROKEN = Rule(
    id="migration-order-broken",
    title="A migration uses a table that a later one creates",
    severity=Severity.P2,
    surface="S06",
    risk="The migrations fail on an empty database, so a new environment, a preview branch or a "
    "recovery cannot be built from them.",
    fix="Rename the files so that the table is created first, or move the statement.",
    verify="Apply every migration to an empty database, for example with `supabase db reset`.",
    fires_on="A statement that needs a table which only a later statement creates.",
    quiet_on="Statements guarded by `IF EXISTS`, blocks that catch errors, loose scripts, and "
    "tables that were made outside the repository.",
    concept="Reproducible migrations",
)

# Older ones have long since run, and nothing can be done about them.
RECENT = 5


@project_check(DESTRUCTIVE)
def destructive_migrations(project: Project) -> Iterator[Finding]:
    for _, files, _ in histories(project):
        for index in range(max(len(files) - RECENT, 0), len(files)):
            yield from _losses(project, files, index)


@change_check(DESTRUCTIVE)
def buried_drops(change: Change) -> Iterator[Finding]:
    """A migration that a change brings has not run yet, however many newer ones there are."""
    moved = Counter(found.fingerprint for found, _ in _in_changed(change, change.base))
    for found, is_recent in _in_changed(change, change.head):
        moved[found.fingerprint] -= 1
        if moved[found.fingerprint] < 0 and not is_recent:
            yield found


def _in_changed(change: Change, side: Project) -> Iterator[tuple[Finding, bool]]:
    """Each loss in the change's files, and whether its migration is among the newest."""
    for _, files, _ in histories(side):
        for index in (index for index, path in enumerate(files) if path in change.paths):
            for found in _losses(side, files, index):
                yield found, index >= len(files) - RECENT


def _losses(project: Project, files: tuple[str, ...], index: int) -> Iterator[Finding]:
    for line, table, column, guarded in drops_in(project, files[index]):
        if not guarded or _is_created_in(project, files[:index], column or table):
            yield _lost(Location.of_line(files[index], line), table, column)


def _is_created_in(project: Project, paths: tuple[str, ...], name: str) -> bool:
    return any(name.lower() in words_defined(project, path) for path in reversed(paths))


def _lost(location: Location, table: str, column: str) -> Finding:
    what = f"the column `{column}` of `{table}`" if column else f"the table `{table}`"
    return DESTRUCTIVE.finding(
        location,
        f"{table} {column}",
        title=f"A migration drops {what}",
        risk=f"Whatever {what} holds is lost when this runs, and reverting the commit does not "
        "bring it back.",
        cause=f"{location.path} drops data.",
    )


@project_check(ORDER_BROKEN)
def broken_order(project: Project) -> Iterator[Finding]:
    for database in databases(project):
        for table, used, created in database.catalog.too_early:
            yield ORDER_BROKEN.finding(
                used.location,
                table.sql,
                title=f"A migration uses `{table}` before it is created",
                fix=f"Make this statement run after {created}, which creates `{table}`.",
                evidence=(f"{used} uses it", f"{created} creates it"),
            )

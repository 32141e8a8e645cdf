"""Migrations that cannot run in their order, and histories that a change rewrites."""

from collections.abc import Iterator

from checkyourself.database.databases import databases
from checkyourself.database.migrations.order import Misplaced, misplaced_in
from checkyourself.database.migrations.pending import Rewritten
from checkyourself.database.migrations.release import Release, releases
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.checks import change_check, project_check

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
OUT_OF_ORDER = Rule(
    id="migration-out-of-order",
    title="A new migration does not come after those that have run",
    severity=Severity.P2,
    surface="S06",
    risk="A deployed database runs it in another order than a new one does, or the tool refuses "
    "it or skips it.",
    fix="Give it a later version than every migration on the base branch.",
    verify="Apply the base's migrations to an empty database, and then the change's.",
    fires_on="A new migration that sorts before one that the base holds, that is put before one in "
    "the graph of Alembic or Django, or that leaves that graph with two ends.",
    quiet_on="New migrations at the end, merge migrations, squashes and Alembic's named branches.",
    concept="Linear migration history",
    of_change=True,
)
EDITED = Rule(
    id="migration-edited",
    title="A migration that may have run is edited or deleted",
    severity=Severity.P2,
    surface="S06",
    risk="A deployed database keeps what the migration did, and never runs the new text. It then "
    "differs from every database that is built from the repository.",
    fix="Put the file back as it was, and make the change in a new migration.",
    verify="Apply the base's migrations to an empty database, and then the change's. Its schema "
    "should match one that is built from the change's alone.",
    fires_on="A migration of the base whose statements change, that is deleted, or that gets a "
    "name which its tool takes for a new migration. A finding that goes only because of that stays "
    "open.",
    quiet_on="Comments and layout, the way back down, Python that only moves data, a folder that "
    "moves, and migrations that a squashed one of Django replaces.",
    concept="Immutable migration history",
    of_change=True,
)

_WHEN_EARLY = {
    "Supabase": "`supabase db push` refuses it unless it is given `--include-all`.",
    "Drizzle": "Drizzle skips a migration whose `when` is not after the last that ran, and says "
    "nothing, so a deployed database never gets it.",
    "Flyway": "Flyway's validation fails unless `outOfOrder` is set.",
    "Alembic": "A deployed database is past that point, so Alembic never runs it there.",
    "Django": "`migrate` stops with `InconsistentMigrationHistory` on a deployed database.",
}
_WHEN_FORKED = {
    "Alembic": ("`alembic upgrade head` refuses a history with two heads.", "alembic merge heads"),
    "Django": ("`migrate` refuses an app with two last migrations.", "makemigrations --merge"),
}


@change_check(OUT_OF_ORDER)
def misplaced_migrations(change: Change) -> Iterator[Finding]:
    for release in releases(change):
        yield from (_misplaced(release, found) for found in misplaced_in(change, release.pending))


def _misplaced(release: Release, found: Misplaced) -> Finding:
    name, other = (_name(release, path) for path in found[:2])
    title = f"The new migration `{name}` comes before `{other}`, which the base holds"
    risk, fix = _WHEN_EARLY.get(release.runner, ""), ""
    if found.is_fork:
        title = f"The migrations `{name}` and `{other}` both end the history"
        risk, command = _WHEN_FORKED[release.runner]
        fix = f"Make the new one follow `{other}`, or join them with `{command}`."
    elif release.runner in _WHEN_FORKED:
        fix = f"Put `{other}` back as it was, and make the new one follow the last migration."
    elif release.runner == "Drizzle":
        fix = "Delete it and its entry in the journal, and run `drizzle-kit generate` again."
    location = Location.of_line(found.path, 1)
    return OUT_OF_ORDER.finding(location, name, title=title, risk=risk, fix=fix, place=name)


@change_check(EDITED)
def rewritten_migrations(change: Change) -> Iterator[Finding]:
    for release in releases(change):
        edits = release.pending.rewritten
        yield from (_edited(release, edit) for edit in edits if edit.new)
        if deleted := [edit.old for edit in edits if not edit.new]:
            names = [f"`{_name(release, path)}`" for path in deleted]
            what = "The migration" if len(names) == 1 else "The migrations"
            yield EDITED.finding(
                None,
                "\n".join(names),
                title=f"{what} {listed(names, 3)} {'is' if len(names) == 1 else 'are'} deleted, "
                f"but a deployed database keeps what {'it' if len(names) == 1 else 'they'} did",
                risk="Deleting a migration undoes nothing where it has run, so it fixes nothing "
                "there. A new database will differ, and the tool may refuse a history that lacks "
                "it.",
                fix="Put it back, and undo what it did in a new migration. After a squash, mark "
                "the new baseline as applied in each deployed database before you deploy.",
                evidence=[f"{path} is deleted" for path in deleted],
                place=release.history.folder,
            )


def _edited(release: Release, edit: Rewritten) -> Finding:
    name = _name(release, edit.old)
    location = edit.gained[0].location if edit.gained else Location.of_line(edit.new, 1)
    if edit.how == "renamed":
        title = f"The migration `{name}` is renamed, so a deployed database takes it for a new one"
        risk = "It runs a second time where it has run already, or the tool refuses the history."
        fix = "Give it its old name back."
    else:
        title = f"The migration `{name}` is edited, but a deployed database keeps what it did"
        risk = fix = ""
    return EDITED.finding(location, name, title=title, risk=risk, fix=fix, place=name)


def _name(release: Release, path: str) -> str:
    for history in (release.pending.before, release.pending.after):
        path = path.removeprefix(f"{history.folder}/")
    return path.removesuffix("/migration.sql")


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

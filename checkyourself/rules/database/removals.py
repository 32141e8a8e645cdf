"""What a change drops or renames, against the code that uses it."""

from collections.abc import Iterable, Iterator

from checkyourself.database.migrations.release import releases
from checkyourself.database.migrations.removals import Removal
from checkyourself.database.migrations.steps import Do
from checkyourself.database.sql.grammar import quoted
from checkyourself.database.uses.broken import Impact, impacts
from checkyourself.database.uses.renames import new_columns, successor_of
from checkyourself.database.uses.undefined import removed_edge_functions
from checkyourself.database.uses.use import Use
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import counted, listed
from checkyourself.project.change import Change
from checkyourself.rules.checks import change_check
from checkyourself.vocabulary.scripts import is_view_table

STILL_USED = Rule(
    id="removed-but-still-used",
    title="A change removes a table, a column or a function that is still used",
    severity=Severity.P1,
    surface="S06",
    risk="Whatever uses it fails as soon as this is deployed.",
    fix="Release code that no longer uses it first, and remove it in a later change.",
    verify="Apply the migrations to a copy of the database, and run each use that is listed.",
    fires_on="A table, view, column, database function or edge function that the change drops or "
    "renames, while a model, an ORM call, a Supabase query, raw SQL or a database function that "
    "runs still uses it. Also a drop that PostgreSQL refuses because a view or a policy depends on "
    "it.",
    quiet_on="A name that something else takes over, tests and scripts, and a use that cannot be "
    "tied to the table, which `migration-destructive` lists.",
    concept="Expand and contract migrations",
    of_change=True,
)
LOSES_DATA = Rule(
    id="migration-rename-loses-data",
    title="A rename is written as a drop and an add",
    severity=Severity.P1,
    surface="S06",
    risk="The new table or column starts empty, and the data goes with the old one.",
    fix="Rename it, or copy the data before the drop.",
    verify="Apply the migration to a copy of the database, and look for the old values.",
    fires_on="A dropped column beside a new one of its type that the code puts in its place, a "
    "dropped table beside a new one with its columns, and either dropped and made again while in "
    "use.",
    quiet_on="Real renames, data that the change copies first, and a new column of another type.",
    concept="Reviewing generated migrations",
    rollback="Restore the dropped data from a backup.",
    of_change=True,
)
DESTRUCTIVE = Rule(
    id="migration-destructive",
    title="A new migration drops a table or a column",
    severity=Severity.P2,
    surface="S06",
    risk="The data goes with it, and reverting the commit does not bring it back. Code that is "
    "still running during the release may also fail.",
    fix="Release code that no longer uses it first, take a backup, and only then drop it.",
    verify="Restore the backup to a scratch database and check that the data is in it.",
    fires_on="Each table and column that the change's migrations drop or empty, and whatever they "
    "rename or remove that the base's code uses: SQL in any dialect, Prisma, Drizzle, Django, "
    "Alembic, TypeORM, Knex or Sequelize.",
    quiet_on="Migrations that are merged already, the way back down, what the same change makes, "
    "and a guarded drop of something that no earlier migration created.",
    concept="Expand and contract migrations",
    rollback="Restore the dropped data from a backup.",
    of_change=True,
)

# For each tool: how it renames a column, and a table.
_RENAMES = {
    "Django": ("`RenameField`", "`RenameModel`"),
    "Alembic": ("`op.alter_column(..., new_column_name=...)`", "`op.rename_table`"),
}
_KEEP_THE_NAME = {
    "Prisma": " Or keep the old name in the database, with `@map` or `@@map`.",
    "Django": " Or keep the old name in the database, with `db_column` or `db_table`.",
}


@change_check(STILL_USED, LOSES_DATA, DESTRUCTIVE)
def removals(change: Change) -> Iterator[Finding]:
    for impact in impacts(change):
        is_broken = bool(impact.uses or impact.obstacles)
        if is_broken:
            yield _still_used(impact)
        if successor := successor_of(change, impact):
            yield _lost_in_rename(impact, successor)
        elif not is_broken and _is_worth_telling(impact):
            yield _dropped(impact)


@change_check(DESTRUCTIVE)
def emptied_tables(change: Change) -> Iterator[Finding]:
    for step in (step for release in releases(change) for step in release.emptied):
        yield DESTRUCTIVE.finding(
            step.location,
            f"rows of {step.table}",
            title=f"A migration deletes every row of `{step.table}`",
            risk="Reverting the commit does not bring them back.",
            fix="Check that production's rows are meant to go too, and take a backup.",
            cause=f"{step.path} drops data.",
        )


@change_check(STILL_USED)
def deleted_edge_functions(change: Change) -> Iterator[Finding]:
    for calls in removed_edge_functions(change):
        name = calls[0].name.name
        yield STILL_USED.finding(
            calls[0].location,
            f"edge function {name}",
            title=f"The edge function `{name}` is deleted, but {counted(len(calls), 'call')} to it "
            f"{'is' if len(calls) == 1 else 'are'} left",
            risk="The calls fail in every new environment, and in production once the function is "
            "deleted there. Until then they run code that is no longer in the repository.",
            fix="Call what replaces it, or put the function back.",
            evidence=[f"{call.location} calls it" for call in calls],
            place=name,
        )


def _still_used(impact: Impact) -> Finding:
    removal, uses = impact.removal, impact.uses or impact.obstacles
    more = f" and {counted(len(uses) - 1, 'other place')}" if len(uses) > 1 else ""
    user = f"{uses[0].user} at `{uses[0].location}`{more}"
    risk = fix = ""
    if not impact.uses:
        risk = "PostgreSQL refuses the drop, so the migration fails and the deploy with it."
        fix = "Drop or rewrite what depends on it first, in the same migration."
    elif removal.renamed_to:
        fix = (
            f"Use `{removal.renamed_to}` in each "
            f"place.{_KEEP_THE_NAME.get(impact.release.runner, '')}"
        )
    return STILL_USED.finding(
        removal.step.location,
        f"{removal.kind} {removal.label}",
        title=f"{_what_happens(removal)}, but {user} still {'use' if more else 'uses'} it",
        severity=Severity.P2 if removal.step.is_conditional else None,
        risk=risk,
        fix=fix,
        evidence=[
            str(removal.step.location),
            *_cited((*impact.uses, *impact.obstacles), "uses it"),
        ],
        place=removal.label,
    )


def _lost_in_rename(impact: Impact, successor: str) -> Finding:
    removal, runner = impact.removal, impact.release.runner
    if removal.is_back:
        title = f"A migration drops {_named(removal)} and makes it again, empty"
        fix = "Alter it in place, or copy the data before the drop."
    else:
        title = (
            f"A migration drops {_named(removal)} and adds `{successor}`, instead of renaming it"
        )
        column = f" COLUMN {quoted(removal.column)}" if removal.column else ""
        sql = f"`ALTER TABLE {removal.table_now.sql} RENAME{column} TO {quoted(successor)}`"
        rename = _RENAMES.get(runner, (sql, sql))[not removal.column]
        fix = f"Replace the drop and the add with {rename}.{_KEEP_THE_NAME.get(runner, '')}"
    return LOSES_DATA.finding(
        removal.step.location,
        f"{removal.kind} {removal.label}",
        title=title,
        risk=f"Whatever {_named(removal)} holds is lost when this runs.",
        fix=f"{fix} If the data is meant to go, say so above the drop: "
        f"`checkyourself: ignore[{LOSES_DATA.id}] REASON`.",
        place=removal.label,
    )


def _is_worth_telling(impact: Impact) -> bool:
    removal = impact.removal
    is_there = removal.is_known or not removal.step.is_guarded
    if removal.is_back:
        return removal.loses_data and removal.is_known and not removal.is_copied
    is_lost = removal.loses_data and is_there and not is_view_table(removal.table.name)
    return is_lost or bool(impact.old_use or impact.doubts)


def _dropped(impact: Impact) -> Finding:
    removal, old_use = impact.removal, impact.old_use
    title, risks, fix = _what_happens(removal), [], ""
    if removal.loses_data:
        copied = " An earlier step may copy it: check that it copies every row." * removal.is_copied
        risks.append(
            "Whatever it holds is lost when this runs, and reverting the commit does not bring it "
            f"back.{copied}"
        )
    if old_use and not removal.is_back:
        title += ", which the running release still uses"
        risks.append(
            f"Until this change's code replaces it, {old_use.user} at `{old_use.location}` of the "
            "base fails, and so would a rollback."
        )
    elif removal.loses_data and not impact.doubts:
        fix = (
            "No use of it was found. Check that nothing outside the repository reads it, and "
            "take a backup."
        )
    if removal.renamed_to:
        fix = "Add the new name beside the old one, move the code over, and drop the old one later."
        fix += _KEEP_THE_NAME.get(impact.release.runner, "")
    if impact.doubts:
        places = listed(list(dict.fromkeys(f"`{use.location}`" for use in impact.doubts)), 3)
        risks.append(f"It could not be told whether {places} uses it.")
    if removal.loses_data and (added := new_columns(impact.release.rollout, removal)):
        names = listed([f"`{field.name}`" for field in added], 3)
        risks.append(f"If it is meant to become {names}, rename it instead.")
    return DESTRUCTIVE.finding(
        removal.step.location,
        _subject(removal),
        title=title,
        risk=" ".join(risks),
        fix=fix,
        evidence=[str(removal.step.location), *_cited(impact.doubts, "may use it")],
        cause=f"{removal.step.path} drops data." if removal.loses_data else "",
    )


def _subject(removal: Removal) -> str:
    """A drop goes by the names in its statement."""
    step = removal.step
    if not removal.loses_data:
        return f"{removal.kind} {removal.label}"
    return " ".join(
        step.spelled if step.do is Do.DROP_COLUMN else (step.spelled[0], removal.column)
    )


def _what_happens(removal: Removal) -> str:
    if removal.renamed_to:
        return f"A migration renames {_named(removal)} to `{removal.renamed_to}`"
    return f"A migration drops {_named(removal)}"


def _named(removal: Removal) -> str:
    if removal.column:
        return f"the {removal.kind.split()[-1]} `{removal.column}` of `{removal.table}`"
    return f"the {removal.kind} `{removal.table}`"


def _cited(uses: Iterable[Use], verb: str) -> list[str]:
    return list(dict.fromkeys(f"{use.location} {use.user} {verb}" for use in uses))

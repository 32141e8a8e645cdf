"""What the code needs and the database will not have, and columns that its rows cannot fill."""

from collections.abc import Iterator

from checkyourself.database.migrations.release import releases
from checkyourself.database.migrations.runners import MYSQL
from checkyourself.database.uses.broken import impacts
from checkyourself.database.uses.drift import unmade_in
from checkyourself.database.uses.inserts import unset_in
from checkyourself.database.uses.models import TOOLS
from checkyourself.database.uses.renames import successor_of
from checkyourself.database.uses.undefined import Undefined, undefined_in
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.rules.checks import change_check, project_check

MISSING = Rule(
    id="migration-missing",
    title="A model needs a column or a table that no migration makes",
    severity=Severity.P1,
    surface="S06",
    risk="Production's database will not have it, so queries of the model fail.",
    fix="Generate the migration, and commit it with the model.",
    verify="Apply the migrations to an empty database, and query the model.",
    fires_on="A field or a model that the change adds to Prisma, Drizzle, Django, SQLAlchemy or "
    "SQLModel, where migrations make the other tables. It is P2 where something else may make it: "
    "a deploy that pushes the schema, a loose script, or a step that could not be followed.",
    quiet_on="Projects with no migrations, what the base's models lacked too, views, unmanaged "
    "models, and new tables in an app that calls `create_all`.",
    concept="Schema drift",
    of_change=True,
)
REQUIRED_COLUMN = Rule(
    id="migration-required-column",
    title="An existing table gets a required column with no default",
    severity=Severity.P1,
    surface="S06",
    risk="The migration fails if the table has any row, and the running release's inserts do not "
    "set the column.",
    fix="Give it a default. Or add it as optional, fill it, and require it in a later migration.",
    verify="Apply the migration to a database in which the table has a row.",
    fires_on="A `NOT NULL` column with no default in a table that the base has, also where it is "
    "added as optional and then required with nothing to fill it, or where a Supabase insert "
    "leaves it out. It is P2 on MySQL, which fills in zeros, and where the statement may be "
    "skipped.",
    quiet_on="Defaults, identity and generated columns, a column that is filled first, and a table "
    "that the change makes or empties.",
    concept="Expand and contract migrations",
    of_change=True,
)
UNDEFINED = Rule(
    id="called-but-not-defined",
    title="The code calls a table or a function that the repository does not define",
    severity=Severity.P2,
    surface="S06",
    risk="The call fails, unless someone made it by hand in production. No new environment has it.",
    fix="Correct the name. If it exists only in the hosted project, bring it in with "
    "`supabase db pull` or `supabase functions download`.",
    verify="Run `supabase db reset`, and make the call against the local stack.",
    fires_on="A Supabase client's query, `rpc` or `functions.invoke` whose table or function no "
    "SQL or function folder defines, and a query of a column that a migration has dropped.",
    quiet_on="What the generated types list, projects that keep their schema or their functions "
    "elsewhere, other schemas than `public`, and names that are computed.",
    concept="Schema drift",
)

_GENERATE = {
    "Prisma": "prisma migrate dev",
    "Drizzle": "drizzle-kit generate",
    "Django": "manage.py makemigrations",
    "Alembic": "alembic revision --autogenerate",
}
_DEFAULT = {
    "Prisma": "Give the field a `@default` and generate the migration again.",
    "Drizzle": "Give the column a `.default()`, since `$defaultFn` never reaches the database.",
    "Django": "Give the field a `db_default`.",
    "Alembic": "Give the column a `server_default`, since `default` never reaches the database.",
}


@change_check(MISSING)
def missing_migrations(change: Change) -> Iterator[Finding]:
    for model, table, column, location, doubt in unmade_in(change):
        what = f"the column `{column}` of `{table}`" if column else f"the table `{table}`"
        yield MISSING.finding(
            location,
            f"{table} {column}",
            title=f"The model `{model.name}` needs {what}, which no migration makes",
            severity=Severity.P2 if doubt else None,
            risk=f"{MISSING.risk} That could not be confirmed: {doubt}." if doubt else "",
            fix=f"Run `{_GENERATE[TOOLS[model.source]]}`, and commit the migration with the model.",
            place=f"{table} {column}",
            cause=f"{model.path} changes with no migration to match.",
        )


@change_check(REQUIRED_COLUMN)
def required_columns(change: Change) -> Iterator[Finding]:
    for release in releases(change):
        is_filled = release.dialect == MYSQL
        default = _DEFAULT.get(release.runner, "Give it a `DEFAULT`.")
        # One that was meant as a rename is reported as that.
        lost = (
            impact for impact in impacts(change) if release.required and impact.release is release
        )
        renamed = {(i.removal.table, successor_of(change, i)) for i in lost}
        for table, column, step, is_doubtful in release.required:
            if (table, column) in renamed:
                continue
            yield REQUIRED_COLUMN.finding(
                step.location,
                f"{table} {column}",
                title=f"A migration adds the required column `{column}` to `{table}`, with no "
                "default",
                severity=Severity.P2 if is_doubtful or is_filled else None,
                risk="MySQL gives the existing rows a zero or an empty value, and refuses the "
                "running release's inserts, which do not set the column." * is_filled,
                fix=f"{default} Or add it as optional, fill it, and require it afterwards. If the "
                "table is empty wherever this will run, say so above the statement: "
                f"`checkyourself: ignore[{REQUIRED_COLUMN.id}] REASON`.",
                place=f"{table} {column}",
            )


@change_check(REQUIRED_COLUMN)
def unset_columns(change: Change) -> Iterator[Finding]:
    found = (unset for release in releases(change) for unset in unset_in(release))
    for (table, column, step, is_doubtful), inserts in found:
        yield REQUIRED_COLUMN.finding(
            step.location,
            f"{table} {column}",
            title=f"A migration requires the column `{column}` of `{table}`, with no default, but "
            f"the insert at `{inserts[0]}` does not set it",
            severity=Severity.P2 if is_doubtful else None,
            risk="The database refuses that insert as soon as this is deployed.",
            fix="Set it in each insert, or give it a default.",
            evidence=[str(step.location), *(f"{insert} does not set it" for insert in inserts)],
            place=f"{table} {column}",
        )


@project_check(UNDEFINED)
def undefined_calls(project: Project) -> Iterator[Finding]:
    return map(_undefined, undefined_in(project))


def _undefined(found: Undefined) -> Finding:
    kind, name, column, location, _ = found.references[0]
    evidence = [f"{call.location} uses it" for call in found.references]
    if found.removal:
        return UNDEFINED.finding(
            location,
            f"column {name}.{column}",
            title=f"The code uses the column `{column}` of `{name}`, which a migration has removed",
            risk=f"`{found.removal.location}` drops or renames it, so the query fails.",
            fix="Take the column out of each query, or use its new name.",
            evidence=dict.fromkeys([*evidence, f"{found.removal.location} removes it"]),
            place=f"{name}.{column}",
        )
    what = "database function" if kind == "function" else kind
    return UNDEFINED.finding(
        location,
        f"{kind} {name}",
        title=f"The code calls the {what} `{name}`, which the repository does not define",
        evidence=dict.fromkeys(evidence),
        place=str(name),
        cause=f"The code calls {what}s that the repository does not define.",
    )

"""The commands that empty a database, or let a migration tool drop data unasked."""

from typing import NamedTuple

from checkyourself.project.regex import Regex


class Wipe(NamedTuple):
    # As people write it.
    name: str
    # What follows the name in a sentence.
    does: str
    # What to run in its place.
    instead: str = ""


_ALL = "deletes all the data"
_UNASKED = "drops any column or table that the schema no longer has, without asking"
_PRISMA = "prisma migrate deploy"
_COMMANDS = [
    (Regex(rf"(?:^|[ /]){pattern}(?![\w:-])"), Wipe(*wipe))
    for pattern, *wipe in (
        (r"prisma(?:@\S+)?(?: --\S+)* migrate reset", "prisma migrate reset", _ALL, _PRISMA),
        (r"prisma(?:@\S+)? db push.* --force-reset", "prisma db push --force-reset", _ALL, _PRISMA),
        (
            r"prisma(?:@\S+)? db push.* --accept-data-loss",
            *("prisma db push --accept-data-loss", _UNASKED, _PRISMA),
        ),
        (
            r"drizzle-kit(?:@\S+)? push.* --force",
            *("drizzle-kit push --force", _UNASKED, "drizzle-kit migrate"),
        ),
        (r"supabase db reset.* --(?:linked|db-url)", "supabase db reset", _ALL, "supabase db push"),
        (r"schema:drop", "schema:drop", _ALL),
        (r"(?:schema|migration|migrate):(?:fresh|refresh|reset)", "a fresh migration", _ALL),
        (r"db:migrate:undo:all", "db:migrate:undo:all", _ALL, "sequelize db:migrate"),
        (r"(?:sequelize(?:-cli)?|rails|rake) db:(?:drop|reset)", "db:drop", _ALL),
        (r"migrate:rollback.* --all", "migrate:rollback --all", _ALL, "knex migrate:latest"),
        (
            r"(?:manage\.py|django-admin) (?:flush|reset_db|reset_schema|migrate \w+ zero)",
            *("manage.py flush", _ALL, "manage.py migrate"),
        ),
        (r"(?:alembic|flask).* downgrade base", "downgrade base", _ALL, "upgrade head"),
        (r"dropdb", "dropdb", _ALL),
        (r"pg:reset", "pg:reset", _ALL),
        (r"(?:psql|mysql) .*(?i:drop (?:database|schema|table)|truncate)", "DROP", "deletes data"),
        (r"mongo(?:sh)? .*dropDatabase", "dropDatabase()", _ALL),
        (r"python[\d.]* -c .*\.drop_all", "drop_all()", _ALL),
        (r"firestore:delete.* --all-collections", "firestore:delete --all-collections", _ALL),
        (
            r"(?:docker-)?compose .*down(?: \S+)* (?:-v|--volumes)",
            *("compose down --volumes", "deletes the volumes that hold the data", "compose down"),
        ),
    )
]
# No real command is longer, and the patterns backtrack.
_LONGEST = 600


def wipe_in(command: str) -> Wipe | None:
    if " --help" in command:
        return None
    return next((wipe for pattern, wipe in _COMMANDS if pattern.search(command[:_LONGEST])), None)

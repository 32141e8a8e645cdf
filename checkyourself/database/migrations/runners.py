"""What a history runs on and under: its database's dialect, and its tool's transactions."""

from checkyourself.database.histories import History
from checkyourself.database.tools import JOURNAL, migration_at
from checkyourself.languages.files import shipped
from checkyourself.project.data import json_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folder_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies

POSTGRES, MYSQL, OTHER = "PostgreSQL", "MySQL", "other"

_PROVIDER = Regex(rb'provider\s*=\s*"(postgres|cockroach|mysql|sqlite|sqlserver|mssql)')
_DIALECTS = {"postgres": POSTGRES, "postgresql": POSTGRES, "pg": POSTGRES, "mysql": MYSQL}
_MYSQL = Keywords("auto_increment", "innodb", "utf8mb4", ignore_case=True)
_OTHER = Keywords("autoincrement", "mergetree", "[dbo]", "pragma ", ignore_case=True)
_POSTGRES = Keywords(" uuid ", " uuid,", "timestamptz", "jsonb", " serial", ignore_case=True)
_IN_CODE = {
    POSTGRES: Keywords("postgresql", "postgis", "postgres://"),
    MYSQL: Keywords("backends.mysql", "mysql+", "mysql://", "mariadb+"),
    OTHER: Keywords("backends.sqlite3", "sqlite:/", "aiosqlite:/"),
}
_AUTOCOMMIT = Regex(rb"AUTOCOMMIT|transactional_ddl\W+False")
_PER_MIGRATION = Regex(rb"transaction_per_migration\W+True")


def runner_of(project: Project, history: History) -> str:
    """Its tool, or for plain SQL the one whose way of naming files it follows."""
    migration = migration_at(project, history.files[0]) if history.files else None
    return (migration.tool or "SQL") if history.tool == "SQL" and migration else history.tool


@fact
def dialect_of(project: Project, history: History) -> str:
    """PostgreSQL, unless something says otherwise. An app that can run on it is taken to."""
    if runner_of(project, history) == "Supabase":
        return POSTGRES
    if declared := _declared(project, history):
        return _DIALECTS.get(declared, OTHER)
    if history.files and history.files[0].endswith(PYTHON):
        found = {
            dialect
            for dialect, words in _IN_CODE.items()
            if any(shipped(project, project.containing(words, PYTHON)))
        }
    else:
        for dialect, words in ((MYSQL, _MYSQL), (OTHER, _OTHER), (POSTGRES, _POSTGRES)):
            if any(project.contains(path, words) for path in history.files):
                return dialect
        found = set()
    found |= {OTHER if name == "SQLite" else name for name in technologies(project, "database")}
    found |= {POSTGRES} if "Supabase" in found else set()
    return next((dialect for dialect in (POSTGRES, MYSQL, OTHER) if dialect in found), POSTGRES)


def _declared(project: Project, history: History) -> str:
    if history.tool == "Drizzle":
        return str((json_of(project, f"{history.folder}/{JOURNAL}") or {}).get("dialect", ""))
    schema = f"{folder_of(history.folder)}/schema.prisma".lstrip("/")
    paths = (f"{history.folder}/migration_lock.toml", schema) if history.tool == "Prisma" else ()
    found = (_PROVIDER.search(project.text(path)) for path in paths)
    return next((match[1].decode() for match in found if match), "")


def commits_each_statement(project: Project, history: History) -> bool:
    return history.tool == "Alembic" and bool(_AUTOCOMMIT.search(_environment(project, history)))


def is_one_transaction(project: Project, history: History) -> bool:
    """Whether all the pending migrations share one."""
    is_apart = _PER_MIGRATION.search(_environment(project, history))
    return history.tool == "Drizzle" or (history.tool == "Alembic" and not is_apart)


def _environment(project: Project, history: History) -> bytes:
    return project.text(f"{folder_of(history.folder)}/env.py".lstrip("/"))

"""The project's SQL files: which are migrations, in what order, and what each says."""

from typing import NamedTuple

from checkyourself.database.sql.changes import Statement
from checkyourself.database.sql.statements import read_script
from checkyourself.languages.files import is_shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex

SQL = (".sql", ".pgsql", ".psql")

_NEVER_APPLIED = Regex(
    r"(?:^|[^a-z])(?:(?:down|rollback|undo)\.\w+$|(?<=/)u\d[\d._]*__[^/]*$"
    r"|(?:archived?|backups?|bak|old|legacy|deprecated|rollbacks?)(?:[_-][a-z]+)?/"
    r"|supabase/(?:seeds?[./]|snippets/|\.))"
)
_MIGRATION_FOLDER = Regex(r"(?i)(?:.*/)?(?:[\w-]*migrations?|migrate|drizzle)(?=/)")
_VERSIONED = Regex(r"[Vv]?\d|R__")
_SUPABASE_MIGRATION = Regex(r"(?:.*/)?supabase/migrations/\d+_[^/]*\.sql")
_DOWN_SECTION = Regex(r"(?im)^--\s*(?:migrate:down|\+(?:goose|migrate) down|down migration)\b")
_DIGITS = Regex(r"(\d+)")


class Folder(NamedTuple):
    """SQL that belongs together: one tool's migrations in order, or a folder's loose scripts."""

    path: str
    files: tuple[str, ...]
    migrations: bool
    # "Prisma" or "Drizzle", if one of them wrote it from a schema that lives elsewhere.
    generator: str = ""


@fact
def sql_folders(project: Project) -> tuple[Folder, ...]:
    groups: dict[tuple[str, bool], list[str]] = {}
    paths = _applied_files(project)
    # The project may be nothing but a folder of migrations.
    is_bare = all("/" not in path and _VERSIONED.match(path) for path in paths)
    for path, folder in paths.items():
        groups.setdefault((folder or folder_of(path), is_bare or bool(folder)), []).append(path)
    return tuple(
        Folder(
            folder, _in_order(files), migrations, _generator(project, folder) if migrations else ""
        )
        for (folder, migrations), files in sorted(groups.items())
    )


def _applied_files(project: Project) -> dict[str, str]:
    """Each file with its folder of migrations, if any. A schema in the docs counts only alone."""
    paths = [path for path in project.with_suffix(*SQL) if not _NEVER_APPLIED.search(path.lower())]
    folders = {path: _migration_folder(path) for path in paths}
    # A migration's name is free text, which may look like a test's.
    shipped = {
        p: folder
        for p, folder in folders.items()
        if is_shipped(project, f"{folder}/" if folder else p)
    }
    return shipped or {
        p: folder for p, folder in folders.items() if p.startswith(("docs/", "doc/"))
    }


def _migration_folder(path: str) -> str:
    found = _MIGRATION_FOLDER.match(path)
    if not found or not _VERSIONED.match(path, found.end() + 1):
        return ""
    is_supabase = f"/{found[0]}".endswith("/supabase/migrations")
    return found[0] if not is_supabase or _SUPABASE_MIGRATION.fullmatch(path) else ""


def _generator(project: Project, folder: str) -> str:
    for tool, mark in (("Prisma", "migration_lock.toml"), ("Drizzle", "meta/_journal.json")):
        if tool.lower() in folder.split("/") or project.exists(f"{folder}/{mark}"):
            return tool
    return ""


def _in_order(files: list[str]) -> tuple[str, ...]:
    """Supabase and Prisma sort names as text. Other tools, and people, sort them by number."""
    if _SUPABASE_MIGRATION.fullmatch(files[0]) or name_of(files[0]) == "migration.sql":
        return tuple(files)
    return tuple(sorted(files, key=by_number))


def by_number(path: str) -> tuple[bool, list[str]]:
    parts = _DIGITS.split(path.replace("__", " "))
    return name_of(path).startswith("R__"), [p.zfill(30) if p.isdigit() else p for p in parts]


def forward_sql(project: Project, path: str) -> str:
    """The file's text, less the section that undoes it."""
    text = project.text(path).decode()
    down = _DOWN_SECTION.search(text) if "down" in text.lower() else None
    return text[: down.start()] if down else text


@fact
def statements_in(project: Project, path: str) -> tuple[Statement, ...]:
    return read_script(forward_sql(project, path))

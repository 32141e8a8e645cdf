"""The project's SQL files: which are migrations, which are loose scripts, and what each says."""

from typing import NamedTuple

from checkyourself.database.sql.changes import Statement
from checkyourself.database.sql.statements import read_script
from checkyourself.database.tools import Migration, by_number, forward_sql, is_set_up, migration_at
from checkyourself.languages.files import is_shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.scripts import SHELVED_FOLDER, UNDO_SCRIPT

SQL = (".sql", ".pgsql", ".psql")

_LOCAL_ONLY = Regex(r"(?:^|/)supabase/(?:seeds?[./]|snippets/|\.)")
_NUMBERED = Regex(r"[Vv]?\d")


class Folder(NamedTuple):
    """SQL that belongs together: one tool's migrations in order, or a folder's loose scripts."""

    path: str
    files: tuple[str, ...]
    migrations: bool
    # "Prisma" or "Drizzle", if one of them wrote it from a schema that lives elsewhere.
    generator: str = ""


@fact
def sql_folders(project: Project) -> tuple[Folder, ...]:
    files = _applied_files(project)
    # The project may be nothing but a folder of migrations.
    is_bare = all("/" not in path and _NUMBERED.match(path) for path in files)
    groups: dict[tuple[str, bool], list[tuple[object, ...]]] = {}
    for path, found in files.items():
        folder, tool, turn, _ = found or Migration(folder_of(path), "", by_number(path))
        groups.setdefault((folder, is_bare or bool(found)), []).append((tool, turn, path))
    return tuple(
        Folder(
            folder,
            tuple(str(path) for *_, path in sorted(turns)),
            is_run,
            _generator(folder, turns) if is_run else "",
        )
        for (folder, is_run), turns in sorted(groups.items())
    )


@fact
def shelved_scripts(project: Project) -> tuple[str, ...]:
    """Those that no tool runs, and that are named as kept for the record or for going back."""
    paths = (path for path in project.with_suffix(*SQL) if is_shipped(project, path))
    return tuple(path for path in paths if _is_shelved(project, path, migration_at(project, path)))


def _applied_files(project: Project) -> dict[str, Migration | None]:
    """A schema in the docs counts only if there is no other."""
    found = ((path, migration_at(project, path)) for path in project.with_suffix(*SQL))
    applied = {
        path: migration
        for path, migration in found
        if not (migration.undoes if migration else _LOCAL_ONLY.search(path))
        and not _is_shelved(project, path, migration)
    }
    shipped = {
        path: migration
        for path, migration in applied.items()
        if is_shipped(project, f"{migration.folder}/" if migration else path)
    }
    return shipped or {p: m for p, m in applied.items() if p.startswith(("docs/", "doc/"))}


def _is_shelved(project: Project, path: str, migration: Migration | None) -> bool:
    if migration:
        return bool(SHELVED_FOLDER.search(f"{migration.folder}/")) and not is_set_up(
            project, migration
        )
    return bool(SHELVED_FOLDER.search(path) or UNDO_SCRIPT.search(path))


def _generator(folder: str, turns: list[tuple[object, ...]]) -> str:
    tools = {turn[0] for turn in turns}
    names = folder.split("/")
    return next((t for t in ("Prisma", "Drizzle") if t in tools or t.lower() in names), "")


@fact
def statements_in(project: Project, path: str) -> tuple[Statement, ...]:
    return read_script(forward_sql(project, path))

"""What each migration tool runs, and in what order. A migration's name is free text."""

from typing import NamedTuple

from checkyourself.project.data import json_of, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex

JOURNAL = "meta/_journal.json"

# The CLI wants an underscore after the number. Lovable runs its own files, which have a hyphen.
_SUPABASE = Regex(r"((?:.*/)?supabase/migrations)/(?:(\d[^/]*\.sql)|.*)")
_FOLDER = Regex(r"(?i)(?:.*/)?(?:[\w-]*migrations?|migrate|drizzle)(?=/)")
_FLYWAY = Regex(r"(?:([VUB])(\d[\d._]*?)__|R__|afterMigrate(?:__|\.)).*")
# The first name below the folder that starts with a version, and the folders before it.
_VERSIONED = Regex(r"((?:/[^/\d][^/]*)*?)/[Vv]?\d")
_UNDO = Regex(r"(?i)(.*?)(?:^|([._-]))(?:down|undo|rollback|revert)(\..+)")
_DIGITS = Regex(r"(\d+)")
_SQITCH_CHANGE = Regex(rb"(?m)^[ \t]*([^\s%#@]\S*)")
# How dbmate, goose, sql-migrate, node-pg-migrate and Play open the way up and the way down.
_SECTION = Regex(
    r"(?im)^[ \t#]*--[- \t]*(?:(?:migrate:|\+(?:goose|migrate) +|!)(up|down)s?\b"
    r"|(up|down) +migration\b)"
)
_TERN = "---- create above / drop below ----"
_DRIZZLE_BREAK = "--> statement-breakpoint"


class Migration(NamedTuple):
    folder: str
    # "Supabase", "Prisma", "Drizzle", "Flyway" or "Sqitch". Empty for the tools that go by number.
    tool: str
    # Sorts as the tool runs it.
    turn: tuple[object, ...]
    # It is run only to go back.
    undoes: bool = False


def migration_at(project: Project, path: str) -> Migration | None:
    """None for a loose script, which no tool runs."""
    folder, name = folder_of(path), name_of(path)
    if (tags := _journal(project, folder)) and not _is_for_supabase_cli(project, folder):
        tag = name.removesuffix(".sql")
        return Migration(folder, "Drizzle", (tags[tag],)) if tag in tags else None
    if found := _SUPABASE.fullmatch(path):
        tool = "Drizzle" if tags else "Supabase"
        return Migration(found[1], tool, (name,), _has_twin(project, path)) if found[2] else None
    if found_in_plan := _in_sqitch_plan(project, path):
        return found_in_plan
    around = _FOLDER.match(path)
    if flyway := _FLYWAY.fullmatch(name):
        version = tuple(map(int, _DIGITS.findall(flyway[2] or "")))
        turn = not flyway[1], version, name
        return Migration(around[0] if around else folder, "Flyway", turn, flyway[1] == "U")
    above = folder_of(folder)
    if name in ("migration.sql", "down.sql") and (tool := _generator(project, above)):
        return Migration(above, tool, (name_of(folder),), name == "down.sql")
    undoes = name == "down.sql" or name.endswith(".down.sql") or _has_twin(project, path)
    if around and (below := _VERSIONED.match(path, around.end())):
        return Migration(around[0] + below[1], "", by_number(path), undoes)
    is_paired = name[0].isdigit() and name.endswith((".up.sql", ".down.sql"))
    return Migration(folder, "", by_number(path), undoes) if is_paired else None


def by_number(path: str) -> tuple[str, ...]:
    return tuple(part.zfill(30) if part.isdigit() else part for part in _DIGITS.split(path))


def is_set_up(project: Project, migration: Migration) -> bool:
    """Whether a tool's own files mark the folder as one that it runs."""
    marks = ("migration_lock.toml", JOURNAL)
    return _is_for_supabase_cli(project, migration.folder) or any(
        project.exists(f"{migration.folder}/{mark}") for mark in marks
    )


def forward_sql(project: Project, path: str) -> str:
    """The file's text, less the sections that its tool runs only to go back. Lines stay put."""
    text = project.text(path).decode().replace(_DRIZZLE_BREAK, ";--")
    if "down" not in text.lower() and _TERN not in text:
        return text
    migration = migration_at(project, path)
    if migration and migration.tool:
        return text
    text = text.partition(_TERN)[0]
    marks = [(found.start(), (found[1] or found[2]).lower()) for found in _SECTION.finditer(text)]
    if all(direction != "up" for _, direction in marks):
        return text
    parts = [text[: marks[0][0]]]
    for (start, direction), (end, _) in zip(marks, [*marks[1:], (len(text), "")], strict=True):
        parts.append(text[start:end] if direction == "up" else "\n" * text.count("\n", start, end))
    return "".join(parts)


def _has_twin(project: Project, path: str) -> bool:
    """Whether it is named as the way back from a file of the same version beside it."""
    undo = _UNDO.fullmatch(name_of(path))
    if not undo:
        return False
    start, mark, end = path.removesuffix(name_of(path)) + undo[1], undo[2] or "", undo[3]
    return any(project.exists(f"{start}{word}{end}") for word in ("", f"{mark}up", f"{mark}do"))


def _is_for_supabase_cli(project: Project, folder: str) -> bool:
    is_named = f"/{folder}".endswith("/supabase/migrations")
    return is_named and project.exists(f"{folder_of(folder)}/config.toml")


def _generator(project: Project, folder: str) -> str:
    """Both keep each migration in a folder of its own, and sort those by name."""
    names = folder.split("/")
    if project.exists(f"{folder}/migration_lock.toml") or "prisma" in names:
        return "Prisma"
    return "Drizzle" if "drizzle" in names else ""


@fact
def journal_times(project: Project, folder: str) -> dict[str, int]:
    """When Drizzle generated each migration, by its path."""
    entries = (json_of(project, f"{folder}/{JOURNAL}") or {}).get("entries")
    listed = map(table, entries if isinstance(entries, list) else ())
    return {f"{folder}/{e.get('tag')}.sql": e["when"] for e in listed if type(e.get("when")) is int}


@fact
def _journal(project: Project, folder: str) -> dict[str, int]:
    path = f"{folder}/{JOURNAL}"
    entries = (json_of(project, path) or {}).get("entries") if project.exists(path) else None
    tags = (table(entry).get("tag") for entry in (entries if isinstance(entries, list) else ()))
    return {tag: turn for turn, tag in enumerate(tags) if isinstance(tag, str)}


def _in_sqitch_plan(project: Project, path: str) -> Migration | None:
    for script in ("deploy", "revert", "verify"):
        above, found, change = f"/{path}".rpartition(f"/{script}/")
        root = f"{above}/".lstrip("/")
        if found and change.removesuffix(".sql") in (plan := _sqitch_plan(project, root)):
            turn = plan[change.removesuffix(".sql")]
            return Migration(f"{root}deploy", "Sqitch", (turn,), script != "deploy")
    return None


@fact
def _sqitch_plan(project: Project, root: str) -> dict[str, int]:
    changes = _SQITCH_CHANGE.findall(project.text(f"{root}sqitch.plan"))
    return {change.decode(): turn for turn, change in enumerate(changes)}

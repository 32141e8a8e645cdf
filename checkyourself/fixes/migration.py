"""The one new migration: where it goes, what it is called, and how its rollback is kept."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from textwrap import wrap
from typing import NamedTuple

from checkyourself.database.databases import client_databases
from checkyourself.database.files import Folder, sql_folders
from checkyourself.database.tools import migration_at
from checkyourself.model.finding import Remedy
from checkyourself.model.wording import printable
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_WORDS = ("tighten", "access")
_NUMBERED = Regex(
    r"([Vv]?)(\d+)(?:(?:[._]\d+)+(?=__))?(__|[._-])([^/]*?)((?:/.*|\.(?:up|do)\.\w+|\.\w+))"
)
_MARK = Regex(r"(?im)^--[- \t]*(?:(?:migrate:|\+(?:goose|migrate) +|!)up|up +migration)\w*")
_DOWN = {"up": "down", "Up": "Down", "UP": "DOWN"}
_STAMP = "%Y%m%d%H%M%S"
_BY_HAND = {
    "Drizzle": "Run `drizzle-kit generate --custom`, which also writes Drizzle's journal, and put "
    "the SQL in that file.",
    "Sqitch": "Run `sqitch add`, which also writes the plan, and put the SQL in that change.",
}
_LINE_END = Regex(r"\r\n?|\n")
_WIDTH = 96


class Destination(NamedTuple):
    path: str
    # The file whose line ends it takes.
    model: str
    # Where the tool keeps the way back: a file of its own, or else the section after this mark.
    down_path: str = ""
    up_mark: str = ""
    # What the file holds already, if it is one that a change under review adds.
    start: str = ""


def destination(project: Project, path: str, now: datetime) -> Destination | str:
    """For the database that the SQL file at `path` is part of."""
    files = next((db.files for db in client_databases(project) if path in db.files), (path,))
    folders = [folder for folder in sql_folders(project) if not set(files).isdisjoint(folder.files)]
    if not folders:
        return "No folder of migrations was found for it."
    folder = max(
        folders,
        key=lambda f: (f.migrations, f.migrations and "supabase" in f.path, path in f.files),
    )
    tool = found.tool if (found := migration_at(project, folder.files[-1])) else ""
    if not folder.migrations and "supabase/schemas" in folder.path:
        return "Edit the declared schema, and make the migration with `supabase db diff`."
    return _BY_HAND.get(tool) or _next_in(project, folder, tool, now)


def _next_in(project: Project, folder: Folder, tool: str, now: datetime) -> Destination:
    above = f"{folder.path}/".lstrip("/")
    names = (_NUMBERED.fullmatch(path.removeprefix(above)) for path in folder.files)
    numbered = list(filter(None, names))
    if not numbered:
        paths = (f"{above}{'_'.join(_WORDS)}{f'_{n}' * (n > 1)}.sql" for n in range(1, 1000))
        return Destination(next(p for p in paths if not project.exists(p)), folder.files[-1])
    last = numbered[-1] if folder.migrations else max(numbered, key=lambda name: int(name[2]))
    letter, number, separator, words, ending = last.groups()
    # Supabase's CLI skips a file that has no underscore there.
    separator = "_" if tool == "Supabase" else separator
    joint = "-" if "-" in words and "_" not in words and separator == "-" else "_"
    stem = f"{above}{letter}{_after(number, now)}{separator}{joint.join(_WORDS)}"
    down = ending.replace("up.", "down.").replace(".do.", ".undo.")
    mark = None if tool else _MARK.search(project.text(above + last[0]).decode())
    return Destination(
        stem + ending,
        above + last[0],
        stem + down if down != ending else "",
        mark[0] if mark else "",
    )


def _after(number: str, now: datetime) -> str:
    """A time if the last number is one, and in any case a higher number."""
    following, stamp = int(number) + 1, 0
    if len(number) in (8, 12, 14) and number.startswith("20"):
        stamp = int(now.strftime(_STAMP)[: len(number)])
        try:
            last = datetime.strptime(number.ljust(14, "0"), _STAMP).replace(tzinfo=UTC)
        except ValueError:
            return str(max(stamp, following))
        step = timedelta(seconds={8: 86_400, 12: 60, 14: 1}[len(number)])
        following = int((last + step).strftime(_STAMP)[: len(number)])
    elif len(number) in (10, 13) and number.startswith("1"):
        stamp = int(now.timestamp()) * 10 ** (len(number) - 10)
    return str(max(stamp, following)).zfill(len(number))


def migration_texts(at: Destination, remedies: Sequence[Remedy]) -> dict[str, str]:
    steps = ("\n".join((*_prose(r.summary), *_prose(r.caveat), *r.statements)) for r in remedies)
    up = "\n\n".join(steps) + "\n"
    down = "\n".join(sql for remedy in reversed(remedies) for sql in remedy.undo) + "\n"
    if at.start:
        return {at.path: at.start + up}
    if at.down_path:
        return {at.path: up, at.down_path: down}
    if at.up_mark:
        word = next(word for word in _DOWN if word in at.up_mark)
        down_mark = at.up_mark.replace(word, _DOWN[word])
        return {at.path: f"{_section(at.up_mark, up)}\n{_section(down_mark, down)}"}
    undone = "".join(
        f"-- {line}".rstrip() + "\n" for line in _LINE_END.compiled.split(down.rstrip())
    )
    return {at.path: f"{up}\n-- To roll back, run this as a new migration:\n--\n{undone}"}


def _section(mark: str, sql: str) -> str:
    """goose and sql-migrate cut at each semicolon, even inside a function, unless told not to."""
    tool = mark.rpartition(" ")[0]
    if "+" in mark and "$" in sql:
        return f"{mark}\n{tool} StatementBegin\n{sql}{tool} StatementEnd\n"
    return f"{mark}\n{sql}"


def _prose(text: str) -> list[str]:
    lines = wrap(printable(text), _WIDTH, break_long_words=False, break_on_hyphens=False)
    return [f"-- {line}" for line in lines]

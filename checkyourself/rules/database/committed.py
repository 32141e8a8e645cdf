"""An application's database, committed with its code."""

from collections.abc import Iterator

from checkyourself.database.dumps import (
    ADDRESS_WORDS,
    DATA_FILES,
    PASSWORD_HASH,
    SQL_DUMPS,
    people_in,
)
from checkyourself.languages.files import role_of
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import counted
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import Role, name_of
from checkyourself.project.regex import Regex
from checkyourself.project.roles import is_machine_made
from checkyourself.rules.checks import file_check
from checkyourself.rules.database.wording import in_code
from checkyourself.vocabulary.scripts import SIGN_IN_COLUMNS, is_sample_database

COMMITTED = Rule(
    id="database-committed",
    title="The app's database is in the repository",
    severity=Severity.P1,
    surface="S06",
    risk="Everyone who can read the repository has its accounts and password hashes, now and "
    "from history. A deploy can also overwrite live data with this copy.",
    fix="Remove the file from git, ignore it, and reset the passwords of the accounts in it.",
    verify="`git ls-files` no longer lists the file, and a fresh clone builds its own.",
    fires_on="A SQLite file or a PostgreSQL dump with a table of accounts. It is P1 if it holds "
    "password hashes or email addresses, and P2 if it seems empty. Also an SQL, CSV or JSON file "
    "whose rows are real people's: their addresses with a password hash or other details, or ten "
    "or more of their addresses alone.",
    quiet_on="Fixtures, seeds and examples, rows that look made up, a directory of businesses, and "
    "data that the app ships, such as a search index.",
    concept="Keeping data out of version control",
    rollback="The file stays on your disk, and `git add` tracks it again.",
)

_SQLITE = (".db", ".sqlite", ".sqlite3", ".db3")
_ACCOUNT_TABLE = Regex(
    rb"""(?i)CREATE TABLE (?:IF NOT EXISTS )?["'`\[]?(\w+)[^\x00;]*?(?:%s)""" % SIGN_IN_COLUMNS,
    linear=True,
)
_DUMPED_ACCOUNTS = Regex(
    rb'(?m)^COPY ([\w."]+) \([^)\n]*(?:%s)[^)\n]*\) FROM stdin;\n[^\\]' % SIGN_IN_COLUMNS,
    linear=True,
)
_PERSONAL = Regex(PASSWORD_HASH + rb"|\w@[\w-]+\.[a-z][a-z]", linear=True)


@file_check(COMMITTED, suffixes=_SQLITE, local=True)
def committed_sqlite(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path) if _is_live(project, path) else b""
    if text.startswith(b"SQLite format 3"):
        yield from _accounts(path, _ACCOUNT_TABLE.findall(text), text)


@file_check(COMMITTED, suffixes=SQL_DUMPS, keywords=Keywords("FROM stdin;"), local=True)
def committed_dump(project: Project, path: str) -> Iterator[Finding]:
    if _is_live(project, path):
        text = project.text(path)
        yield from _accounts(path, _DUMPED_ACCOUNTS.findall(text), text)


@file_check(COMMITTED, suffixes=DATA_FILES, keywords=ADDRESS_WORDS, local=True)
def committed_people(project: Project, path: str) -> Iterator[Finding]:
    is_own = role_of(project, path) in (Role.SHIPPED, Role.GENERATED)
    found = people_in(project, path) if is_own and not is_machine_made(path) else ()
    if not found or (_is_live(project, path) and _DUMPED_ACCOUNTS.search(project.text(path))):
        return
    names = sorted(people.table or " ".join(("people", *people.details)) for people in found)
    details = sorted({name for people in found for name in people.details})
    most = counted(max(people.rows for people in found), "email address", "email addresses")
    beside = f", with {in_code(details)}" if details else ""
    yield COMMITTED.finding(
        Location(path),
        " ".join(names),
        title=f"{name_of(path)} holds real people's details",
        risk=f"It has {most}{beside}. Everyone who can read the repository gets a copy.",
        fix=f"Run `git rm --cached` on `{path}` and add it to `.gitignore`. History keeps the "
        "file, so rewrite that if others can read it, and reset any passwords in it.",
        place=name_of(path),
        members=(COMMITTED.member(name, name) for name in names),
    )


def _is_live(project: Project, path: str) -> bool:
    is_sample = is_sample_database(name_of(path))
    return role_of(project, path) in (Role.SHIPPED, Role.GENERATED) and not is_sample


def _accounts(path: str, tables: list[bytes], text: bytes) -> Iterator[Finding]:
    names = sorted({table.decode().replace('"', "") for table in tables})
    if not names:
        return
    has_rows = bool(_PERSONAL.search(text))
    holds = "holds the accounts in" if has_rows else "will gather accounts in"
    yield COMMITTED.finding(
        Location(path),
        " ".join(names),
        title=f"The database {name_of(path)} is in the repository",
        severity=Severity.P1 if has_rows else Severity.P2,
        risk=f"It {holds} {in_code(names)}. Everyone who can read the repository gets a copy.",
        fix=f"Run `git rm --cached` on `{path}` and add it to `.gitignore`. If its accounts are "
        "real, reset their passwords: history keeps the file.",
        place=name_of(path),
        members=(COMMITTED.member(name, name) for name in names),
    )

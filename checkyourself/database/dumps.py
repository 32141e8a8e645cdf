"""Rows about real people in a data file: SQL, CSV or JSON. Only counts and column names leave."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.addresses import is_made_up_address, is_private_mailbox
from checkyourself.vocabulary.people import is_private_detail
from checkyourself.vocabulary.scripts import is_credits_file, is_made_up_data

SQL_DUMPS = (".sql", ".dump", ".backup", ".bak")
DATA_FILES = (*SQL_DUMPS, ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
# A row with an address has one of these, in its column's name or in the address.
ADDRESS_WORDS = Keywords("mail", "correo", "@yahoo", "@outlook", "@icloud", ignore_case=True)
PASSWORD_HASH = rb"\$2[aby]\$\d\d\$|\$argon2|pbkdf2[_:-]sha|scrypt:\d"

_HASH = Regex(PASSWORD_HASH, linear=True)
_ADDRESS = Regex(rb"([\w.+-]{1,64})@([\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,12})\b", linear=True)
_INSERT = Regex(
    rb"""(?i)\b(?:INSERT\s+(?:IGNORE\s+|OR\s+\w+\s+)?INTO|COPY)\s+([\w."`\[\]]+)\s*(\([^()']*\))?""",
    linear=True,
)
_FROM_A_TOOL = Regex(
    rb"(?i)-- (?:MySQL|MariaDB|PostgreSQL database) dump|phpMyAdmin SQL Dump|Dumping data for table"
    rb"|-- Data for Name:|PRAGMA foreign_keys=OFF;",
    linear=True,
)
_KEY = Regex(rb'"([A-Za-z_][A-Za-z_ -]{1,40})"\s*:', linear=True)
_NAMES_ADDRESS = Regex(rb"(?i)mail|correo")
_NAME = Regex(rb"[A-Za-z_][A-Za-z_ -]{1,40}")
# With fewer, a list of addresses alone may be that of the app's own team.
_MAILING_LIST, _WITH_DETAILS = 10, 3


class People(NamedTuple):
    # Empty for a file that is one table.
    table: str
    rows: int
    # The columns that hold more about them than an address.
    details: tuple[str, ...]


@fact
def people_in(project: Project, path: str) -> tuple[People, ...]:
    """Whatever a database's own tool wrote is judged by its rows, even if it is called a seed."""
    text = project.text(path)
    is_sql = suffix_of(path) in SQL_DUMPS
    is_export = is_sql and _FROM_A_TOOL.search(text) is not None
    if is_credits_file(name_of(path)) or (is_made_up_data(path) and not is_export):
        return ()
    is_json = "json" in suffix_of(path)
    columns = _KEY.findall(text) if is_json else _NAME.findall(_header(text))
    tables = _sql_tables(text) if is_sql else [("", columns, text)]
    found = (_people(name, keys, rows, is_export or not is_sql) for name, keys, rows in tables)
    return tuple(people for people in found if people)


def _header(text: bytes) -> bytes:
    """The line that names the column of addresses, below any title. It is never a row."""
    above = text[:4096].partition(b"@")[0].split(b"\n")[:-1]
    return next((line for line in reversed(above) if _NAMES_ADDRESS.search(line)), b"")


def _sql_tables(text: bytes) -> Iterator[tuple[str, list[bytes], bytes]]:
    statements = list(_INSERT.finditer(text))
    ends = [later.start() for _, later in pairwise(statements)] + [len(text)] * bool(statements)
    tables: dict[str, tuple[list[bytes], list[bytes]]] = {}
    for statement, end in zip(statements, ends, strict=True):
        name = statement[1].translate(None, b'"`[]').decode()
        if name not in tables:
            tables[name] = _NAME.findall(statement[2] or b""), []
        tables[name][1].append(text[statement.end() : end])
    return ((name, columns, b"\n".join(rows)) for name, (columns, rows) in tables.items())


def _people(table: str, columns: list[bytes], rows: bytes, is_stored: bool) -> People | None:
    """`is_stored` is false for a script that a person wrote, which may well add an admin."""
    addresses = {(m[1].decode(), m[2].decode().lower()) for m in _ADDRESS.finditer(rows)}
    real = [address for address in addresses if not is_made_up_address(*address)]
    private = sum(1 for _, domain in real if is_private_mailbox(domain))
    if len(real) * 2 < len(addresses):
        return None
    names = dict.fromkeys(name.decode().strip() for name in columns)
    details = tuple(name for name in names if is_private_detail(name))
    if _HASH.search(rows):
        least = 1 if is_stored else _WITH_DETAILS
        is_real = private >= least or (is_stored and len(real) >= _MAILING_LIST)
        return People(table, len(real), details or ("password",)) if is_real else None
    # A directory of businesses has its share of private mailboxes too.
    is_real = private >= (_WITH_DETAILS if details else _MAILING_LIST) and private * 2 >= len(real)
    return People(table, len(real), details) if is_real else None

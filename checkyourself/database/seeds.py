"""Admin accounts that SQL creates with a password, or a hash, that is written in it."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.script import split_script
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.database.tools import forward_sql
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import accounts, people, rights, secrets

_WRITE = Regex(
    r"(?is)\b(?:insert\s+(?:or\s+\w+\s+|ignore\s+)?into|update)\s(?:'[^']*'|[^;'])*", linear=True
)
_DEFINES = Regex(r"(?i)\s*create\b")
_VARIABLE = Regex(
    r"(?i)(\w+)(?:\s+constant)?(?:\s+(?:text|varchar\S*))?\s*:=\s*'([^']*)'", linear=True
)
_GIVES_RANK = Regex(
    r"(?i)role[^;]*'(?:super_?)?admin'|is_(?:super_?)?admin\s*=\s*true", linear=True
)
_HASHES = ("crypt", "md5", "sha1", "sha2", "sha256", "digest", "encode")
_STORED_HASH = Regex(r"\$\w+\$.{40,}|(?:pbkdf2|scrypt).{30,}|[0-9a-f]{32,}")
# One that only holds a place, and that no password gives.
_PLACEHOLDER = Regex(r"(?i)\$.*|!.*|.*(?:hash|replace|dummy|todo|<).*")


class SeededAccount(NamedTuple):
    location: Location
    table: str
    password: str
    is_hash: bool


def seeded_accounts(project: Project, path: str) -> Iterator[SeededAccount]:
    sql = forward_sql(project, path)
    for line, statement in split_script(sql):
        if _DEFINES.match(statement) or not secrets.names_password(statement[:4000]):
            continue
        variables = {name.lower(): value for name, value in _VARIABLE.findall(statement)}
        for write in _WRITE.finditer(statement):
            place = Location.of_line(path, line + statement.count("\n", 0, write.start()))
            if query := query_from(write[0]):
                yield from _accounts(query, variables, bool(_GIVES_RANK.search(sql)), place)


def _accounts(
    query: Query, variables: dict[str, str], gives_rank: bool, place: Location
) -> Iterator[SeededAccount]:
    table = query.sources[0].table if query.sources else None
    if table is None or not people.may_sign_up(table.name):
        return
    for row in _rows(query):
        column = next(filter(secrets.is_password_hash, row), "")
        password = _written(row[column], variables) if column else ""
        is_hash = bool(_STORED_HASH.fullmatch(password))
        if (
            not password
            or secrets.is_blank_password(password)
            or (not is_hash and _PLACEHOLDER.fullmatch(password))
        ):
            continue
        if table.schema == "auth" and not is_hash and row[column].kind == "string":
            continue  # The provider takes it for a hash, so no password matches it.
        said = {text for name, value in row.items() if name != column for text in value.strings()}
        flags = (
            rights.is_admin_flag(name) and value.value in ("true", "1")
            for name, value in row.items()
        )
        is_admin = any(map(accounts.is_admin_login, said | query.where.strings())) or any(flags)
        # A provider's accounts get their rank in another table.
        if (
            is_admin
            or accounts.is_admin_table(table.name)
            or (table.schema == "auth" and gives_rank)
        ):
            yield SeededAccount(place, table.name, password, is_hash)


def _rows(query: Query) -> list[dict[str, Expr]]:
    """An insert of several rows lists each column once for each."""
    rows: list[dict[str, Expr]] = [{}]
    for name, value in query.targets:
        if name in rows[-1]:
            rows.append({})
        rows[-1][name] = value
    return rows


def _written(value: Expr, variables: dict[str, str]) -> str:
    if value.kind == "call" and value.last_name in _HASHES and value.args:
        return _written(value.args[0], variables)
    if value.kind == "name":
        return variables.get(value.value, "")
    return value.value if value.kind == "string" else ""

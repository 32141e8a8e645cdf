"""Which tables hold the accounts."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.database.schema.model import Column, Schema, Table
from checkyourself.vocabulary.people import (
    is_account_table,
    is_login_column,
    is_provider_identity,
    is_sign_in_table,
)
from checkyourself.vocabulary.secrets import names_password
from checkyourself.vocabulary.words import snake

# The columns that Auth.js and Better Auth require of the tables that point at their users.
_LIBRARY_TABLES = (
    {"provider", "provider_account_id"},
    {"session_token", "expires"},
    {"provider_id", "account_id", "access_token"},
)
_ENOUGH = 5


def account_tables(schema: Schema, has_sign_in: bool) -> tuple[str, ...]:
    """The table that people sign in to, for each source, and the profiles that share its key.

    `has_sign_in` says that the app signs people in, so that some table is likely to be theirs.
    """
    found = [*(table.id for table in schema.tables if table.signs_in), *_of_libraries(schema)]
    settled = {t.source for t in schema.tables if t.id in found or _keys_to(t, found)}
    for source in dict.fromkeys(t.source for t in schema.tables if t.source not in settled):
        found += _likeliest(
            [t for t in schema.tables if t.source == source], has_sign_in and not found
        )
    pointed_at = {column.references for table in schema.tables for column in table.columns}
    profiles = (
        table.id
        for table in schema.tables
        if any(key.primary and key.unique for key in _keys_to(table, found))
        and (table.id in pointed_at or is_account_table(table.name))
    )
    return tuple(dict.fromkeys((*found, *profiles)))


def _keys_to(table: Table, ids: list[str]) -> list[Column]:
    return [column for column in table.columns if column.references in ids]


def _of_libraries(schema: Schema) -> Iterator[str]:
    for table in schema.tables:
        names = {snake(column.name) for column in table.columns}
        if any(required <= names for required in _LIBRARY_TABLES):
            keys = (c for c in table.columns if c.references and snake(c.name) == "user_id")
            yield from (key.references for key in keys if schema.table(key.references))


def _likeliest(tables: list[Table], must_have_one: bool) -> list[str]:
    """Other tables point at it, and it has something unique to sign in with. Names add weight."""
    keys = Counter((t.id, c.references) for t in tables for c in t.columns if c.references != t.id)
    pointed_at = Counter(target for _, target in keys if target)
    twice = {target for (_, target), count in keys.items() if count > 1}
    most = max(pointed_at.values(), default=1)

    def weight(table: Table) -> float:
        own = [column for column in table.columns if not column.references]
        logins = [column for column in own if column.unique and not column.primary]
        is_child = any(c.references and not c.nullable for c in table.columns)
        shape = 2 * pointed_at[table.id] / most + bool(logins) + (table.id in twice) / 2 - is_child
        emails = [c for c in own if is_login_column(c.name) or "email" in c.type.lower()]
        has_secret = any(c.hidden or names_password(c.name) for c in own)
        is_named = any(is_sign_in_table(name) for name in (table.name, table.stored_as))
        has_provider = any(is_provider_identity(column.name) for column in logins)
        hints = 2 * has_secret + 3 * is_named + 2 * has_provider
        hints += bool(emails) + any(column.unique for column in emails)
        # With no telling name at all, the shape must be beyond doubt.
        is_hub = must_have_one and logins and not is_child and pointed_at[table.id] == most
        return max(shape + hints, _ENOUGH + shape / 100 if is_hub else 0)

    best = max(tables, key=weight)
    return [best.id] if weight(best) >= _ENOUGH else []

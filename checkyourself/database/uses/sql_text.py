"""Whether a statement uses a table or a column. It reads any dialect, and SQL with holes in it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from checkyourself.database.migrations.steps import table_named
from checkyourself.database.sql.grammar import Name, is_reserved, name_parts
from checkyourself.database.uses.use import Wanted
from checkyourself.project.regex import Regex

_PART = r'(?:"[^"]++"|[^\W\d][\w$]*+)'
_TOKEN = Regex(rf"""'[^']*+'|--[^\n]*+|::|[:@$]\w++|%\(\w+\)s|({_PART}(?:\.{_PART})*+)|\S""")
_BEFORE_TABLE = ("from", "join", "into", "update", "using", "truncate")
_NO_ALIAS = frozenset("set values inner cross full natural returning for default loop".split())
# `from` follows these in `is distinct from a` and `extract(day from a)`.
_NOT_A_SOURCE = frozenset(
    "distinct epoch year month week day dow doy hour minute second quarter both".split()
)


class _Token(NamedTuple):
    # In lower case.
    word: str
    parts: tuple[str, ...] = ()
    written: str = ""


def ties(sql: str, wanted: Wanted, own: Name | None = None) -> bool | None:
    """True if it uses what is wanted, None if it may, and False if it does not.

    `own` is a table that is in scope without being named, as in a policy.
    """
    tokens = [
        _Token(found[0].lower(), tuple(name_parts(found[1])) if found[1] else (), found[0])
        for found in _TOKEN.finditer(sql.replace("`", '"'))
    ]
    tokens = [_Token(""), *tokens, *[_Token("")] * 3]
    sources = list(_sources(tokens))
    tables = [table for _, table, _ in sources] + ([own] if own else [])
    if not any(_is_same(table, wanted.table) for table in tables):
        return False
    if not wanted.column:
        return True
    named = {at for at, _, _ in sources}
    aliases = [(alias, table) for _, table, alias in sources] + ([(own.name, own)] if own else [])
    found = {
        _tie(tokens, at, wanted, aliases, sources)
        for at, token in enumerate(tokens)
        if token.parts[-1:] and _is_spelled(token, wanted.column) and at not in named
    }
    return True if True in found else None if None in found else False


def _is_spelled(token: _Token, name: str) -> bool:
    """Only PostgreSQL folds a name that has no quotes."""
    return name in (token.parts[-1], token.written.rpartition(".")[2])


def _is_same(written: Name, table: Name) -> bool:
    return written.name in (table.name, table.name.lower()) and written.schema in ("", table.schema)


def _sources(tokens: list[_Token]) -> Iterator[tuple[int, Name, str]]:
    """Each table's position, name and alias. A subquery or a function has an empty name."""
    common = {
        token.parts[-1]
        for at, token in enumerate(tokens[:-2])
        if token.parts
        and tokens[at + 1].word == "as"
        and tokens[at + 2].word in ("(", "materialized")
    }
    for at, token in enumerate(tokens[:-3]):
        before = tokens[at - 1].word
        is_clause = token.word in _BEFORE_TABLE and not (
            (token.word == "from" and before in _NOT_A_SOURCE)
            or (token.word == "into" and before not in ("insert", "merge", "replace", "ignore"))
            or (token.word == "update" and before in ("do", "for", "key"))
        )
        while is_clause and at < len(tokens) - 4:
            at += 1 + (tokens[at + 1].word in ("only", "table", "lateral"))
            parts = tokens[at].parts
            if not parts or (tokens[at + 1].word == "(" and token.word != "into"):
                yield from [(-1, Name("", ""), "")] if token.word in ("from", "join") else ()
                break
            start, is_common = at, len(parts) == 1 and parts[0] in common
            at += tokens[at + 1].word == "as"
            after = tokens[at + 1]
            has_alias = after.parts and not is_reserved(after.word) and after.word not in _NO_ALIAS
            at += bool(has_alias)
            table = Name("", "") if is_common else Name(*("", *parts)[-2:])
            yield start, table_named(table), (after if has_alias else tokens[start]).parts[-1]
            at += 1
            is_clause = token.word == "from" and tokens[at].word == ","


def _tie(
    tokens: list[_Token],
    at: int,
    wanted: Wanted,
    aliases: list[tuple[str, Name]],
    sources: list[tuple[int, Name, str]],
) -> bool | None:
    parts, word = tokens[at].parts, tokens[at].word
    if tokens[at + 1].word == "(" or tokens[at - 1].word in ("as", "::"):
        return False
    if len(parts) > 1:
        meant = {_is_same(table, wanted.table) for alias, table in aliases if alias == parts[-2]}
        return None if len(meant) > 1 else True in meant
    if any(alias == parts[-1] != table.name for alias, table in aliases):
        return None
    if target := _written_to(tokens, at, sources):
        return _is_same(target, wanted.table)
    is_defined = any(a.word == "as" and b.word == word for a, b in pairwise(tokens))
    if is_defined or is_reserved(word) or word in _NO_ALIAS | _NOT_A_SOURCE:
        return None
    others = (table for _, table in aliases if not _is_same(table, wanted.table))
    shapes = [wanted.layout.find(table) for table in others]
    return None if any(not s or s.is_open or s.column(wanted.column) for s in shapes) else True


def _written_to(tokens: list[_Token], at: int, sources: list[tuple[int, Name, str]]) -> Name | None:
    """The table, for a name in the list of an INSERT or before a `=` of an UPDATE."""
    start, table, _ = max((s for s in sources if 0 < s[0] < at), default=(0, Name("", ""), ""))
    verb, between = tokens[start - 1].word, [token.word for token in tokens[start + 1 : at]]
    if verb == "into" and between[:1] == ["("] and ")" not in between:
        return table
    is_set = tokens[at + 1].word == "=" and tokens[at - 1].word in ("set", ",")
    return table if verb == "update" and is_set and "where" not in between else None

"""Reads the commonest statements, in their plainest forms, several times faster than the parser.

Each reader gives what the parser would, or None to leave the statement to it.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from checkyourself.database.catalog import Column, Origin
from checkyourself.database.sql import changes
from checkyourself.database.sql.grammar import is_reserved, name_from, type_from
from checkyourself.database.sql.tables import Constraint, constraint_on, table_of, traits_of
from checkyourself.project.regex import Regex

# Patterns are ASCII, which is quicker. The parser takes unquoted names in other alphabets.
_ID = r'(?:\w++|"[^"]++")'
_NAME = rf"{_ID}(?:\.{_ID})?"
_STRING = r"'[^']*+'"
# Brackets, two deep at most.
_GROUP = rf"\((?>(?:[^()']++|{_STRING}|\((?>(?:[^()']++|{_STRING})*)\))*)\)"
_REFERENCES = (
    rf"references\s+{_NAME}(?:\s*\({_ID}\))?"
    r"(?:\s+on\s+(?:delete|update)\s+(?:cascade|restrict|set\s+null|no\s+action))*"
)

_POLICY = Regex(
    rf"(?ais)create\s+policy\s+({_ID})\s+on\s+({_NAME})(?:\s+as\s+(permissive|restrictive))?"
    r"(?:\s+for\s+(all|select|insert|update|delete))?"
    rf"(?:\s+to\s+({_ID}(?:\s*,\s*{_ID})*))?"
    r"(?:\s+using\s*\((.*?)\))?(?:\s*(?<!\w)with\s+check\s*\((.*)\))?"
)
_ONE_ID = Regex(_ID)
_DROP = Regex(rf"(?ai)drop\s+(policy|trigger)\s+(if\s+exists\s+)?({_ID})\s+on\s+({_NAME})")
_ALTER = Regex(
    rf"(?ais)alter\s+table\s+(if\s+exists\s+)?(?:only\s+)?({_NAME})\s+(?:"
    r"(enable|disable)\s+row\s+level\s+security"
    rf"|drop\s+constraint\s+(?:if\s+exists\s+)?({_ID})"
    r"|add\s+(?=column\s|constraint\s)(?:column\s+(?:if\s+not\s+exists\s+)?)?(.*))"
)
_ENUM_VALUE = Regex(
    rf"(?ai)alter\s+type\s+({_NAME})\s+add\s+value\s+(?:if\s+not\s+exists\s+)?'([^']*)'"
)
_ENUM = Regex(
    rf"(?ai)create\s+type\s+({_NAME})\s+as\s+enum\s*\(\s*({_STRING}(?:\s*,\s*{_STRING})*)\s*\)"
)
_TABLE = Regex(rf"(?ais)create\s+table\s+(if\s+not\s+exists\s+)?({_NAME})\s*\((.*)\)")
_ELEMENT = Regex(rf"\s*+((?>(?:[^(),']++|{_STRING}|{_GROUP})+))(?:,(?!\s*\Z)|\Z)")
_COLUMN = Regex(
    rf"(?ai)({_ID})\s+({_NAME}(?:\(\d+(?:,\s*\d+)?\))?(?:\s+with\s+time\s+zone)?(?:\[\])?)"
    rf"((?:\s+(?:(?:not\s+)?null|primary\s+key|unique|{_REFERENCES}"
    rf"|default\s+(?:{_STRING}|[\w.]++(?:\(\))?)(?:::\w++)?"
    rf"|check\s*\(\s*\w+\s+in\s*\(\s*{_STRING}(?:\s*,\s*{_STRING})*\s*\)\s*\)))*)"
)
_KEY = Regex(
    rf"(?ai)(?:constraint\s+{_ID}\s+)?((?:primary\s+key|unique|(foreign)\s+key)"
    rf"\s*\(({_ID}(?:\s*,\s*{_ID})*)\)(?(2)\s*{_REFERENCES}))"
)


def read_plain(sql: str) -> Any:
    """The one change that a statement makes, or None if it takes the parser to tell."""
    reader = _READERS.get(" ".join(sql[:20].lower().split()[:2]))
    return reader(sql) if reader else None


def _policy(sql: str) -> changes.SetPolicy | None:
    """Its conditions are parsed when a rule asks about them, which is never if it is dropped."""
    found = _POLICY.fullmatch(sql)
    if not found:
        return None
    name, table, kind, command, roles, using, check = found.groups("")
    if using.count("'") % 2 or not (using.strip() or check.strip()):
        return None
    return changes.SetPolicy(
        name_from(table),
        name_from(name).name,
        command.lower() or "all",
        kind.lower() != "restrictive",
        tuple(name_from(role).name for role in _ONE_ID.findall(roles)),
        using.strip(),
        check.strip(),
    )


def _drop(sql: str) -> changes.Drop | None:
    found = _DROP.fullmatch(sql)
    if not found:
        return None
    table, member = changes.Signature(name_from(found[4])), name_from(found[3]).name
    return changes.Drop(found[1].lower(), table, member, bool(found[2]), False)


def _enum(sql: str) -> changes.ExtendEnum | None:
    found = _ENUM.fullmatch(sql)
    if not found:
        return None
    values = tuple(found[2].split("'")[1::2])
    return changes.ExtendEnum(name_from(found[1]).name.lower(), values, True)


def _enum_value(sql: str) -> changes.ExtendEnum | None:
    found = _ENUM_VALUE.fullmatch(sql)
    return (
        changes.ExtendEnum(name_from(found[1]).name.lower(), (found[2],), False) if found else None
    )


def _alter(sql: str) -> changes.AlterRelation | None:
    found = _ALTER.fullmatch(sql)
    if not found:
        return None
    guard, table, switch, constraint, added = found.groups("")
    action: tuple[str, str, Any]
    if switch:
        action = "set", "row_security", switch.lower() == "enable"
    elif constraint:
        action = "drop constraint", name_from(constraint).name, None
    elif column := _column(added):
        action = "add column", column.name, _on_row(column, sql.count("\n", 0, found.start(5)))
    elif key := _key(added):
        action = "constrain", "", key
    else:
        return None
    return changes.AlterRelation(name_from(table), bool(guard), *action)


def _table(sql: str) -> changes.CreateRelation | None:
    found = _TABLE.fullmatch(sql)
    if not found:
        return None
    columns, constraints = [], []
    (position, end), row, counted = found.span(3), 0, 0
    while position < end:
        element = _ELEMENT.match(sql, position, end)
        if not element:
            return None
        row += sql.count("\n", counted, element.start(1))
        position, counted, text = element.end(), element.start(1), element[1].rstrip()
        if column := _column(text):
            columns.append(_on_row(column, row))
        elif key := _key(text):
            constraints.append(key)
        else:
            return None
    return table_of(name_from(found[2]), bool(found[1]), columns, constraints)


@lru_cache(maxsize=4096)
def _column(text: str) -> Column | None:
    found = _COLUMN.fullmatch(text)
    if not found or is_reserved(found[1].lower()) or is_reserved(found[2].lower()):
        return None
    spelled = type_from(" ".join(found[2].lower().split()))
    return Column(name_from(found[1]).name, spelled, **traits_of(found[3]))


def _on_row(column: Column, row: int) -> Column:
    return column._replace(origin=Origin(0, "", row))


def _key(text: str) -> Constraint | None:
    found = _KEY.fullmatch(text)
    if not found:
        return None
    return constraint_on(tuple(name_from(n).name for n in _ONE_ID.findall(found[3])), found[1])


_READERS: dict[str, Callable[[str], Any]] = {
    "create policy": _policy,
    "create table": _table,
    "create type": _enum,
    "alter table": _alter,
    "alter type": _enum_value,
    "drop policy": _drop,
    "drop trigger": _drop,
}

"""SQL text that is handed to a driver."""

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import choices, primary, taints_of, written
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import ADDED, Source, recast
from checkyourself.dataflow.values import HOLE, Data, Input, List, Text, Value, replace
from checkyourself.libraries import rows
from checkyourself.project.regex import Regex

_TABLE = r"""["`\[]?(?:\w+["`]?\.["`]?)?(\w*)"""
_STATEMENT = Regex(
    rf"(?is)^[\s(]*(?:(select|with)\b(.*?)\bfrom\s+|(insert)\b.{{0,20}}?\binto\s+|(update)\s+"
    r"|(delete)\s+from\s+|(truncate|drop|alter|create)\s+(?:table\s+)?(?:if (?:not "
    rf")?exists\s+)?){_TABLE}"
)
_PLACEHOLDER = Regex(r"\$(\d{1,3})|\?|%s|%\((\w+)\)s|(?<!:):(\w+)")
_COMPARED = Regex(r"""(?i)(\w+)["`]?\s*(?:=|like|in)\s*(?:[\w"`]+\s*(\+)\s*)?\(?$""")
_CONSTANT = Regex(r"""\b(\w+)["`]?\s*=\s*'?((?<=')\w+(?=')|true\b|1\b)""")
_ONLY_PRIVATE = Regex(
    r"""(?i)\b(?:where|and)\s+(?:\w+\.)?"?(?:is_?)?private"?\s*=\s*(?:true|1)\b"""
)
_RAISED = Regex(r"\b(\w+)\s*=\s*\1\s*\+\s*\d")
_SUBQUERY = Regex(r"(?is)\(\s*select\b(?:[^()?$%]|\([^()]*\))*\)", linear=True)
_COLUMNS = Regex(r"\(([^()]*)\)")
_ACTIONS = {
    "insert": Action.INSERT,
    "update": Action.UPDATE,
    "create": Action.INSERT,
    "alter": Action.UPDATE,
}


def run(call: Call) -> Value | None:
    given = call.option("text", "sql") or call.argument(0)
    statement = _STATEMENT.match(_SUBQUERY.sub("x", _statement_text(given)))
    raw = "Unsafe" in call.method or call.method in ("raw", "unsafe")
    if given.comes_from(Source.INPUT, Source.LLM) and (statement or raw or _is_whole(call, given)):
        call.record(Action.SQL, text=given)
    if not statement:
        return None
    select, columns, *verbs, table = statement.groups()
    verb = next(filter(None, verbs), "").lower()
    action = Action.READ if select else _ACTIONS.get(verb, Action.DELETE)
    keys, values = _parameters(call, statement.string, action)
    if select:
        values = rows.selected((Text(Regex(r"\w+\.").sub("", columns)),))
    elif action is Action.UPDATE:
        values += _constants_set(statement.string)
    if given.taints or (not keys and "where" in statement.string.lower()):
        keys += (Field("id", given.taints),)
    if select and _ONLY_PRIVATE.search(statement.string):
        keys += (Field("private", text="true"),)
    return rows_of(call.interp.record(action, table or "a table", call.site, keys, values))


def _statement_text(given: Value) -> str:
    """Of the statements that branches choose between, the one that takes the most values."""
    options = [choice.text for choice in choices(given) if isinstance(choice, Text)]
    if len(options) < 2:
        return texts.shown(given)
    return max(options, key=lambda text: (len(_PLACEHOLDER.findall(text)), len(text))) + HOLE


def _constants_set(text: str) -> tuple[Field, ...]:
    assignments = text.lower().partition("where")[0]
    return (
        *(Field(name, text=value) for name, value in _CONSTANT.findall(assignments)),
        *(Field(name, ADDED) for name in _RAISED.findall(assignments)),
    )


def _is_whole(call: Call, given: Value) -> bool:
    """Whether the statement itself is the caller's or a model's text."""
    driver = Regex(r"(?i)cursor|pool|conn|\bpg\b|mysql|sqlite|\bdb\.(?:session\.)?\w+$").search(
        call.name
    )
    return (
        bool(driver)
        and call.method in ("query", "execute")
        and isinstance(primary(given), Input | Data)
    )


def _parameters(
    call: Call, text: str, action: Action
) -> tuple[tuple[Field, ...], tuple[Field, ...]]:
    """Pairs each placeholder's value with its column."""
    second = primary(call.argument(1))
    given = second.items if isinstance(second, List) else call.arguments[1:]
    listed = _COLUMNS.search(text) if action is Action.INSERT else None
    inserted = [name.strip(' \n"`') for name in listed[1].split(",")] if listed else []
    where = text.lower().find("where")
    keys: list[Field] = []
    values: list[Field] = []
    for count, mark in enumerate(_PLACEHOLDER.finditer(text)):
        position = int(mark[1]) - 1 if mark[1] else count
        value = second.field(mark[2] or mark[3] or "") or (
            given[position] if 0 <= position < len(given) else None
        )
        compared = _COMPARED.search(text[max(0, mark.start() - 80) : mark.start()])
        column = compared[1] if compared else inserted[count] if count < len(inserted) else HOLE
        if value:
            field = as_field(column, value)
            field = (
                field._replace(taints=field.taints | ADDED) if compared and compared[2] else field
            )
            (keys if action is Action.READ or 0 <= where < mark.start() else values).append(field)
    if HOLE in text or (
        isinstance(second, List) and not second.exact
    ):  # Built in parts, so the pairing may have slipped.
        callers = (as_field("?", value) for value in given if value.comes_from(Source.SESSION))
        keys += callers if action is not Action.INSERT else ()
    return tuple(keys), tuple(values)


def fragment(call: Call) -> Value:
    """Drizzle's sql`...`, whose values are sent apart from its text."""
    adds = "+" in written(call.argument(0))
    field = Data(taints=recast(taints_of(call.arguments), Source.TYPED))
    return run(call) or (replace(field, taints=field.taints | ADDED) if adds else field)

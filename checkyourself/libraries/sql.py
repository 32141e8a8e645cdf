"""SQL text that is handed to a driver."""

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import choices, list_of, name_of, primary, taints_of, written
from checkyourself.dataflow.sources import rows_of
from checkyourself.dataflow.taint import ADDED, Source, recast
from checkyourself.dataflow.values import HOLE, NONE, Data, External, Input, List, Text, Value
from checkyourself.libraries import clauses, cleaning, filters, relations, tables
from checkyourself.libraries.sinks import is_untraced
from checkyourself.project.regex import Regex

_TABLE = r"""["`\[]?(?:\w+["`]?\.["`]?)?(\w*)"""
_STATEMENT = Regex(
    rf"(?is)^[\s(]*(?:(select|with)\b(.*?)\bfrom\s+|(insert)\b.{{0,20}}?\binto\s+|(update)\s+"
    r"|(delete)\s+from\s+|(truncate|drop|alter|create)\s+(?:table\s+)?(?:if (?:not "
    rf")?exists\s+)?){_TABLE}"
)
_CONSTANT = Regex(r"""\b(\w+)["`]?\s*=\s*'?((?<=')\w+(?=')|true\b|1\b)""")
_RAISED = Regex(r"\b(\w+)\s*=\s*\1\s*\+\s*\d")
_SUBQUERY = Regex(r"(?is)\(\s*select\b(?:[^()?$%:\x00]|\([^()]*\))*\)", linear=True)
_COLUMNS = Regex(r"\(([^()]*)\)")
_VALUES = Regex(r"(?i)\bvalues\s*\(|\bselect\b")
_VALUE = Regex(r"(?:'[^']*'|\((?:[^()]|\([^()]*\))*\)|[^,()'])+", linear=True)
_LITERAL = Regex(r"(?i)'(\w{1,30})'|(true|false|\d+)")
_ACTIONS = {
    "insert": Action.INSERT,
    "update": Action.UPDATE,
    "create": Action.INSERT,
    "alter": Action.UPDATE,
}


def run(call: Call) -> Value | None:
    given = cleaning.at_sink(Action.SQL, call.option("text", "sql") or call.argument(0))
    statement = _STATEMENT.match(_SUBQUERY.sub("x", _statement_text(given)))
    raw = "Unsafe" in call.method or call.method in ("raw", "unsafe")
    is_sql = bool(statement) or raw
    is_sent = given.comes_from(Source.INPUT, Source.LLM) and (is_sql or _is_whole(call, given))
    if is_sent or (is_sql and is_untraced(given)):
        call.record(Action.SQL, text=given)
    if not statement:
        return None
    select, columns, *verbs, table = statement.groups()
    verb = next(filter(None, verbs), "").lower()
    action = Action.READ if select else _ACTIONS.get(verb, Action.DELETE)
    keys, values = _parameters(call, statement.string, action)
    if select:
        values = tables.selected((Text(Regex(r"\w+\.").sub("", columns)),))
    elif action is Action.UPDATE:
        values += _constants_set(statement.string)
    elif action is Action.INSERT:
        found = ((name, _LITERAL.fullmatch(one)) for name, _, one in _inserted(statement.string))
        values += tuple(Field(name, text=one[1] or one[2].lower()) for name, one in found if one)
    where = statement.string.lower().find("where")
    if given.taints or (where >= 0 and all(map(clauses.is_waiting, keys))):
        keys += (Field("id", given.taints),)
    if where >= 0:
        keys += tuple(clauses.written_keys(statement.string, given.taints, where))
    query = call.interp.record(action, table or "a table", call.site, keys, values)
    if select and (related := relations.of_statement(statement.string, columns)):
        call.interp.revise(query, query := query._replace(related=related))
    return rows_of(query)


def _statement_text(given: Value) -> str:
    """Of the statements that branches choose between, the one that takes the most values."""
    options = [choice.text for choice in choices(given) if isinstance(choice, Text)]
    if len(options) < 2:
        return texts.shown(given)
    return max(options, key=lambda text: (len(clauses.PLACEHOLDER.findall(text)), len(text))) + HOLE


def _constants_set(text: str) -> tuple[Field, ...]:
    assignments = text.lower().partition("where")[0]
    return (
        *(Field(name, text=value) for name, value in _CONSTANT.findall(assignments)),
        *(Field(name, ADDED) for name in _RAISED.findall(assignments)),
    )


def _inserted(text: str) -> list[tuple[str, range, str]]:
    """Each column that an insert lists, with the place and the text of its value."""
    listed = _COLUMNS.search(text)
    start = _VALUES.search(text, listed.end()) if listed else None
    if not listed or not start:
        return []
    names = [name.strip(' \n\t"`') for name in listed[1].split(",")]
    pairs = zip(names, _VALUE.finditer(text, start.end()), strict=False)
    return [(name, range(*value.span()), value[0].strip()) for name, value in pairs]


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
    listing = primary(call.argument(0)).field("values") or call.option(
        "args", "replacements", "bind"
    )
    given = (listing,) if listing else call.arguments[1:]
    inserted = _inserted(text) if action is Action.INSERT else []
    where = text.lower().find("where")
    keys: list[Field] = []
    values: list[Field] = []
    for slot in clauses.slots_in(text):
        named = (name for name, span, _ in inserted if slot.start in span and slot.column == HOLE)
        column = next(named, slot.column)
        field = clauses.as_key(slot._replace(column=column), given)
        (keys if action is Action.READ or 0 <= where < slot.start else values).append(field)
    first = primary(given[0]) if given else NONE
    # Where it was built in parts, the pairing may have slipped.
    if action is not Action.INSERT and (
        HOLE in text or (isinstance(first, List) and not first.exact)
    ):
        every = first.items if isinstance(first, List) else given
        keys += (as_field("?", value) for value in every if value.comes_from(Source.SESSION))
    return tuple(keys), tuple(values)


def fragment(call: Call) -> Value:
    """A tagged piece of SQL, whose values are sent apart from its text. Some may be columns."""
    if statement := run(call):
        return statement
    source, *rest = written(call.argument(0)).split("?")
    values = []
    for value, piece in zip(call.arguments[1:], rest, strict=False):
        is_column = isinstance(value, External) and not value.taints and value.site is None
        source += (name_of(value).rpartition(".")[2] if is_column else "?") + piece
        values += [value] * (not is_column)
    keys = clauses.keys_in(Text(source), (list_of(tuple(values)),))
    if all(key.name.isprintable() and key.name != "?" for key in keys) and "+" not in source:
        return filters.as_condition(keys)
    taints = recast(taints_of(call.arguments), Source.TYPED)
    return Data(taints=taints | ADDED if "+" in source else taints)

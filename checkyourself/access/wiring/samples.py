"""Made-up records that a page shows in place of the app's real ones."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from checkyourself.access.wiring.use import is_in_use
from checkyourself.database.schema.model import table_key
from checkyourself.database.schema.tables import schema_of
from checkyourself.database.supabase import queried_tables
from checkyourself.dataflow.backward.callers import reads_of_key
from checkyourself.dataflow.backward.destinations import next_steps
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import FLOWS, origins
from checkyourself.languages.bindings import slot_of, value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import file_info
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.references import references
from checkyourself.languages.shapes import (
    ACCESSES,
    call_given,
    call_of,
    called_name,
    conditions_of,
    element_of,
    fields_of,
    key_of,
    last_name,
    receiver_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies
from checkyourself.vocabulary import wiring as words
from checkyourself.vocabulary.words import snake

# The id of a first row, or a name that owns up.
SAMPLE_WORDS = Keywords(
    *("id: 1", 'id: "1', "id: '1", '"id": 1', '"id": "1'),
    *(f"{end}{quote}," for end in ("01", "-1", "_1") for quote in "\"'"),
    *(f"const {word}" for word in ("mock", "dummy", "fake", "sample")),
    ignore_case=True,
)
_DECLARED = Regex(
    rb"\bconst \[?(\w+)(?:, *\w+\])?(?:: *[^=\n]+)? *= *"
    rb"(?:(?:React\.)?useState(?:<[^()\n]*>)?\(\s*)?"
    rb"(?:(\[)\s*\{\s*\"?_?id\b|(\{)\s)",
    linear=True,
)
_DATE = Regex(r"20\d\d-\d\d-\d\d|\d+ \w+ ago|\w+ \d\d?, 20\d\d|\d\d/\d\d/20\d\d")
_FEWEST_FIELDS = 4
_MAX_STEPS = 60


class Sample(NamedTuple):
    name: str
    location: Location
    shown_at: Location
    # The table that holds the real ones, if one has that name.
    table: str
    # They are plainly what the app's users are meant to make, buy or own.
    stands_for_real: bool


def samples_shown(project: Project, path: str) -> Iterator[Sample]:
    for match in _DECLARED.finditer(without_comments(project.text(path))):
        name = match[1].decode()
        if (match[3] and not words.is_sample(name)) or _is_showcase(name, path):
            continue
        if not file_info(project, path).is_in_interface or not _has_backend(project):
            return
        start = match.start(2 if match[2] else 3)
        data = root_of(project, path).at(start, start + 1)
        if data is None or not _looks_stored(data, name):
            continue
        reached = _reached(data)
        for shown in filter(_is_drawn, reached):
            if not _is_showcase("", shown.path) and _is_only_made_up(shown) and is_in_use(shown):
                is_fallback = any(map(_is_replaced, reached)) or _is_empty_state(shown)
                table = _table_of(project, name)
                is_sure = not is_fallback and (bool(table) or _is_plainly_made_up(data, name))
                yield Sample(name, data.location, shown.location, table, is_sure)
                break


def _is_showcase(name: str, path: str) -> bool:
    return any(map(words.is_showcase, (name, *path.split("/")[-3:])))


def _has_backend(project: Project) -> bool:
    return bool(technologies(project, "database") or technologies(project, "auth"))


def _keys(data: Cursor) -> list[str]:
    row = data.part(0) if data.op is Op.LIST else data
    return [field.text for field in row.walk(Op.FUNCTION) if field.op is Op.FIELD]


def _looks_stored(data: Cursor, name: str) -> bool:
    """Several rows with fields that change as an app is used, or somebody's figures."""
    if data.op is Op.OBJECT:
        return any(map(words.is_personal_figure, _keys(data))) and _is_fixed(data)
    if data.op is not Op.LIST or len(data.parts) < 2 or not _is_fixed(data):
        return False
    keys = _keys(data)
    is_running = any(map(words.is_running_field, keys))
    if words.is_sample(name):
        is_running = is_running or any(map(words.is_price_field, keys))
    elif not _table_of(data.project, name):
        is_running = is_running and _is_dated(data) and "rating" not in keys
    return len(keys) >= _FEWEST_FIELDS and is_running


def _is_fixed(data: Cursor) -> bool:
    """A row that holds the app's own figures is a way to lay them out."""
    rows = data.parts if data.op is Op.LIST else [data]
    values = (value for row in rows for _, value in fields_of(row))
    return not any(value.op in (Op.CHOICE, Op.OR, Op.SAFE_MEMBER) for value in values)


def _is_dated(data: Cursor) -> bool:
    return any(code.op is Op.TEXT and _DATE.match(code.text) for code in data.walk())


def _is_plainly_made_up(data: Cursor, name: str) -> bool:
    return words.is_sample(name) or ("status" in _keys(data) and _is_dated(data))


def _table_of(project: Project, name: str) -> str:
    """`mockOrders` and `recentOrders` both stand for `orders`."""
    parts = snake(name).removesuffix("_data").removesuffix("_list").split("_")
    wanted = {table_key("_".join(parts[start:])) for start in range(len(parts))}
    tables = (*(t.stored_as for t in schema_of(project).tables), *sorted(queried_tables(project)))
    return next((table for table in tables if table_key(table) in wanted), "")


def _reached(data: Cursor) -> list[Cursor]:
    """The expressions that hold the data or a part of it, up to where it is drawn."""
    found = [data]
    for value in islice(found, _MAX_STEPS):
        access = value.holder(*ACCESSES) if value.index == 0 else None
        if not _is_drawn(value) and last_name(access) != "length":
            steps = [call_of(access) or access] if access else islice(_next(value), _MAX_STEPS)
            found += (step for step in steps if step not in found)
    return found[:_MAX_STEPS]


def _is_drawn(value: Cursor) -> bool:
    access = value.holder(*ACCESSES) if value.index == 0 else None
    call = call_of(access) if access else None
    return value.is_part(Op.ELEMENT) or bool(call and called_name(call) == "map" and _draws(call))


def _is_replaced(value: Cursor) -> bool:
    """Whether it is put in a state that is also given something loaded."""
    call = call_given(value)
    state = _state_given(call) if call else None
    return state is not None and not _is_only_made_up(state)


def _is_empty_state(shown: Cursor) -> bool:
    """Whether it is drawn only under a test of how many rows were loaded."""
    tests = (one.test for one in conditions_of(shown) if one.encloses)
    values = (value for test in tests for code in test.walk(Op.FUNCTION) for value in _given(code))
    counts = (code for value in values for code in value.walk(Op.FUNCTION) if code.op in ACCESSES)
    rows = (count.part(0) for count in counts if last_name(count) == "length")
    return any(not _is_only_made_up(one) for one in rows)


def _given(code: Cursor) -> list[Cursor]:
    """What a name was declared with or, for a parameter, what the callers give it."""
    value = value_of(code)
    return [one.code for one in origins(value)] if value.op is Op.NAME else [value]


def _draws(call: Cursor) -> bool:
    return any(code.op is Op.ELEMENT for given in call.parts[1:] for code in given.walk())


def _next(value: Cursor) -> Iterator[Cursor]:
    call = call_given(value)
    if state := _state_given(call) if call else None:
        return references(state)
    if value.is_part(Op.SPREAD) and (copy := value.around(Op.LIST)):
        return iter([copy])
    if key_of(value) and not element_of(value):
        return reads_of_key(value, key_of(value))
    function = value.around(Op.FUNCTION) if value.is_part(Op.RETURN) else None
    if function and (memo := call_given(function)) and called_name(memo) == "useMemo":
        return iter([memo])
    return next_steps(value, FLOWS)


def _state_given(call: Cursor) -> Cursor | None:
    """The state variable that a call declares or sets."""
    if called_name(call) not in FLOWS.states:
        callees = origins(call.part(0), _makes_state) if call.part(0).op is Op.NAME else []
        setters = (one.code for one in callees if _makes_state(one) and one.keys == ("1",))
        call = next(setters, call)
    declaration = call.holder(Op.DECLARE) if _makes_state(Value(call)) else None
    is_pair = declaration is not None and declaration.part(0).op is Op.LIST
    return declaration.part(0).part(0) if declaration and is_pair else None


def _makes_state(value: Value) -> bool:
    return called_name(value.code) in FLOWS.states


def _is_only_made_up(shown: Cursor, depth: int = 0) -> bool:
    """Whether nothing that is loaded can take its place."""
    start = shown.part(0).part(0) if shown.op is Op.CALL and shown.part(0).op in ACCESSES else shown
    # Rows that are mapped from the state that they are put back in have been judged already.
    return depth > 1 or all(_is_written_here(origin, depth) for origin in origins(start))


def _is_written_here(origin: Value, depth: int) -> bool:
    code = origin.code
    mapped = (receiver_of(s.code) for s in origin.trail() if called_name(s.code) == "map")
    if any(rows and not _is_only_made_up(rows, depth + 1) for rows in mapped):
        return False
    if code.op is Op.LIST and code.holder(Op.DECLARE):  # An empty list, which is filled later.
        return False
    if code.op is not Op.NAME:
        return code.op in (Op.OBJECT, Op.LIST, Op.TEXT, Op.LITERAL, Op.TEMPLATE)
    slot = slot_of(code)  # `setRows((earlier) => ...)`
    setter = call_given(slot.owner) if slot and slot.owner.op is Op.FUNCTION else None
    return setter is not None and _state_given(setter) is not None

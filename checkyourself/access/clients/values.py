"""What a query is given: the caller's id, a constant, or an object with known fields."""

from collections.abc import Iterator

from checkyourself.access.clients.query import ANY, ME, MINE, NULL, OTHER, Columns, Known
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import binding_of, package_of, slot_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import occurrences
from checkyourself.languages.shapes import (
    ACCESSES,
    call_given,
    call_of,
    called_name,
    dotted_name,
    last_name,
    literal_of,
    stored_in,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

_SESSION = Regex(r"\bauth\.(?:get_?(?:[Uu]ser|[Ss]ession|[Cc]laims)|sign_?[Ii]n\w*|sign_?[Uu]p)$")
_SPELT_AS_CALLER = Regex(r"(?i)(?:^|\.)(?:current_?|auth_?)?user\.id$")
_QUERY = Regex(r"\.(?:from_?|table|rpc|admin)\b")
_SIGNS_IN = Keywords("auth.signIn", "auth.sign_in", "auth.getUser", "auth.get_user", "auth-ui-")
_ADDS_FIELDS = ("update", "setdefault", "push", "append", "extend")
_MAX_SPREADS = 4


def known(code: Cursor | Value) -> Known:
    start = code if isinstance(code, Value) else Value(code)
    found = origins(start, _is_computed)
    given = [origin for origin in found if not _is_nothing(origin.code)]
    if _is_caller(start, given):
        return ME
    if len(found) != 1 or found[0].keys:
        return OTHER
    value = found[0].code
    if value.op is Op.LITERAL:
        return NULL if value.text == "null" else Known("const", value.text)
    return OTHER if (text := literal_of(value)) is None else Known("const", text)


def is_from_sign_up(code: Cursor) -> bool:
    """A new user has an id before they confirm their address, and no session until then."""
    return any(called_name(origin.code) in ("signUp", "sign_up") for origin in origins(code))


def known_path(code: Cursor) -> Known:
    """Whether a file's name is in the caller's folder, or holds their id elsewhere."""
    paths = origins(code, _is_computed)
    kinds = {_path_kind(path) for path in paths}
    return kinds.pop() if len(kinds) == 1 else MINE if kinds == {ME, MINE} else OTHER


def _path_kind(path: Value) -> Known:
    pieces = list(_pieces(path, _MAX_SPREADS))
    mine = [piece.code.op is not Op.TEXT and known(piece) == ME for piece in pieces]
    if mine[:2] == [True, False] and (literal_of(pieces[1].code) or "").startswith("/"):
        return ME
    return MINE if any(mine) else OTHER


def _pieces(text: Value, depth: int) -> Iterator[Value]:
    if not depth or not _is_computed(text):
        yield text
        return
    for part in (part for part in text.code.parts if part.op is not Op.TEXT or part.text):
        inner = value_of(part) if part.op is Op.NAME else part
        yield from _pieces(text.only(inner if _is_computed(Value(inner)) else part), depth - 1)


def _is_computed(value: Value) -> bool:
    return value.code.op in (Op.TEMPLATE, Op.ARITHMETIC)


def _is_nothing(code: Cursor) -> bool:
    return code.node[:2] in ((Op.LITERAL, "null"), (Op.NAME, "undefined"), (Op.TEXT, ""))


def _is_caller(start: Value, found: list[Value]) -> bool:
    """A name such as `user.id` counts where its value was lost on the way, and is no row's."""
    if found and all(map(_is_sessions_id, found)):
        return True
    spellings = (dotted_name(value_of(step.code)) for step in (start, *found[:1]))
    return (
        any(map(_SPELT_AS_CALLER.search, spellings))
        and not any(o.code.op is Op.CALL and _QUERY.search(dotted_name(o.code)) for o in found)
        and _signs_in(start.code.project)
    )


def _is_sessions_id(origin: Value) -> bool:
    code = origin.code
    if origin.keys[-1:] not in (("id",), ("sub",)):
        return False
    if code.op is Op.CALL:
        is_hook = called_name(code).startswith("use") and "supabase" in package_of(code)
        return is_hook or bool(_SESSION.search(dotted_name(code)))
    slot = slot_of(code) if code.op is Op.NAME else None
    return slot is not None and called_name(call_given(slot.owner)) == "onAuthStateChange"


@fact
def _signs_in(project: Project) -> bool:
    """With another provider's accounts, `auth.uid()` is not the app's `user.id`."""
    return bool(project.containing(_SIGNS_IN, CODE))


def fields(data: Cursor | None) -> Columns:
    """Those of the objects that it may be. A field that may hold several things holds `OTHER`."""
    found: dict[str, Known] = {}
    for name, value in _fields(Value(data), _MAX_SPREADS) if data else ():
        found[name] = value if found.get(name, value) == value else OTHER
    return tuple(found.items())


def _fields(data: Value, depth: int) -> Iterator[tuple[str, Known]]:
    for origin in origins(data):
        for name in {step.code for step in origin.trail() if step.code.op is Op.NAME}:
            yield from _added_to(name)
        if origin.code.op is not Op.OBJECT or origin.keys or not depth:
            is_empty = _is_nothing(origin.code) or origin.code.op is Op.LIST
            yield from () if is_empty else [(ANY, OTHER)]
            continue
        for part in origin.code.parts:
            if part.op is Op.SPREAD:
                yield from _fields(origin.only(part.part(0)), depth - 1)
            elif part.text.startswith("["):
                yield ANY, OTHER
            else:
                yield part.text, known(origin.only(part.part(0)))


def _added_to(name: Cursor) -> Iterator[tuple[str, Known]]:
    binding = binding_of(name)
    for use in occurrences(binding) if binding else ():
        access = use.holder(*ACCESSES) if not use.index else None
        if access and (held := stored_in(access)):
            yield last_name(access) or ANY, known(held)
        elif (access and call_of(access) and last_name(access) in _ADDS_FIELDS) or (
            use.index == 1 and called_name(call_given(use)) == "assign"
        ):
            yield ANY, OTHER

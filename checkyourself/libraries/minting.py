"""Codes and tokens that the server makes, and the ways in which they reach the caller."""

from checkyourself.dataflow.effects import Action, Field, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.lattice import either
from checkyourself.dataflow.models import Call, Meaning
from checkyourself.dataflow.shapes import (
    choices,
    made_from,
    name_of,
    object_of,
    primary,
    taints_of,
    written,
)
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import (
    PREDICTABLE,
    SHORT,
    SIGNED_TOKEN,
    Source,
    Taint,
    parts_of_rows,
    recast,
    shortened,
)
from checkyourself.dataflow.values import NONE, UNKNOWN, Data, Object, Value, replace

# The target of a hand-over that is a cookie. Its one field has the cookie's name.
COOKIE = "cookie"
_SETS_COOKIE = ("cookie", "setCookie", "set_cookie")
# So many characters, or random bytes, can all be tried over a network.
_FEW_CHARACTERS = 8
_FEW_BYTES = 3
_DIGITS = frozenset("0123456789")


def _minted(call: Call, *traits: str) -> Value:
    """It is as opaque as any other library's result, and remembers the call that made it."""
    given = parts_of_rows(recast(taints_of((call.receiver, *call.arguments)), Source.DERIVED))
    if call.interp.mode is Mode.SETUP:
        return Data(taints=given)
    made = Taint(Source.MINTED, " ".join(filter(None, traits)), call.site[:3])
    return Data(taints=given | {made, Taint(Source.OPAQUE, call.method.lstrip("?"))})


def _is_at_most(size: Value | None, limit: int) -> bool:
    return written(size).isdigit() and int(written(size)) <= limit


def random(*traits: str) -> Meaning:
    return lambda call: _minted(call, *traits)


def random_bytes(call: Call) -> Value | None:
    if len(call.arguments) > 1:
        return None  # It gives them to a callback.
    return _minted(call, SHORT * _is_at_most(call.argument(0), _FEW_BYTES))


def random_text(*traits: str) -> Meaning:
    """Characters that are drawn from an alphabet. One digit at a time makes a short code."""

    def draw(call: Call) -> Value:
        size = call.option("k", "length") or next(filter(_is_number, call.arguments), None)
        first = call.argument(0)
        of_digits = name_of(first) == "string.digits" or set(first.constant or "?") <= _DIGITS
        is_short = _is_at_most(size, _FEW_CHARACTERS) if size else of_digits
        return _minted(call, *traits, SHORT * is_short)

    return draw


def _is_number(value: Value) -> bool:
    return value.constant is None and written(value).isdigit()


def fraction(call: Call) -> Value:
    """`Math.random()`."""
    return Data(taints=frozenset((Taint(Source.MINTED, PREDICTABLE, call.site[:3]),)))


def rounded(call: Call) -> Value:
    taints = recast(shortened(taints_of(call.arguments)), Source.TYPED)
    return Data(taints=parts_of_rows(taints))


def signed(call: Call) -> Value | None:
    """A token that says who its holder is."""
    return None if call.interp.mode is Mode.SETUP else _minted(call, SIGNED_TOKEN)


def note_given(interp: Interpreter, given: Value, site: Site, how: str) -> None:
    """Records that the caller is given something minted, other than in development."""
    if given.comes_from(Source.MINTED):
        fields = (f for f in fields_of(_in_production(given)) if f.tainted_by(Source.MINTED))
        interp.record(Action.HAND_OVER, how, site, (), tuple(f._replace(text="") for f in fields))


def _in_production(value: Value) -> Value:
    kept = (one for one in choices(value) if not one.given.has(GuardKind.DEVELOPMENT))
    return either([_fields_in_production(one) for one in kept] or [NONE])


def _fields_in_production(value: Value) -> Value:
    if not isinstance(value, Object) or not value.comes_from(Source.MINTED):
        return value
    fields = tuple((key, _in_production(part)) for key, part in value.fields)
    return object_of(fields, value.spread)


def shown(call: Call) -> Value:
    """A message for the next page."""
    note_given(call.interp, made_from(*call.arguments), call.site, "page")
    return UNKNOWN


def note_cookie(call: Call) -> None:
    """A method that may set a cookie: `res.cookie(...)`, `cookies().set(...)` and the like."""
    in_jar = call.name == "set" and name_of(call.receiver) == "cookies"
    if in_jar or call.name in _SETS_COOKIE:
        _note_cookie(call, call.pick("0.name|key|0"), call.pick("0.value|value|1"))


def cookie(call: Call) -> Value:
    """`setCookie(context, name, value)`."""
    _note_cookie(call, call.argument(1), call.argument(2))
    return UNKNOWN


def _note_cookie(call: Call, name: Value | None, value: Value | None) -> None:
    if value is None or name is None:
        return
    if written(call.option("signed")) == "true":
        value = replace(primary(value), taints=value.taints | _minted(call, SIGNED_TOKEN).taints)
    field = as_field(primary(name).constant or "", value)
    call.interp.record(Action.HAND_OVER, COOKIE, call.site, (), (field,))


def note_session(interp: Interpreter, name: str, value: Value, site: Site) -> None:
    """`session.userId = user.id`. Flask keeps its session in a cookie that the caller can read."""
    if value.comes_from(Source.ROW, Source.MINTED):
        interp.record(Action.SIGN_IN, "session", site, (), (Field(name, value.taints),))


def signs_in(position: int) -> Meaning:
    """A library's call that starts a session for the user at this position."""

    def start(call: Call) -> Value:
        user = Field("user", call.argument(position).taints)
        call.interp.record(Action.SIGN_IN, call.method, call.site, (), (user,))
        return UNKNOWN

    return start

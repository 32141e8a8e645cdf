"""Strings, lists, JSON and the like: how values pass through the standard libraries."""

from checkyourself.dataflow import comparisons, members, texts
from checkyourself.dataflow.effects import Action, Refusal
from checkyourself.dataflow.guards import KNOWS_TOKEN, UNGUARDED
from checkyourself.dataflow.lattice import condition, decided, implied, truth
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    choices,
    derived,
    items_of,
    list_of,
    made_from,
    object_of,
    primary,
    taints_of,
    text,
    written,
)
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.taint import FROM_CALLER, Source, of_column, parts_of_rows, recast
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    UNKNOWN,
    Data,
    Input,
    List,
    Literal,
    Object,
    Pattern,
    Rows,
    Setting,
    Text,
    Value,
)
from checkyourself.libraries import cleaning, externals, gateway, routes, rows
from checkyourself.libraries.schemas import note_typed
from checkyourself.vocabulary.words import Words

_UNCHANGED = frozenset(
    "trim trimStart trimEnd strip lstrip rstrip toLowerCase toUpperCase lower upper toString slice "
    "substring substr decode encode normalize split rsplit pop shift at copy read text arrayBuffer "
    "json dict model_dump to_dict toJSON toObject lean entries items values stream bytes sort flat "
    "reverse value removeprefix getlist all".split()
)
_EACH = frozenset("map flatMap forEach filter find findLast some every reduce findIndex".split())
# An object has none of these, or gives text for them.
_OF_TEXT = frozenset(
    "trim strip toLowerCase toUpperCase lower upper toString replace replaceAll split substring "
    "slice match startsWith encode".split()
)
_AFFIXES = {
    "startsWith": "prefix",
    "startswith": "prefix",
    "endsWith": "suffix",
    "endswith": "suffix",
}
_is_password_test = Words("(?:check|compare|verify|match|correct|valid|validate)_password")


def is_plain_method(name: str) -> bool:
    others = "get includes has indexOf test match replace replaceAll concat join toISOString keys"
    return name in _UNCHANGED or name in _EACH or name in _AFFIXES or name in others.split()


def method(call: Call) -> Value | None:
    """A method of a plain value."""
    name, holder, first = call.name, call.receiver, call.argument(0)
    receiver = primary(holder)
    if name in _OF_TEXT:
        note_typed(call, holder)
    if name in _EACH and isinstance(first, CALLABLE):
        return _each(call)
    if name in ("get", "getAll", "getlist", "pop") and first.constant is not None:
        found = call.interp.member(holder, first.constant)
        if call.ecosystem == "npm":  # Form data and search parameters hold only text.
            note_typed(call, found)
        return (
            found
            if len(call.arguments) < 2 or not isinstance(found, Literal)
            else call.arguments[1]
        )
    if name in ("includes", "has", "indexOf", "contains"):
        return comparisons.contains(call.interp, holder, first, call.site)
    if name in _AFFIXES:
        return _has_affix(call)
    if name in ("test", "match", "search", "fullmatch", "exec"):
        pattern, subject = (receiver, first) if isinstance(receiver, Pattern) else (first, holder)
        return matches(call, pattern, subject)
    if name in ("replace", "replaceAll"):
        return cleaning.replaced(holder, first, call.argument(1), _replaces_all(call))
    if name == "sub" and isinstance(receiver, Pattern):
        return cleaning.replaced(call.argument(1), receiver, first, len(call.arguments) < 3)
    if name in ("format", "concat", "join"):
        return _joined(call)
    if name in ("slice", "substring", "substr") and isinstance(receiver, Setting):
        return text(HOLE, holder.taints)  # A key's first letters are not the key.
    if name in _UNCHANGED:
        changed = isinstance(receiver, Text) and name not in (
            "toLowerCase",
            "lower",
            "trim",
            "strip",
            "toString",
        )
        return text(HOLE, holder.taints) if changed else holder
    if _is_password_test(name):
        call.record(Action.PASSWORD_TEST)
        return condition(KNOWS_TOKEN, UNGUARDED)
    if name in ("save", "mv") and receiver.comes_from(Source.INPUT) and call.arguments:
        call.record(Action.UPLOAD, "disk", name=first, content=receiver)
        return UNKNOWN
    return None


def _each(call: Call) -> Value:
    function = call.argument(0)
    items = one.items if isinstance(one := primary(call.receiver), List) and one.exact else ()
    if items and call.interp.mode is Mode.SETUP and call.name in ("forEach", "map"):
        return list_of(tuple(call.perhaps(function, item) for item in items))
    if items and call.name in ("some", "find") and len(items) < 100:
        outcomes = [truth(call.perhaps(function, item)) for item in items]
        if True in outcomes or None not in outcomes:
            return decided(True in outcomes)
    item = members.element(call.receiver)
    given = (UNKNOWN, item) if call.name == "reduce" else (item, UNKNOWN)
    result = call.perhaps(function, *given)
    if call.name in ("map", "flatMap"):
        return list_of((result,), exact=False)
    if call.name == "filter":
        kept = (implied(result, True) or UNGUARDED).beyond(call.interp.guards)
        call.interp.record_enforcement(kept, call.site, Refusal.EMPTY)
        return call.receiver
    if call.name in ("find", "findLast", "some") and not item.comes_from(*FROM_CALLER):
        comparisons.note_test(call.interp, "look-up", result, UNKNOWN, call.site)
    taints = item.taints if call.name in ("find", "findLast") else result.taints
    return Data(taints=taints, if_true=implied(result, True) or UNGUARDED)


def _has_affix(call: Call) -> Value:
    subject, affix = call.receiver.constant, primary(call.argument(0))
    listed = affix.items if isinstance(affix, List) else choices(call.argument(0))
    wanted = [item.constant for item in listed]
    if subject is not None and None not in wanted:
        test = subject.startswith if _AFFIXES[call.name] == "prefix" else subject.endswith
        return decided(test(tuple(map(str, wanted))))
    comparisons.note_test(call.interp, _AFFIXES[call.name], call.receiver, affix, call.site)
    taints = recast(taints_of((call.receiver, affix)), Source.TYPED)
    return condition(call.receiver.if_true, UNGUARDED, taints)


def matches(call: Call, pattern: Value, subject: Value) -> Value:
    source = pattern.text if isinstance(pattern, Pattern) else pattern.constant
    if (
        subject.constant is not None
        and source
        and (found := routes.search(source, subject.constant)) is not None
    ):
        return decided(found)
    comparisons.note_test(call.interp, "pattern", subject, text(source or HOLE), call.site)
    return Data(taints=recast(subject.taints, Source.TYPED))


def _replaces_all(call: Call) -> bool:
    pattern = call.argument(0)
    if call.ecosystem == "pypi":
        return len(call.arguments) < 3
    return call.name == "replaceAll" or (isinstance(pattern, Pattern) and "g" in pattern.flags)


def _joined(call: Call) -> Value:
    receiver = primary(call.receiver)
    if isinstance(receiver, List) and call.name == "concat":
        return texts.combine("+", receiver, call.argument(0))
    listed = receiver if call.ecosystem == "npm" else primary(call.argument(0))
    glue = call.argument(0) if call.ecosystem == "npm" else receiver
    if call.name == "join" and isinstance(listed, List) and listed.taints and listed.items:
        return texts.concatenate([part for item in listed.items for part in (glue, item)][1:])
    return texts.concatenate((call.receiver, *call.arguments))


def typed(call: Call) -> Value:
    taints = recast(taints_of(call.arguments), Source.TYPED)
    return Data(taints=parts_of_rows(taints))


def parsed(call: Call) -> Value:
    first = primary(call.argument(0))
    if claims := gateway.verified_claims(call, first):
        return claims
    if isinstance(first, Text):
        return made_from(first)
    return first if isinstance(first, Input) else call.argument(0)


def joined_path(call: Call) -> Value:
    return texts.concatenate(part for argument in call.arguments for part in (argument, text("/")))


def compared(call: Call) -> Value:
    return comparisons.equals(call.interp, call.argument(0), call.argument(1), call.site)


def asserted(call: Call) -> Value:
    call.enforce(implied(call.argument(0), True))
    return UNKNOWN


def assigned(call: Call) -> Value:
    target, key = primary(call.argument(0)), call.argument(1)
    if isinstance(target, Rows) and call.name == "setattr":
        rows.assign(call.interp, target, key.constant or "*", call.argument(2), call.site)
    elif isinstance(target, Rows):
        rows.assign(call.interp, target, "*", key, call.site)
    elif isinstance(target, Object) and call.name != "setattr":
        return object_of(spread=call.arguments)
    return call.argument(0)


def later(call: Call) -> Value:
    """A background task: the function, then its arguments."""
    function = call.option("target") or call.argument(0)
    if not isinstance(function, CALLABLE):
        return externals.opaque(call)
    given = call.option("args")
    return call.perhaps(function, *(items_of(given) if given else call.arguments[1:]))


def regex(call: Call) -> Value:
    source = call.argument(0).constant
    return Pattern(source, written(call.argument(1))) if source else UNKNOWN


def hmac(call: Call) -> Value:
    return Data("hmac", taints=derived((call.receiver, *call.arguments)))


def digest(call: Call) -> Value:
    """The hash of a column does not show it."""
    return Data(taints=of_column(derived((call.receiver, *call.arguments)), "?"))


def as_text(call: Call) -> Value:
    note_typed(call, call.argument(0))
    return unchanged(call)


def truth_of(call: Call) -> Value:
    value = call.argument(0)
    taints = of_column(value.taints, "?")
    return condition(implied(value, True), implied(value, False), taints)


def unchanged(call: Call) -> Value:
    """It gives its first argument in another form."""
    return call.argument(0) if call.arguments else externals.opaque(call)

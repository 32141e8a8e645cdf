"""Strings, lists, JSON and the like: how values pass through the standard libraries."""

from checkyourself.dataflow import comparisons, members, texts, wrapping
from checkyourself.dataflow.effects import Action, Refusal
from checkyourself.dataflow.guards import KNOWS_TOKEN, UNGUARDED
from checkyourself.dataflow.lattice import assuming, condition, decided, either, implied, truth
from checkyourself.dataflow.models import Call, Model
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
from checkyourself.dataflow.taint import Source, parts_of_rows, recast, taint
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    UNKNOWN,
    Data,
    External,
    Input,
    List,
    Literal,
    Next,
    Object,
    Pattern,
    Response,
    Rows,
    Session,
    Text,
    Value,
)
from checkyourself.libraries import routes, rows
from checkyourself.vocabulary.words import Words

_UNCHANGED = frozenset(
    "trim trimStart trimEnd strip lstrip rstrip toLowerCase toUpperCase lower upper toString slice "
    "substring substr decode encode normalize split rsplit pop shift at copy read text arrayBuffer "
    "json dict model_dump to_dict toJSON toObject lean entries items values stream bytes sort flat "
    "reverse value removeprefix getlist all".split()
)
_EACH = frozenset("map flatMap forEach filter find findLast some every reduce findIndex".split())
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
    if name in _EACH and isinstance(first, CALLABLE):
        return _each(call)
    if name in ("get", "getAll", "getlist", "pop") and first.constant is not None:
        found = call.interp.member(holder, first.constant)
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
        return _matches(call, pattern, subject)
    if name in ("replace", "replaceAll"):
        return _replaced(holder, first)
    if name in ("format", "concat", "join"):
        return _joined(call)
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


def _matches(call: Call, pattern: Value, subject: Value) -> Value:
    source = pattern.text if isinstance(pattern, Pattern) else pattern.constant
    if (
        subject.constant is not None
        and source
        and (found := routes.search(source, subject.constant)) is not None
    ):
        return decided(found)
    comparisons.note_test(call.interp, "pattern", subject, text(source or HOLE), call.site)
    return Data(taints=recast(subject.taints, Source.TYPED))


def _replaced(subject: Value, pattern: Value) -> Value:
    """Taking out all but a set of characters, or the ones that matter, makes text safe."""
    cleans = any(
        mark in written(pattern) for mark in ("[^", r"\W", r"\D", "..", r"\.\.", "'", "[/", '["')
    )
    if cleans or not isinstance(subject, Input):
        return Data(taints=recast(subject.taints, Source.TYPED) if cleans else subject.taints)
    return subject


def _joined(call: Call) -> Value:
    receiver = primary(call.receiver)
    if isinstance(receiver, List) and call.name == "concat":
        return texts.combine("+", receiver, call.argument(0))
    return texts.concatenate((call.receiver, *call.arguments))


def _first(call: Call) -> Value:
    return call.argument(0)


def _typed(call: Call) -> Value:
    taints = recast(taints_of(call.arguments), Source.TYPED)
    return Data(taints=parts_of_rows(taints))


def _length(call: Call) -> Value | None:
    listed = isinstance(primary(call.argument(0)), List)
    return call.interp.member(call.argument(0), "length") if listed else None


def _parsed(call: Call) -> Value:
    first = primary(call.argument(0))
    if isinstance(first, Text):
        return made_from(first)
    return first if isinstance(first, Input) else call.argument(0)


def _path(call: Call) -> Value:
    return texts.concatenate(part for argument in call.arguments for part in (argument, text("/")))


def _base_name(call: Call) -> Value:
    """It cannot leave the folder, but the caller still chose it."""
    return _typed(call)


def _compared(call: Call) -> Value:
    return comparisons.equals(call.interp, call.argument(0), call.argument(1), call.site)


def _type_of(call: Call) -> Value:
    return either(assuming(_type_name(one), one.given) for one in choices(call.argument(0)))


def _type_name(value: Value) -> Value:
    if isinstance(value, Session):
        return either((assuming(UNKNOWN, value.if_true), text("undefined")))
    if isinstance(value, (*CALLABLE, Next)):
        return text("function")
    if isinstance(value, Text | Response):
        return text("string" if isinstance(value, Text) else "object")
    return UNKNOWN


def _assert(call: Call) -> Value:
    call.enforce(implied(call.argument(0), True))
    return UNKNOWN


def _getattr(call: Call) -> Value:
    key = call.argument(1).constant
    return call.interp.member(call.argument(0), key) if key else made_from(call.argument(0))


def _setattr(call: Call) -> Value:
    target, key = primary(call.argument(0)), call.argument(1)
    if isinstance(target, Rows) and call.name == "setattr":
        rows.assign(call.interp, target, key.constant or "*", call.argument(2), call.site)
    elif isinstance(target, Rows):
        rows.assign(call.interp, target, "*", key, call.site)
    elif isinstance(target, Object) and call.name != "setattr":
        return object_of(spread=call.arguments)
    return call.argument(0)


def _later(call: Call) -> Value | None:
    """A background task: the function, then its arguments."""
    function = call.option("target") or call.argument(0)
    if not isinstance(function, CALLABLE):
        return None
    given = call.option("args")
    return call.perhaps(function, *(items_of(given) if given else call.arguments[1:]))


def _promise(call: Call) -> Value:
    resolved = wrapping.promise(call.interp, call.argument(0), call.site)
    return resolved or Data(taints=taint(Source.OPAQUE, "Promise"))


def _regex(call: Call) -> Value:
    source = call.argument(0).constant
    return Pattern(source) if source else UNKNOWN


def _hmac(call: Call) -> Value:
    return Data("hmac", taints=derived((call.receiver, *call.arguments)))


def _form(call: Call) -> Value:
    return call.argument(0) if call.arguments else Object(role="form")


MODELS: tuple[Model, ...] = (
    (
        r"^(?:String|str|dict|list|tuple|sorted|Set|set|frozenset|Object\.(?:freeze|fromEntries"
        r"|entries|values)|Array\.from|(?:buffer\.)?Buffer\.(?:from|concat)|Uint8Array|Blob|File"
        r"|atob|decodeURI(?:Component)?|structuredClone|Promise\.(?:resolve|all)|JSON\.stringify"
        r"|json\.dumps|Text(?:En|De)coder\.(?:en|de)code|base64\.\w+decode|urllib\.parse\.unquote"
        r"|react\.cache|functools\.(?:wraps\.\w+|lru_cache|cache)|io\.BytesIO|sqlalchemy.*\.text)$",
        lambda call: call.argument(0) if call.arguments else None,
    ),
    (r"^functools\.wraps$", lambda _: External("functools.wraps.apply")),
    (r"^(?:Boolean|bool)$", _first),
    (r"^len$", _length),
    (r"^Object\.keys$", lambda call: _first(call) if isinstance(call.argument(0), Input) else None),
    (r"^(?:JSON\.parse|json\.loads|querystring\.parse)$", _parsed),
    (r"^(?:URLSearchParams|FormData|Headers)$", _form),
    (
        r"^(?:Number(?:\.parse\w+)?|parseInt|parseFloat|BigInt|Date|Math\.\w+|int|float|round|abs"
        r"|min|max|len|sum|encodeURIComponent|uuid\.UUID|decimal\.Decimal|shlex\.quote"
        r"|urllib\.parse\.(?:quote\w*|urlencode))$|ObjectId$",
        _typed,
    ),
    (r"^(?:os\.)?path\.(?:join|resolve|normalize|abspath|normpath)$|^pathlib\.Path$", _path),
    (r"\.(?:basename|extname|splitext|secure_filename)$", _base_name),
    (r"\.(?:timingSafeEqual|compare_digest|constant_time_compare)$", _compared),
    (r"(?:createHmac|hmac\.new).*\.(?:hex)?digest$|^crypto\.subtle\.sign$", _hmac),
    (r"^typeof$", _type_of),
    (r"^hono/combine\.every$", lambda call: list_of(call.arguments)),
    (r"invariant(?:Response)?$|^assert(?:/strict)?(?:\.ok)?$", _assert),
    (r"^getattr$", _getattr),
    (r"^hasattr$", lambda call: _getattr(call) if isinstance(call.argument(0), Session) else None),
    (r"^(?:setattr|Object\.assign)$", _setattr),
    (
        r"^(?:setTimeout|setImmediate|threading\.Thread|asyncio\.to_thread)$|\.(?:add_task"
        r"|run_in_threadpool)$",
        _later,
    ),
    (r"^Promise$", _promise),
    (r"^(?:RegExp|re\.compile)$", _regex),
    (r"^re\.(?:match|search|fullmatch)$", lambda c: _matches(c, c.argument(0), c.argument(1))),
    (r"^re\.sub$", lambda call: _replaced(call.argument(2), call.argument(0))),
    (r"^util\.promisify$", _first),
    (r"\.createRouteMatcher$", routes.matcher),
    (r"^route matcher$", routes.run_matcher),
)

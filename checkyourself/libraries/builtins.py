"""Strings, lists, JSON and the like: how values pass through the standard libraries."""

from checkyourself.dataflow import comparisons, members, wrapping
from checkyourself.dataflow.effects import KNOWS_TOKEN, UNPROVEN, Act, Source
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.values import (
    CALLABLE,
    HOLE,
    UNKNOWN,
    Kind,
    Value,
    assuming,
    choices,
    compound,
    condition,
    derived,
    either,
    made_from,
    origins_of,
    parts_of_rows,
    primary,
    proven,
    recast,
    text,
    truth,
    unread,
)
from checkyourself.libraries import externals, routes, rows, texts
from checkyourself.libraries.call import Call, Meaning
from checkyourself.vocabulary import words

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
_is_password_test = words.Words("(?:check|compare|verify|match|correct|valid|validate)_password")


def method(call: Call) -> Value:
    """A method of a plain value."""
    name, holder, first = call.name, call.receiver, call.argument(0)
    receiver = primary(holder)
    if name in _EACH and first.kind in CALLABLE:
        return _each(call)
    if name in ("get", "getAll", "getlist", "pop") and first.constant is not None:
        found = members.member(call.walk, holder, first.constant)
        return (
            found
            if len(call.arguments) < 2 or found.kind is not Kind.LITERAL
            else call.arguments[1]
        )
    if name in ("includes", "has", "indexOf", "contains"):
        return comparisons.contains(call.walk, holder, first, call.site)
    if name in _AFFIXES:
        return _has_affix(call)
    if name in ("test", "match", "search", "fullmatch", "exec"):
        pattern, subject = (receiver, first) if receiver.kind is Kind.PATTERN else (first, holder)
        return _matches(call, pattern, subject)
    if name in ("replace", "replaceAll"):
        return _replaced(holder, first)
    if name in ("format", "concat", "join"):
        return _joined(call)
    if name in _UNCHANGED:
        changed = receiver.kind is Kind.TEXT and name not in (
            "toLowerCase",
            "lower",
            "trim",
            "strip",
            "toString",
        )
        return text(HOLE, holder.origins) if changed else holder
    if _is_password_test(name):
        call.record(Act.PASSWORD_TEST)
        return condition(KNOWS_TOKEN, UNPROVEN)
    # Whatever it is, the names may tell: `client.chat.completions.create(...)`.
    if name in ("save", "mv") and receiver.comes_from(Source.INPUT) and call.arguments:
        call.record(Act.UPLOAD, "disk", name=first, content=receiver)
        return UNKNOWN
    owner = receiver.text if receiver.kind is Kind.DATA else "value"
    return externals.call(call._replace(name=f"?{owner}.{name}"))


def _each(call: Call) -> Value:
    listed, function = primary(call.receiver), call.argument(0)
    exact = listed.kind is Kind.LIST and listed.items and not listed.text
    if exact and call.walk.mode is Mode.SETUP and call.name in ("forEach", "map"):
        return compound(Kind.LIST, "", tuple(call.perhaps(function, item) for item in listed.items))
    if exact and call.name in ("some", "find") and len(listed.items) < 100:
        outcomes = [truth(call.perhaps(function, item)) for item in listed.items]
        if True in outcomes or None not in outcomes:
            return comparisons.decided(True in outcomes)
    item = members.element(call.receiver)
    result = call.perhaps(
        function, *((UNKNOWN, item) if call.name == "reduce" else (item, UNKNOWN))
    )
    if call.name in ("map", "flatMap"):
        return compound(Kind.LIST, "each", (result,))
    if call.name == "filter":
        return call.receiver
    origins = item.origins if call.name in ("find", "findLast") else result.origins
    return Value(Kind.DATA, "", origins, if_true=proven(result, True) or UNPROVEN)


def _has_affix(call: Call) -> Value:
    subject, affix = call.receiver.constant, primary(call.argument(0))
    wanted = [
        item.constant
        for item in (affix.items if affix.kind is Kind.LIST else choices(call.argument(0)))
    ]
    if subject is not None and None not in wanted:
        test = subject.startswith if _AFFIXES[call.name] == "prefix" else subject.endswith
        return comparisons.decided(test(tuple(map(str, wanted))))
    comparisons.note_test(call.walk, _AFFIXES[call.name], call.receiver, affix, call.site)
    origins = recast(origins_of((call.receiver, affix)), Source.TYPED)
    return condition(call.receiver.if_true, UNPROVEN, origins)


def _matches(call: Call, pattern: Value, subject: Value) -> Value:
    source = pattern.text if pattern.kind is Kind.PATTERN else pattern.constant
    if (
        subject.constant is not None
        and source
        and (found := routes.search(source, subject.text)) is not None
    ):
        return comparisons.decided(found)
    comparisons.note_test(call.walk, "pattern", subject, text(source or HOLE), call.site)
    return Value(Kind.DATA, "", recast(subject.origins, Source.TYPED))


def _replaced(subject: Value, pattern: Value) -> Value:
    """Taking out all but a set of characters, or the ones that matter, makes text safe."""
    cleans = any(
        mark in pattern.text for mark in ("[^", r"\W", r"\D", "..", r"\.\.", "'", "[/", '["')
    )
    if cleans or subject.kind is not Kind.INPUT:
        return Value(
            Kind.DATA, "", recast(subject.origins, Source.TYPED) if cleans else subject.origins
        )
    return subject


def _joined(call: Call) -> Value:
    receiver = primary(call.receiver)
    if receiver.kind is Kind.LIST and call.name == "concat":
        return texts.combine("+", receiver, call.argument(0))
    return texts.concatenate((call.receiver, *call.arguments))


def _first(call: Call) -> Value:
    return call.argument(0)


def _typed(call: Call) -> Value:
    origins = recast(origins_of(call.arguments), Source.TYPED)
    return Value(Kind.DATA, "", parts_of_rows(origins))


def _length(call: Call) -> Value | None:
    listed = primary(call.argument(0)).kind is Kind.LIST
    return members.member(call.walk, call.argument(0), "length") if listed else None


def _parsed(call: Call) -> Value:
    first = primary(call.argument(0))
    if first.kind is Kind.TEXT:
        return made_from(first)
    return first if first.kind is Kind.INPUT else call.argument(0)


def _path(call: Call) -> Value:
    return texts.concatenate(part for argument in call.arguments for part in (argument, text("/")))


def _base_name(call: Call) -> Value:
    """It cannot leave the folder, but the caller still chose it."""
    return _typed(call)


def _compared(call: Call) -> Value:
    return comparisons.equals(call.walk, call.argument(0), call.argument(1), call.site)


def _type_of(call: Call) -> Value:
    return either(assuming(_type_name(one), one.given) for one in choices(call.argument(0)))


def _type_name(value: Value) -> Value:
    if value.kind is Kind.SESSION:
        return either((assuming(UNKNOWN, value.if_true), text("undefined")))
    if value.kind in (*CALLABLE, Kind.NEXT):
        return text("function")
    known = {Kind.TEXT: "string", Kind.RESPONSE: "object"}.get(value.kind)
    return text(known) if known else UNKNOWN


def _assert(call: Call) -> Value:
    call.walk.prove(proven(call.argument(0), True) or UNPROVEN)
    return UNKNOWN


def _getattr(call: Call) -> Value:
    key = call.argument(1).constant
    return members.member(call.walk, call.argument(0), key) if key else made_from(call.argument(0))


def _setattr(call: Call) -> Value:
    target, key = primary(call.argument(0)), call.argument(1)
    if target.kind is Kind.ROW and call.name == "setattr":
        rows.assign(call.walk, target, key.constant or "*", call.argument(2), call.site)
    elif target.kind is Kind.ROW:
        rows.assign(call.walk, target, "*", key, call.site)
    elif target.kind is Kind.OBJECT and call.name != "setattr":
        return compound(Kind.OBJECT, "", call.arguments)
    return call.argument(0)


def _later(call: Call) -> Value | None:
    """A background task: the function, then its arguments."""
    function = call.option("target") or call.argument(0)
    if function.kind not in CALLABLE:
        return None
    given = call.option("args")
    return call.perhaps(function, *(given.items if given else call.arguments[1:]))


def _promise(call: Call) -> Value:
    resolved = wrapping.promise(call.walk, call.argument(0), call.site)
    return resolved or Value(Kind.DATA, "", unread("Promise"))


def _regex(call: Call) -> Value:
    source = call.argument(0).constant
    return Value(Kind.PATTERN, source) if source else UNKNOWN


def _hmac(call: Call) -> Value:
    return Value(Kind.DATA, "hmac", derived((call.receiver, *call.arguments)))


def _form(call: Call) -> Value:
    return call.argument(0) if call.arguments else Value(Kind.OBJECT, "form")


MEANINGS: tuple[Meaning, ...] = (
    (
        r"^(?:String|str|dict|list|tuple|sorted|Set|set|frozenset|Object\.(?:freeze|fromEntries"
        r"|entries|values)|Array\.from|(?:buffer\.)?Buffer\.(?:from|concat)|Uint8Array|Blob|File"
        r"|atob|decodeURI(?:Component)?|structuredClone|Promise\.(?:resolve|all)|JSON\.stringify"
        r"|json\.dumps|Text(?:En|De)coder\.(?:en|de)code|base64\.\w+decode|urllib\.parse\.unquote"
        r"|react\.cache|functools\.(?:wraps\.\w+|lru_cache|cache)|io\.BytesIO|sqlalchemy.*\.text)$",
        lambda call: call.argument(0) if call.arguments else None,
    ),
    (r"^functools\.wraps$", lambda _: Value(Kind.EXTERNAL, "functools.wraps.apply")),
    (r"^(?:Boolean|bool)$", _first),
    (r"^len$", _length),
    (r"^Object\.keys$", lambda call: _first(call) if call.argument(0).kind is Kind.INPUT else None),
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
    (r"^hono/combine\.every$", lambda call: compound(Kind.LIST, "", call.arguments)),
    (r"invariant(?:Response)?$|^assert(?:/strict)?(?:\.ok)?$", _assert),
    (r"^getattr$", _getattr),
    (r"^hasattr$", lambda call: _getattr(call) if call.argument(0).kind is Kind.SESSION else None),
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

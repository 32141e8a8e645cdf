"""Redis. Most apps keep caches and counters there, and those are no effect."""

from collections.abc import Iterator, Sequence

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import WRITES, Action, Effect
from checkyourself.dataflow.fields import as_field, fields_of, is_raw
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import made_from, written
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.dataflow.values import UNKNOWN, Value, Values
from checkyourself.libraries import externals
from checkyourself.project.regex import Regex

_STORE = "redis"
_EXPIRIES = ("ex", "px", "exat", "pxat", "EX", "PX", "expiration", "ttl")
_PREFIX = Regex(r"[A-Za-z][\w-]*")


def _is_named(key: Value) -> bool:
    """Whether the caller or their session picks the key. Their address or cookie is their own."""
    sent = (taint.name for taint in key.taints if taint.source in CONTROLLED)
    chosen = any(not name.startswith(("headers", "cookies")) for name in sent)
    return chosen or key.comes_from(Source.SESSION)


def _record(call: Call, action: Action, values: Values = ()) -> Value:
    key = call.argument(0)
    prefix = _PREFIX.match(texts.shown(key))
    target = prefix[0].rstrip("_-") if prefix else "Redis"
    written_out = (field for value in values for field in fields_of(value))
    call._replace(name=_STORE).store(action, target, (as_field("id", key),), written_out)
    return UNKNOWN


def delete(call: Call) -> Value:
    return _record(call, Action.DELETE) if _is_named(call.argument(0)) else externals.plain(call)


def flush(call: Call) -> Value:
    return call._replace(name=_STORE).store(Action.DELETE, "Redis")


def overwrite(call: Call) -> Value:
    """What was fetched, or soon expires, is a cache, unless the caller names the whole key."""
    key, rest = call.argument(0), made_from(*call.arguments[1:])
    marks = (written(argument).lower() for argument in call.arguments[2:])
    expires = (
        call.method.lower().endswith("ex") or call.option(*_EXPIRIES) or {"ex", "px"} & {*marks}
    )
    is_fetched = rest.comes_from(
        Source.ROW, Source.REMOTE, Source.LLM, Source.PROVIDER, Source.OPAQUE
    )
    is_free = is_raw(key) and rest.comes_from(*CONTROLLED)
    if not _is_named(key) or is_fetched or (expires and not is_free):
        return externals.plain(call)
    return _record(call, Action.UPDATE, call.arguments[1:])


def without_evictions(effects: Sequence[Effect]) -> Iterator[Effect]:
    """Beside a change to another store, a change to Redis only keeps its copy fresh."""
    is_cache = any(effect.action in WRITES and effect.store != _STORE for effect in effects)
    return (effect for effect in effects if not is_cache or effect.store != _STORE)

"""Headers, decorators and middleware that let a cache keep a response, or stop it."""

from checkyourself.dataflow.effects import Action, Field, Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    choices,
    fields_in,
    name_of,
    one_or_many,
    primary,
    written,
)
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import HOLE, Literal, Value, Values

# The targets of a CACHE effect are headers' names, and this one for a cache inside the app.
IN_APP = "in the app"
CONTROL, VARY = "cache-control", "vary"
# Its one value is named for what it covers.
ONE_RESPONSE, WHAT_FOLLOWS, WHOLE_VIEW = "one response", "what follows", "whole view"
DECLARED = "every response"

FOR_CDN = (
    *("cdn-cache-control", "vercel-cdn-cache-control", "netlify-cdn-cache-control"),
    *("cloudflare-cdn-cache-control", "surrogate-control"),
)
_HEADERS = frozenset((CONTROL, VARY, "netlify-vary", *FOR_CDN))
_SETTERS = frozenset(
    "set append header headers setHeader setHeaders appendHeader writeHead update "
    "setResponseHeader setResponseHeaders appendResponseHeader".split()
)
_PATCHES = frozenset(
    ("patch_cache_control", "patch_vary_headers", "add_never_cache_headers", "vary")
)
# Those that key a response by its address alone, unless they are given one of these options.
_STORES = ("cache_page", "cache_response", "cached", "CacheInterceptor")
_OWN_KEYS = frozenset(
    "key_func make_cache_key unless response_filter appendKey keyGenerator vary".split()
)


def note_header(interp: Interpreter, name: str, value: Value, site: Site, covers: str) -> None:
    if (name := name.lower()) in _HEADERS:
        texts = (" ".join(written(v) or HOLE for v in one_or_many(one)) for one in choices(value))
        _record(interp, VARY if name.endswith(VARY) else name, site, covers, *texts)


def note_call(call: Call) -> None:
    """Any object may stand for the response or its headers, so the header's name decides."""
    interp, method = call.interp, call.method
    if method in _SETTERS:
        for key, value in zip(call.arguments, call.arguments[1:], strict=False):
            note_header(interp, key.constant or "", value, call.site, WHAT_FOLLOWS)
        for name, value in (f for one in call.arguments for f in fields_in(primary(one))):
            note_header(interp, name, value, call.site, WHAT_FOLLOWS)
    elif method in _PATCHES:
        _note_directives(interp, method, call.arguments, call.site, WHAT_FOLLOWS)


def note_wrapper(interp: Interpreter, wrapper: Value, site: Site) -> None:
    name, given = name_of(wrapper), arguments_of(wrapper)
    last = name.rpartition(".")[2].lstrip("?")
    options = dict(field for one in given for field in fields_in(one))
    is_store = last in _STORES or name.startswith(("apicache", "hono/cache"))
    if not is_store:
        _note_directives(interp, last, given, site, WHOLE_VIEW)
    elif _OWN_KEYS.isdisjoint(options) and not name.startswith(("cachetools", "aiocache")):
        # Flask-Caching takes a function for a prefix, and apicache one that says when to keep.
        keyed = (*given[1:2], *filter(None, [options.get("key_prefix")]))
        if all(written(one) or fields_in(one) for one in keyed):
            _record(interp, IN_APP, site._replace(name=last), WHOLE_VIEW, "public")


def note_caller(interp: Interpreter, body: Value, site: Site) -> None:
    if body.comes_from(Source.SESSION):
        interp.record(Action.SHOW_CALLER, "", site)


def _note_directives(
    interp: Interpreter, name: str, given: Values, site: Site, covers: str
) -> None:
    """Django spells headers as decorators and as functions."""
    if name.endswith("cache_control"):
        options = (field for one in given for field in fields_in(one))
        said = (_directive(key.replace("_", "-"), value) for key, value in options)
        _record(interp, CONTROL, site, covers, ", ".join(filter(None, said)))
    elif "never_cache" in name:
        _record(interp, CONTROL, site, covers, "no-store")
    elif name in ("vary", "vary_on_cookie", "vary_on_headers", "patch_vary_headers"):
        listed = (written(item) for one in given for item in one_or_many(one))
        _record(interp, VARY, site, covers, " ".join((name, *listed)))


def _directive(name: str, value: Value) -> str:
    if isinstance(value, Literal) and not value.text[:1].isdigit():
        return name * (value.text == "true")
    return f"{name}={written(value) or HOLE}"


def _record(interp: Interpreter, target: str, site: Site, covers: str, *texts: str) -> None:
    values = tuple(Field(covers, text=text.lower()) for text in texts)
    interp.record(Action.CACHE, target, site, (), values)

"""Builders of procedures: tRPC, oRPC, next-safe-action, zsa and TanStack's server functions."""

from itertools import zip_longest

from checkyourself.dataflow import wrapping
from checkyourself.dataflow.effects import Opacity, Site
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    fields_in,
    holding,
    name_of,
    object_of,
    one_or_many,
    primary,
    wrap,
)
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    REQUEST,
    UNKNOWN,
    External,
    Object,
    Procedure,
    Value,
    Values,
    replace,
)
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import expression_at
from checkyourself.libraries import schemas

_FINISHERS = ("query", "mutation", "subscription", "action", "stateAction", "handler", "server")
_USES = ("use", "middleware", "concat", "unstable_concat", "unstable_pipe", "useValidated")
_INPUTS = ("input", "schema", "inputSchema", "validator", "inputValidator")
_INPUT_NAMES = ("input", "parsedInput", "data")
# These only describe a procedure. Without them, many procedures share their middleware's summary.
_DESCRIPTIONS = ("name", "actionName", "openapi", "description", "summary", "track", "span")


def method(call: Call, builder: Procedure) -> Value:
    first = primary(call.argument(0))
    if call.name in _USES:
        for item in one_or_many(first):
            added = item.layers if isinstance(item, Procedure) else (item,)
            builder = _using(builder, added, (_own_link(call),) * len(added))
        return builder
    if call.name in _INPUTS:
        return replace(builder, input=first, site=None)
    if call.name in ("meta", "metadata"):
        told = (field for field in fields_in(first) if field[0] not in _DESCRIPTIONS)
        return replace(builder, meta=(*told, *builder.meta))
    if call.name == "router":
        return _behind(builder, first)
    is_lost = call.name != "server" and bool(call.arguments) and builder.site is None
    if call.name in (*_FINISHERS, "define") and (isinstance(first, CALLABLE) or is_lost):
        site = call.site._replace(name=call.name)
        return replace(builder, layers=(*builder.layers, first), site=site)
    return builder


def _using(builder: Procedure, layers: Values, sites: tuple[Site, ...]) -> Procedure:
    """oRPC lets a finished procedure take more middleware, which then runs first."""
    if builder.site and builder.framework == "oRPC":
        return replace(builder, layers=(*layers, *builder.layers), sites=(*sites, *builder.sites))
    added = (*builder.layers, *layers)
    return replace(builder, layers=added, sites=(*builder.sites, *sites), site=None)


def _own_link(call: Call) -> Site:
    """The last call of a chain, without those before it."""
    node = expression_at(call.interp.project, *call.site[:3])
    is_link = node.op is Op.CALL and node.parts[0].op is Op.MEMBER
    start = node.parts[0].end - len(node.parts[0].text) if is_link else call.site.start
    return call.site._replace(start=start, name="")


def _behind(builder: Procedure, router: Value) -> Value:
    """oRPC's `os.use(guard).router({...})` puts the builder's middleware before each procedure."""
    if isinstance(router, Object):
        return object_of(tuple((key, _behind(builder, part)) for key, part in router.fields))
    if isinstance(router, Procedure) and router.site:
        return _using(router, builder.layers, builder.sites)
    return router


def run(interp: Interpreter, procedure: Procedure, arguments: Values, site: Site) -> Value:
    if procedure.site is None:
        return UNKNOWN
    *middleware, handler = procedure.layers
    meta = object_of(procedure.meta)
    told = holding(REQUEST, (("meta", meta), ("metadata", meta))) if meta.fields else REQUEST
    for layer, place in zip_longest(middleware, procedure.sites[: len(middleware)]):
        # A library's middleware is known only by its name, as its wrappers are.
        function = wrap(layer.name, NEXT, layer.arguments) if isinstance(layer, External) else layer
        wrapping.pass_through(interp, function, (told,), place or site._replace(name=""))
    if not isinstance(handler, CALLABLE):
        return interp.skip(Opacity.UNRESOLVED, name_of(handler).lstrip("?"), site)
    given = schemas.parsed(procedure.input or UNKNOWN, request_value("body"))
    context = holding(REQUEST, tuple((name, given) for name in _INPUT_NAMES))
    return interp.call(handler, (context,), site._replace(name=""))


def builder_of(call: Call) -> Value | None:
    package = call.name.lower()
    framework = "oRPC" if "@orpc" in package else "tRPC" if "rpc" in package else "server action"
    return method(call._replace(name=call.method), Procedure(framework))

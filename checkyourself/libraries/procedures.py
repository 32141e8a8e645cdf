"""Builders of procedures: tRPC, oRPC, next-safe-action, zsa and TanStack's server functions."""

from checkyourself.dataflow import wrapping
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.models import Call, PatternModel
from checkyourself.dataflow.shapes import holding, one_or_many, primary
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import (
    CALLABLE,
    REQUEST,
    UNKNOWN,
    Procedure,
    Value,
    Values,
    replace,
)
from checkyourself.libraries import schemas

_FINISHERS = ("query", "mutation", "subscription", "action", "stateAction", "handler", "server")
_INPUTS = ("input", "schema", "inputSchema", "validator", "inputValidator")
_INPUT_NAMES = ("input", "parsedInput", "data")


def method(call: Call, builder: Procedure) -> Value:
    first = primary(call.argument(0))
    if call.name in ("use", "middleware", "concat", "unstable_concat", "unstable_pipe"):
        added = (part for item in one_or_many(first) for part in _parts(item))
        return replace(builder, layers=(*builder.layers, *added), site=None)
    if call.name in _INPUTS:
        return replace(builder, input=first, site=None)
    if call.name in _FINISHERS and isinstance(first, CALLABLE):
        site = call.site._replace(name=call.name)
        return replace(builder, layers=(*builder.layers, first), site=site)
    return builder


def _parts(middleware: Value) -> Values:
    return middleware.layers if isinstance(middleware, Procedure) else (middleware,)


def run(interp: Interpreter, procedure: Procedure, arguments: Values, site: Site) -> Value:
    if procedure.site is None:
        return UNKNOWN
    *middleware, handler = procedure.layers
    for layer in middleware:
        wrapping.pass_through(interp, layer, (REQUEST,), site._replace(name=""))
    given = schemas.parsed(procedure.input or UNKNOWN, request_value("body"))
    context = holding(REQUEST, tuple((name, given) for name in _INPUT_NAMES))
    return interp.call(handler, (context,), site._replace(name=""))


def _builder(call: Call) -> Value | None:
    framework = "tRPC" if "rpc" in call.name.lower() else "server action"
    return method(call._replace(name=call.method), Procedure(framework))


MODELS: tuple[PatternModel, ...] = (
    (r"^@trpc/server.*\.(?:procedure\.\w+|middleware)$|^@orpc/server\.os\.", _builder),
    (
        r"\.(?:createSafeActionClient|createServerAction|createServerFn"
        r"|createMiddleware)$(?<!hono/factory\.createMiddleware)",
        _builder,
    ),
    (r"^@trpc/server.*\.router$", lambda call: call.argument(0)),
    (r"^hono/factory\S*\.createMiddleware$", lambda call: call.argument(0)),
)

"""Builders of procedures: tRPC, oRPC, next-safe-action, zsa and TanStack's server functions."""

from checkyourself.dataflow import calls
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    CALLABLE,
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    compound,
    primary,
    request_value,
)
from checkyourself.libraries import schemas
from checkyourself.libraries.call import Call, Meaning

_FINISHERS = ("query", "mutation", "subscription", "action", "stateAction", "handler", "server")
_INPUTS = ("input", "schema", "inputSchema", "validator", "inputValidator")
_INPUT_NAMES = ("input", "parsedInput", "data")


def method(call: Call) -> Value:
    builder, first = call.receiver, primary(call.argument(0))
    if call.name in ("use", "middleware", "concat", "unstable_concat", "unstable_pipe"):
        added = [
            part
            for item in (first.items if first.kind is Kind.LIST else (first,))
            for part in _parts(item)
        ]
        return compound(Kind.PROCEDURE, builder.text, (*builder.items, *added), builder.fields)
    if call.name in _INPUTS:
        return compound(Kind.PROCEDURE, builder.text, builder.items, (("input", first),))
    if call.name in _FINISHERS and first.kind in CALLABLE:
        site = call.site._replace(name=call.name)
        return compound(Kind.PROCEDURE, builder.text, (*builder.items, first), builder.fields, site)
    return builder


def _parts(middleware: Value) -> tuple[Value, ...]:
    return middleware.items if middleware.kind is Kind.PROCEDURE else (middleware,)


def run(walk: Walk, procedure: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    if procedure.ref is None:
        return UNKNOWN
    *middleware, handler = procedure.items
    for layer in middleware:
        calls.pass_through(walk, layer, (REQUEST,), site._replace(name=""))
    given = schemas.parsed(procedure.field("input") or UNKNOWN, request_value("body"))
    context = compound(Kind.REQUEST, "", (), tuple((name, given) for name in _INPUT_NAMES))
    return calls.call(walk, handler, (context,), site._replace(name=""))


def _builder(call: Call) -> Value | None:
    framework = "tRPC" if "rpc" in call.name.lower() else "server action"
    return method(call._replace(name=call.method, receiver=Value(Kind.PROCEDURE, framework)))


MEANINGS: tuple[Meaning, ...] = (
    (r"^@trpc/server.*\.(?:procedure\.\w+|middleware)$|^@orpc/server\.os\.", _builder),
    (
        r"\.(?:createSafeActionClient|createServerAction|createServerFn"
        r"|createMiddleware)$(?<!hono/factory\.createMiddleware)",
        _builder,
    ),
    (r"^@trpc/server.*\.router$", lambda call: call.argument(0)),
    (r"^hono/factory\S*\.createMiddleware$", lambda call: call.argument(0)),
)

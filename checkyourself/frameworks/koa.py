"""Koa and Oak. Their routers register as Express's do, and keep their middleware to themselves."""

from collections.abc import Iterator

from checkyourself.dataflow.models import Call
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import NEXT, REQUEST, Router, Text
from checkyourself.frameworks import express
from checkyourself.frameworks.chain import Layer, handle, request_to
from checkyourself.frameworks.routing.parts import Hook, Part, Route, Style


def parts(call: Call, router: Router) -> Iterator[Part]:
    is_named = call.name != "use" and isinstance(call.argument(1), Text)
    return express.parts(call._replace(arguments=call.arguments[is_named:]), router)


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    for hook in hooks:
        value = (request_value(f"params.{hook.parameter}"),) if hook.parameter else ()
        yield hook.as_layer(*value, request_to(path, route.method), NEXT)
    yield from (hook.as_layer(REQUEST, NEXT) for hook in route.hooks)
    yield Layer(handle, route.handler, route.site, (REQUEST, NEXT))


STYLE = Style(parts, layers, express.dialect, is_ordered=True)

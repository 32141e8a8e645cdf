"""What a registration may mean: a route, middleware or a mounted router."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from checkyourself.dataflow import members
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import choices, is_unresolved, name_of
from checkyourself.dataflow.values import (
    Data,
    Either,
    External,
    List,
    Literal,
    Router,
    Value,
)
from checkyourself.frameworks.chain import Layer, Runner
from checkyourself.frameworks.routing.paths import EVERYWHERE, Dialect, Scope
from checkyourself.frameworks.search import site_in
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import expression_at
from checkyourself.project.regex import Regex

_GATEWAY = Regex(r"(?i)^[^?]*(?:[to]rpc|graphql|apollo|as-integrations|mercurius|ariadne)")


class Hook(NamedTuple):
    """Middleware, a hook or a dependency."""

    run: Runner
    function: Value
    site: Site
    scope: Scope = EVERYWHERE
    # Empty if it runs for all.
    methods: tuple[str, ...] = ()
    # Set by `router.param`: it runs only where that router's own path has this parameter.
    parameter: str = ""
    is_certain: bool = True
    # It runs for all that the app serves: other blueprints, and apps that are mounted on it.
    is_app_wide: bool = False

    def as_layer(self, *arguments: Value) -> Layer:
        return Layer(self.run, self.function, self.site, arguments, self.is_certain)


class Mount(NamedTuple):
    path: str
    # None if what is mounted could not be followed.
    router: Router | None
    hooks: tuple[Hook, ...] = ()
    # It is an app of its own, before which only the app-wide hooks run.
    is_sealed: bool = False
    # The path stands in place of the router's own prefix.
    replaces_prefix: bool = False


class Route(NamedTuple):
    path: str
    method: str
    hooks: tuple[Hook, ...]
    handler: Value
    site: Site
    # Only the app-wide hooks run before it.
    is_sealed: bool = False


Part = Hook | Mount | Route


class Style(NamedTuple):
    """How one framework's routers work."""

    # What a call on one of its routers adds.
    parts: Callable[[Call, Router], Iterable[Part]]
    # The layers of a route, given the hooks before it, its whole path and its router.
    layers: Callable[[list[Hook], Route, str, Router], Iterable[Layer]]
    # None if its middleware has no paths.
    dialect: Dialect | None = None
    # Whether middleware covers only what is added after it.
    is_ordered: bool = False
    # Whether a mounted router's middleware stays in force for the routes after that router.
    leaks: bool = False


class Given(NamedTuple):
    """One of the things that a call is given, with lists flattened."""

    value: Value
    site: Site
    # False if it is only one of several choices.
    is_certain: bool = True

    def as_hook(self, run: Runner, scope: Scope = EVERYWHERE) -> Hook:
        return Hook(run, self.value, self.site, scope, is_certain=self.is_certain)


def written_call(call: Call) -> Node:
    return expression_at(call.interp.project, *call.site[:3])


def arguments_of_call(call: Call) -> list[list[Given]]:
    """For each argument, all that it holds."""
    node = written_call(call)
    nodes = node.parts[1:] if node.op is Op.CALL else ()
    # A builder's own arguments, such as the path in `route("/x").get(...)`, come first.
    extra = len(call.arguments) - len(nodes)
    if extra < 0 or any(part.op is Op.SPREAD for part in nodes):
        nodes, extra = (), len(call.arguments)
    written = (*[None] * extra, *nodes)
    return [list(held(call, *pair)) for pair in zip(call.arguments, written, strict=True)]


def option_of_call(call: Call, name: str) -> list[Given]:
    """All that a keyword argument, or a field of the call's options, holds."""
    value = call.option(name)
    if value is None:
        return []
    fields = (
        f for part in written_call(call).parts[1:] if part.op is Op.OBJECT for f in part.parts
    )
    return list(held(call, value, next((f.parts[0] for f in fields if f.text == name), None)))


def held(call: Call, value: Value, node: Node | None = None) -> Iterator[Given]:
    value = members.default_export(call.interp.program, value)
    if isinstance(value, Either):
        real = (one for one in value.choices if not one.given.has(GuardKind.DEVELOPMENT))
        options = [list(held(call, one, node)) for one in real]
        counts = [given.value for option in options for given in option]
        for given in {given.value: given for option in options for given in option}.values():
            is_certain = given.is_certain and counts.count(given.value) >= len(options)
            yield given._replace(is_certain=is_certain)
    elif isinstance(value, List):
        is_written = node and node.op is Op.LIST and len(node.parts) == len(value.items)
        for position, item in enumerate(value.items):
            yield from held(call, item, node.parts[position] if node and is_written else node)
    elif not isinstance(value, Literal):
        yield Given(value, site_in(call.site.path, node) if node and node.end else call.site)


def is_lost(value: Value) -> bool:
    """Whether it is something of the project's own that could not be followed."""
    return all(isinstance(one, Data) or is_unresolved(one) for one in choices(value))


def is_gateway(value: Value) -> bool:
    """Whether it is a library's handler that serves procedures or resolvers."""
    return isinstance(value, External) and _GATEWAY.search(name_of(value)) is not None

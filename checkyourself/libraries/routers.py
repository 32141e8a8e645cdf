"""Routers. Their set-up is interpreted like any code, and each call on one is a registration."""

from dataclasses import dataclass

from checkyourself.dataflow import classes, wrapping
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.models import Call, Model
from checkyourself.dataflow.shapes import (
    called,
    choices,
    fields_in,
    instance_of,
    list_of,
    name_of,
    one_or_many,
    primary,
    unresolved,
    wrap,
)
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.state import MAKE, Interpreter, Mode, Registration
from checkyourself.dataflow.values import (
    CALLABLE,
    NONE,
    UNKNOWN,
    Class,
    Fields,
    Function,
    Instance,
    Module,
    Native,
    RouteBuilder,
    Router,
    Setting,
    Text,
    Value,
    Values,
    Wrapped,
    replace,
)
from checkyourself.languages.lowered import language_of
from checkyourself.libraries import loader

METHODS = ("get", "post", "put", "patch", "delete", "all")
# In Python these take a function, or give a decorator that does.
_DECORATORS = frozenset(
    "route api_route websocket before_request before_app_request middleware on event".split()
).union(METHODS)
_VERBS = _DECORATORS.union(
    "use include_router register_blueprint mount host add_middleware add_url_rule add_api_route "
    "add_api_websocket_route add_route addHook register add_resource add_namespace param ws "
    "openapi prefix decorate listen on_event del basePath of __init__".split()
)
# These give the router back, or something that stands for it.
_CHAINED = frozenset(
    "routes callback onError notFound set enable disable engine withTypeProvider".split()
)
_OPTIONS = (
    *("prefix", "url_prefix", "dependencies", "middleware", "decorators"),
    *("noServer", "verifyClient", "allowRequest"),
)


def options_of(call: Call) -> Fields:
    return tuple((key, value) for key in _OPTIONS if (value := call.option(key)))


def routers_in(value: Value) -> list[Router]:
    """Those that a value may be. An instance of a subclass holds its router."""
    held = (c.spread[0] if isinstance(c, Instance) and c.spread else c for c in choices(value))
    return [one for one in held if isinstance(one, Router)]


def _make(call: Call, framework: str, is_part: bool, options: Fields = ()) -> Router:
    interp, site = call.interp, call.site._replace(name="part" if is_part else "app")
    earlier = (one.router for one in reversed(interp.registrations) if one.verb == MAKE)
    last = next((r for r in earlier if (r.site, r.trail) == (site, interp.trail)), None)
    router = Router(framework, site, interp.trail, last.serial + 1 if last else 0, fields=options)
    register(interp, router, MAKE, (), call.site)
    return router


def _is_part(name: str) -> bool:
    return name.endswith(("Router", "Blueprint", "router")) and not name.endswith("httpRouter")


@dataclass(frozen=True)
class Makes:
    """The meaning of a call, or of a base class, that makes a framework's router."""

    framework: str

    def __call__(self, call: Call) -> Value:
        return _make(call, self.framework, _is_part(call.name), options_of(call))


def instantiate(call: Call, kind: Class, bases: list[str]) -> Value | None:
    """An instance of the project's subclass of a router. What it inherits, the router does."""
    models = (
        (base, m) for base in bases for m in loader.models_of(Model, call.ecosystem, base, True)
    )
    found = ((base, m.meaning.framework) for base, m in models if isinstance(m.meaning, Makes))
    base, framework = next(found, ("", ""))
    if not framework:
        return None
    name = language_of(kind.closure.site.path).constructor
    constructor = classes.declared(call.interp.program, kind, name)
    is_own = isinstance(constructor, Function) and call.ecosystem == "pypi"
    router = _make(call, framework, _is_part(base), () if is_own else options_of(call))
    blank = instance_of(kind, (), (router,))
    if not isinstance(constructor, Function):
        return blank
    made = primary(call.perhaps(replace(constructor, receiver=blank), *call.arguments))
    return made if routers_in(made) else blank


def inherited(holder: Class | Instance, router: Router) -> Router:
    """A field that holds a router gives each subclass one of its own."""
    path, start, end, _ = site = holder.closure.site
    made = (*router.trail, router.site)[0]
    is_own = made.path == path and start <= made.start < end
    return router if is_own else replace(router, trail=(site, *router.trail))


def resources(call: Call) -> Value | None:
    """The `Api` or `Namespace` of Flask-RESTful and its heirs."""
    is_part, path = call.method == "Namespace", call.option("path") or call.argument(0)
    options = (("prefix", path),) if is_part and path.constant else ()
    holders = routers_in(call.argument(0))
    api = _make(call, "Flask", is_part or bool(holders), (*options, *options_of(call)))
    for holder in holders:
        register(call.interp, holder, "register_blueprint", (api,), call.site)
    return api


def register(interp: Interpreter, router: Router, verb: str, arguments: Values, site: Site) -> None:
    if interp.mode is Mode.SETUP:
        one = Registration(router, verb, arguments, site, interp.guards, interp.trail)
        interp.registrations.append(one)


def member(router: Router, name: str) -> Value:
    if name in ("urls", "fetch", "router", "sockets"):
        return router
    if name in _VERBS or name in _CHAINED:
        return Native(name, _detached, (router,))
    return setting(name) if name == "debug" else unresolved(name)


def _detached(call: Call, router: Router) -> Value:
    """A method that was taken from its router, as in `@app.before_request`."""
    return method(call, router) or UNKNOWN


def chained(call: Call, route: RouteBuilder) -> Value:
    """`app.route("/x").get(...).post(...)`."""
    register(call.interp, route.router, call.name, (*route.arguments, *call.arguments), call.site)
    return route


def method(call: Call, router: Router) -> Value | None:
    name, arguments, first = call.name, call.arguments, call.argument(0)
    if call.ecosystem == "pypi":
        if name in _DECORATORS and not any(isinstance(one, CALLABLE) for one in arguments):
            return RouteBuilder(router, name, arguments, call.site)
    elif (special := _script_method(call, router)) is not None:
        return special
    if name in _VERBS:
        register(call.interp, router, name, arguments, call.site)
        if call.ecosystem == "pypi":
            return first
        # In a chain, Hono lets a route leave out the path of the one before.
        return _with(router, "path", first) if isinstance(first, Text) else router
    return router if name in _CHAINED else None


def _script_method(call: Call, router: Router) -> Value | None:
    name, first, is_alone = call.name, call.argument(0), len(call.arguments) == 1
    if name == "get" and is_alone and router.framework == "Express":
        return Setting("env") if first.constant == "env" else UNKNOWN
    if name == "route" and is_alone and router.framework == "Express":
        return RouteBuilder(router, name, call.arguments, call.site)
    if name == "register" and router.framework == "Fastify":
        return _plugin(call, router)
    if name == "basePath":
        return _with(router, "base", list_of((router.field("base") or Text(), first)))
    if name == "of":
        return _with(router, "namespace", first)
    return NONE if name == "allowedMethods" else None


def _with(router: Router, option: str, value: Value) -> Router:
    """The same router, as a call in a chain gives it back."""
    return replace(router, fields=tuple({**dict(router.fields), option: value}.items()))


def _plugin(call: Call, router: Router) -> Value:
    """A Fastify plugin gets a router of its own, unless `fastify-plugin` lifts it out."""
    plugin = primary(call.argument(0))
    if isinstance(plugin, Module):
        plugin = call.interp.member(plugin, "default")
    if isinstance(plugin, Wrapped):
        call.perhaps(plugin.function, router, call.argument(1))
    elif isinstance(plugin, Function):
        child = _make(call, "Fastify", is_part=True)
        register(call.interp, router, "use", (call.option("prefix") or Text(), child), call.site)
        call.perhaps(plugin, child, call.argument(1))
    else:
        register(call.interp, router, "register", call.arguments, call.site)
    return router


def decorate(interp: Interpreter, route: RouteBuilder, arguments: Values, site: Site) -> Value:
    """`@app.get("/x")`, which registers the function and gives it back."""
    outer, interp.trail = interp.trail, (*interp.trail, site)
    register(interp, route.router, route.verb, (*route.arguments, *arguments[:1]), route.site)
    interp.trail = outer
    return arguments[0] if arguments else UNKNOWN


def serve(call: Call) -> Value | None:
    """A server that is one function, or an app."""
    given = (*call.arguments, call.option("fetch", "handler") or NONE)
    for router in (router for one in given for router in routers_in(one)):
        register(call.interp, router, "listen", (), call.site)
    handlers = [(one, Text(), Text()) for one in given if isinstance(one, CALLABLE)][:1]
    for path, route in fields_in(
        call.option("routes")
    ):  # Bun's, each for all methods or by method.
        by_method = fields_in(route) or (("", route),)
        handlers += ((f, Text(path), Text(m)) for m, f in by_method if isinstance(f, CALLABLE))
    for served in handlers:
        register(call.interp, Router("server", site=call.site), "serve", served, call.site)
    return UNKNOWN if handlers else None


def cloud_function(call: Call) -> Value | None:
    last = call.arguments[-1] if call.arguments else UNKNOWN
    if (invoker := call.option("invoker")) and invoker.constant not in (None, "public"):
        return UNKNOWN  # Google turns everyone else away.
    return wrap(call.name, last) if isinstance(last, (*CALLABLE, Router)) else None


def kept(call: Call) -> Value:
    """A declaration that a framework reads later, functions and all."""
    return called(call.name, call.arguments, site=call.site)


def method_decorator(call: Call) -> Value:
    """Django's adapter for methods applies a decorator, or a list of them from the top down."""
    return Native(call.name, _decorate, one_or_many(call.argument(0)))


def _decorate(call: Call, *decorators: Value) -> Value:
    value = original = call.argument(0)
    for decorator in reversed(decorators):
        site = call.site._replace(name=name_of(decorator).rpartition(".")[2])
        value = wrapping.decorate(call.interp, decorator, value, original, site)
    return value

"""Routers. Their set-up is walked like any code, and each call on one is a registration."""

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.models import Call, PatternModel
from checkyourself.dataflow.shapes import called, name_of, unresolved, wrap
from checkyourself.dataflow.sources import setting
from checkyourself.dataflow.state import Interpreter, Mode, Registration
from checkyourself.dataflow.values import (
    CALLABLE,
    UNKNOWN,
    Function,
    Module,
    RouteBuilder,
    Router,
    Setting,
    Text,
    Value,
    Values,
    Wrapped,
    replace,
)

METHODS = ("get", "post", "put", "patch", "delete", "all")
_DECORATORS = ("route", "api_route", "before_request", "before_app_request", "middleware", *METHODS)
_MOUNTS = (
    *("use", "include_router", "register_blueprint", "mount", "add_middleware", "add_url_rule"),
    *("add_api_route", "addHook", "on", "route", "register", "add_resource"),
    *("add_namespace", "param"),
)
_FRAMEWORKS = {
    r"^express(?:\.Router)?$|^express-promise-router$": "Express",
    r"^(?:@hono/)?hono\S*\.Hono$|\.OpenAPIHono$": "Hono",
    r"^fastify(?:\.[fF]astify)?$": "Fastify",
    r"^(?:koa|@koa/router|koa-router)$|^(?:@oak/)?oak\.(?:Application|Router)$": "Koa",
    r"^fastapi\.(?:\w+\.)?(?:FastAPI|APIRouter)$": "FastAPI",
    r"^(?:flask|quart)\.(?:\w+\.)?(?:Flask|Quart|Blueprint)$": "Flask",
    r"^rest_framework\S*\.\w*Router$": "Django REST framework",
}
PYTHON = ("FastAPI", "Flask")


def _maker(pattern: str, framework: str) -> PatternModel:
    def make(call: Call) -> Value:
        kept = ((key, call.option(key)) for key in ("prefix", "url_prefix", "dependencies"))
        part = call.method.endswith(("Router", "Blueprint", "router"))
        options = tuple((key, value) for key, value in kept if value)
        return Router(framework, call.site._replace(name="part" if part else "app"), fields=options)

    return pattern, make


def _resources(call: Call) -> Value | None:
    """The `Api` or `Namespace` of Flask-RESTful and its heirs. An API is the app that it is on."""
    if call.option("decorators"):  # They may guard every resource, and are not followed.
        return None
    if isinstance(call.argument(0), Router):
        return call.argument(0)
    part, path = call.method == "Namespace", call.option("path") or call.argument(0)
    options = (("prefix", path),) if part and path.constant else ()
    site = call.site._replace(name="part" if part else "app")
    return Router("Flask", site, fields=options)


def register(interp: Interpreter, router: Router, verb: str, arguments: Values, site: Site) -> None:
    if interp.mode is Mode.SETUP:
        interp.registrations.append(Registration(router, verb, arguments, site, interp.guards))


def member(router: Router, name: str) -> Value:
    if name in _DECORATORS:  # `@app.before_request`, with no call.
        return RouteBuilder(router, name)
    if name == "debug":
        return setting(name)
    return router if name in ("urls", "fetch") else unresolved(name)


def chained(call: Call, route: RouteBuilder) -> Value:
    """`app.route("/x").get(...).post(...)`."""
    register(call.interp, route.router, call.name, (*route.arguments, *call.arguments), call.site)
    return route


def method(call: Call, router: Router) -> Value | None:
    name, arguments = call.name, call.arguments
    if name == "get" and len(arguments) == 1 and router.framework == "Express":
        return Setting("env") if call.argument(0).constant == "env" else UNKNOWN
    python = call.ecosystem == "pypi"
    if python and name in _DECORATORS and not isinstance(call.argument(0), CALLABLE):
        return RouteBuilder(router, name, arguments)
    if name == "route" and len(arguments) == 1 and isinstance(call.argument(0), Text):
        return RouteBuilder(router, name, arguments)
    if name == "register" and router.framework == "Fastify":
        return _plugin(call, router)
    if name == "basePath":
        return replace(router, fields=(("prefix", call.argument(0)),))
    if name in _DECORATORS or name in _MOUNTS:
        register(call.interp, router, name, arguments, call.site)
        return call.argument(0) if python else router
    return router if name in ("routes", "onError", "notFound") else None


def _plugin(call: Call, router: Router) -> Value:
    """A Fastify plugin gets a router of its own, unless `fastify-plugin` lifts it out."""
    plugin = call.argument(0)
    if isinstance(plugin, Wrapped):
        call.perhaps(plugin.function, router, call.argument(1))
    elif isinstance(plugin, Function | Module):
        child = Router("Fastify", call.site._replace(name="part"))
        register(call.interp, router, "use", (call.option("prefix") or Text(), child), call.site)
        call.perhaps(plugin, child, call.argument(1))
    elif "rate-limit" in name_of(plugin):
        register(call.interp, router, "use", (plugin,), call.site)
    return router


def decorate(interp: Interpreter, route: RouteBuilder, arguments: Values, site: Site) -> Value:
    """`@app.get("/x")`, which registers the function and gives it back."""
    register(interp, route.router, route.verb, (*route.arguments, *arguments[:1]), site)
    return arguments[0] if arguments else UNKNOWN


def _serve(call: Call) -> Value | None:
    """A server that is one function."""
    handler = next((a for a in call.arguments if isinstance(a, CALLABLE)), None) or call.option(
        "fetch", "handler"
    )
    if handler is None or not isinstance(handler, CALLABLE):
        return None
    register(call.interp, Router("server", site=call.site), "serve", (handler,), call.site)
    return UNKNOWN


def _cloud_function(call: Call) -> Value | None:
    last = call.arguments[-1] if call.arguments else UNKNOWN
    if (invoker := call.option("invoker")) and invoker.constant not in (None, "public"):
        return UNKNOWN  # Google turns everyone else away.
    return wrap(call.name, last) if isinstance(last, (*CALLABLE, Router)) else None


MODELS: tuple[PatternModel, ...] = (
    *(_maker(pattern, framework) for pattern, framework in _FRAMEWORKS.items()),
    (r"^flask_rest(?:ful|x|plus)\.(?:Api|Namespace)$", _resources),
    (r"^(?:Deno|Bun|std/http\S*|@std/http\S*|sift)\.serve$|^https?\.createServer$", _serve),
    (
        r"^django\.(?:conf\.)?urls\.(?:path|re_path|url|include)$|^fastapi\S*\.(?:Depends"
        r"|Security)$|^@sveltejs/kit/hooks\.sequence$|^astro:middleware\.sequence$",
        lambda call: called(call.name, call.arguments, site=call.site),
    ),
    (r"^firebase-functions.*\.on(?:Call|Request)$", _cloud_function),
)

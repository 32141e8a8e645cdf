"""Routers. Their set-up is walked like any code, and each call on one is a registration."""

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.state import Mode, Registration, Walk
from checkyourself.dataflow.values import CALLABLE, UNKNOWN, Kind, Value, compound
from checkyourself.libraries import settings, wrappers
from checkyourself.libraries.call import Call, Meaning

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


def _maker(pattern: str, framework: str) -> Meaning:
    def make(call: Call) -> Value:
        kept = ((key, call.option(key)) for key in ("prefix", "url_prefix", "dependencies"))
        part = call.method.endswith(("Router", "Blueprint", "router"))
        options = tuple((key, value) for key, value in kept if value)
        return compound(
            Kind.ROUTER, framework, (), options, call.site._replace(name="part" if part else "app")
        )

    return pattern, make


def _resources(call: Call) -> Value | None:
    """The `Api` or `Namespace` of Flask-RESTful and its heirs. An API is the app that it is on."""
    if call.option("decorators"):  # They may guard every resource, and are not followed.
        return None
    if call.argument(0).kind is Kind.ROUTER:
        return call.argument(0)
    part, path = call.method == "Namespace", call.option("path") or call.argument(0)
    options = (("prefix", path),) if part and path.constant else ()
    site = call.site._replace(name="part" if part else "app")
    return compound(Kind.ROUTER, "Flask", (), options, site)


def register(
    walk: Walk, router: Value, verb: str, arguments: tuple[Value, ...], site: Site
) -> None:
    if walk.mode is Mode.SETUP:
        walk.registrations.append(Registration(router, verb, arguments, site, walk.proofs))


def member(router: Value, name: str) -> Value:
    if name in _DECORATORS:  # `@app.before_request`, with no call.
        return compound(Kind.ROUTE, name, (router,))
    if name == "debug":
        return settings.setting(name)
    return router if name in ("urls", "fetch") else Value(Kind.EXTERNAL, f"?{name}")


def method(call: Call) -> Value | None:
    router, name, arguments = call.receiver, call.name, call.arguments
    if router.kind is Kind.ROUTE:  # app.route("/x").get(...).post(...)
        register(call.walk, router.items[0], name, (*router.items[1:], *arguments), call.site)
        return router
    if name == "get" and len(arguments) == 1 and router.text == "Express":
        return Value(Kind.SETTING, "env") if call.argument(0).text == "env" else UNKNOWN
    python = call.site.path.endswith(".py")
    if python and name in _DECORATORS and call.argument(0).kind not in CALLABLE:
        return compound(Kind.ROUTE, name, (router, *arguments))
    if name == "route" and len(arguments) == 1 and call.argument(0).kind is Kind.TEXT:
        return compound(Kind.ROUTE, name, (router, *arguments))
    if name == "register" and router.text == "Fastify":
        return _plugin(call)
    if name == "basePath":
        return router._replace(fields=(("prefix", call.argument(0)),))
    if name in _DECORATORS or name in _MOUNTS:
        register(call.walk, router, name, arguments, call.site)
        return call.argument(0) if python else router
    return router if name in ("routes", "onError", "notFound") else None


def _plugin(call: Call) -> Value:
    """A Fastify plugin gets a router of its own, unless `fastify-plugin` lifts it out."""
    plugin = call.argument(0)
    if plugin.kind is Kind.WRAPPED:
        call.perhaps(plugin.items[0], call.receiver, call.argument(1))
    elif plugin.kind in (Kind.FUNCTION, Kind.MODULE):
        child = Value(Kind.ROUTER, "Fastify", ref=call.site._replace(name="part"))
        register(
            call.walk,
            call.receiver,
            "use",
            (call.option("prefix") or Value(Kind.TEXT), child),
            call.site,
        )
        call.perhaps(plugin, child, call.argument(1))
    elif "rate-limit" in plugin.text:
        register(call.walk, call.receiver, "use", (plugin,), call.site)
    return call.receiver


def decorate(walk: Walk, route: Value, arguments: tuple[Value, ...], site: Site) -> Value:
    """`@app.get("/x")`, which registers the function and gives it back."""
    router, *given = route.items
    register(walk, router, route.text, (*given, *arguments[:1]), site)
    return arguments[0] if arguments else UNKNOWN


def _serve(call: Call) -> Value | None:
    """A server that is one function."""
    handler = next((a for a in call.arguments if a.kind in CALLABLE), None) or call.option(
        "fetch", "handler"
    )
    if handler is None or handler.kind not in CALLABLE:
        return None
    register(call.walk, Value(Kind.ROUTER, "server", ref=call.site), "serve", (handler,), call.site)
    return UNKNOWN


def _cloud_function(call: Call) -> Value | None:
    last = call.arguments[-1] if call.arguments else UNKNOWN
    if (invoker := call.option("invoker")) and invoker.constant not in (None, "public"):
        return UNKNOWN  # Google turns everyone else away.
    return wrappers.wrap(call.name, last) if last.kind in (*CALLABLE, Kind.ROUTER) else None


MEANINGS: tuple[Meaning, ...] = (
    *(_maker(pattern, framework) for pattern, framework in _FRAMEWORKS.items()),
    (r"^flask_rest(?:ful|x|plus)\.(?:Api|Namespace)$", _resources),
    (r"^(?:Deno|Bun|std/http\S*|@std/http\S*|sift)\.serve$|^https?\.createServer$", _serve),
    (
        r"^django\.(?:conf\.)?urls\.(?:path|re_path|url|include)$|^fastapi\S*\.(?:Depends"
        r"|Security)$|^@sveltejs/kit/hooks\.sequence$|^astro:middleware\.sequence$",
        lambda call: compound(Kind.EXTERNAL, call.name, call.arguments, ref=call.site),
    ),
    (r"^firebase-functions.*\.on(?:Call|Request)$", _cloud_function),
)

"""Next.js middleware, which counts only for the routes that its matcher covers."""

from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNCONFIRMED, UNGUARDED
from checkyourself.dataflow.lattice import decided, either, implied
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    choices,
    items_of,
    object_of,
    primary,
    written,
)
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import UNKNOWN, External, List, Response, Value, Values, Wrapped
from checkyourself.frameworks.chain import Layer, request_to, unless_answered
from checkyourself.frameworks.exports import export_of, script_at, site_of, url_of
from checkyourself.libraries import routes, wrappers
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_PAGE = Regex(r"app/(.*?)(?:page|route)\.\w+$|pages/(.*)\.\w+$")
# Middleware that guards even these leaves no page for a stranger to post an action to.
_USUALLY_OPEN = ("/", "/login", "/signin", "/sign-in", "/auth/login", "/auth/signin", "/register")


class Middleware(NamedTuple):
    function: Value
    site: Site
    # None if it runs for every path.
    matcher: Values | None


@fact
def middleware_in(project: Project, root: str) -> Middleware | None:
    """The middleware beside the `app` or `pages` folder in `root`."""
    path = script_at(project, f"{root}middleware") or script_at(project, f"{root}proxy")
    if path is None:
        return None
    for name in ("middleware", "proxy", "default"):
        if function := export_of(project, path, name):
            config = export_of(project, path, "config") or UNKNOWN
            return Middleware(primary(function), site_of(project, path, name), _matcher(config))
    return None


def _matcher(config: Value) -> Values | None:
    matcher = config.field("matcher")
    if matcher is None:
        return None
    listed = matcher.items if isinstance(matcher, List) else (matcher,)
    return tuple(item.field("source") or item for item in listed)


def covers(middleware: Middleware, route: str) -> bool:
    """A pattern that is not understood is taken to match."""
    path = written(request_to(route).field("path"))
    patterns = middleware.matcher
    return patterns is None or any(
        routes.matches(pattern, path) is not False for pattern in patterns
    )


def layers(project: Project, root: str, route: str, method: str) -> tuple[tuple[Layer, ...], str]:
    """The layers before a route, and the reason if it misses a check that it would have had."""
    middleware = middleware_in(project, root)
    if middleware is None:
        return (), ""
    if covers(middleware, route):
        return (
            Layer(_run, middleware.function, middleware.site, (request_to(route, method),)),
        ), ""
    missed = guards_path(project, middleware, "/" + route.split("/")[1] + "/1")
    return (), f"The matcher in {middleware.site.path} leaves these routes out." if missed else ""


@fact
def guards_path(project: Project, middleware: Middleware, route: str) -> bool:
    interp = program_of(project).start(middleware.site.path, Mode.OPEN)
    _run(interp, Layer(_run, middleware.function, middleware.site, (request_to(route),)))
    return interp.guards.checked


def matches_nothing(project: Project, middleware: Middleware) -> bool:
    """Whether it holds a check, and its matcher leaves out every page and route there is."""
    root = middleware.site.path[: middleware.site.path.rfind("/") + 1]
    pages = (_PAGE.match(path, len(root)) for path in project.paths if path.startswith(root))
    served = [url_of(page[1] or page[2] or "") for page in pages if page]
    if not served or any(covers(middleware, route) for route in served):
        return False
    return any(guards_path(project, middleware, route) for route in ("/dashboard", *served[:20]))


def for_actions(project: Project, path: str) -> tuple[Layer, ...]:
    """An action is posted to a page that uses it, so guarded pages may or may not cover it."""
    for root in folders_above(path):
        if middleware := middleware_in(project, root) or middleware_in(project, f"{root}src/"):
            _, inside, rest = path.removeprefix(root).partition("app/")
            own = url_of(rest.rpartition("/")[0]) if inside else ""
            pages = (own, "/dashboard") if own.strip("/") in ("", "actions", "lib") else (own,)
            if all(_guards_page(project, middleware, page) for page in (*_USUALLY_OPEN, *pages)):
                request = request_to(pages[-1] or "/", "POST")
                return (Layer(_run, middleware.function, middleware.site, (request,)),)
            if any(page and _guards_page(project, middleware, page) for page in pages):
                return (Layer(_perhaps_covered, middleware.function, middleware.site),)
            break
    return ()


def _guards_page(project: Project, middleware: Middleware, page: str) -> bool:
    return covers(middleware, page or "/") and guards_path(project, middleware, page or "/")


def _perhaps_covered(interp: Interpreter, layer: Layer) -> None:
    interp.record(Action.GUARD, "middleware", layer.site)
    interp.enforce(UNCONFIRMED, layer.site)


def _run(interp: Interpreter, layer: Layer) -> None:
    function, request = layer.function, layer.arguments[0]
    name = function.name if isinstance(function, Wrapped | External) else ""
    options = Call(interp, name, arguments_of(function), layer.site)
    if name.endswith("clerkMiddleware"):
        layer = layer._replace(arguments=(External("@clerk.auth"), request))
    elif name.endswith("authMiddleware") and name.startswith("@clerk"):
        _clerk_defaults(interp, options, request)
    elif name.startswith("next-auth"):
        _next_auth(interp, options, layer)
    elif isinstance(function, External):
        wrappers.enter(interp, function, layer.site)
    if isinstance(function, Wrapped) and name.startswith(("next-auth", "@clerk")):
        function = function.function
    if not isinstance(function, External):
        unless_answered(interp, layer._replace(function=function))


def _clerk_defaults(interp: Interpreter, options: Call, request: Value) -> None:
    """Clerk's older middleware guards every route that it is not told to leave alone."""
    path = written(request.field("path"))
    given = filter(None, map(options.option, ("publicRoutes", "ignoredRoutes")))
    outcomes = [routes.matches(p, path) for value in given for p in items_of(value) or (value,)]
    if after := options.option("afterAuth"):
        auth = object_of((("isPublicRoute", decided(True in outcomes)),), (session(),))
        unless_answered(interp, Layer(unless_answered, after, options.site, (auth, request)))
    elif True not in outcomes:
        options.record(Action.GUARD, "authMiddleware")
        interp.enforce(UNCONFIRMED if None in outcomes else SIGNED_IN, options.site)


def _next_auth(interp: Interpreter, options: Call, layer: Layer) -> None:
    """Version 4 guards by default. Version 5 does only through its `authorized` callback."""
    authorized = (options.option("callbacks") or UNKNOWN).field("authorized")
    options.record(Action.GUARD, "middleware")
    if authorized:
        user, request = session(), layer.arguments[0]
        fields = ("auth", user), ("token", user), ("req", request), ("request", request)
        given = object_of(fields)
        _if_authorized(interp, layer._replace(function=authorized, arguments=(given,)))
    elif "/middleware" in options.name:
        interp.enforce(SIGNED_IN, layer.site)


def _if_authorized(interp: Interpreter, layer: Layer) -> None:
    """The callback may also answer with a redirect, which lets nobody on."""
    value = interp.call(layer.function, layer.arguments, layer.site)
    verdicts = either(choice for choice in choices(value) if not isinstance(choice, Response))
    interp.enforce(implied(verdicts, True) or UNGUARDED, layer.site)

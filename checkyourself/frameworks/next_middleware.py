"""Next.js middleware, which counts only for the routes that its matcher covers."""

from typing import NamedTuple

from checkyourself.dataflow.effects import Action, Refusal, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNCONFIRMED, UNGUARDED
from checkyourself.dataflow.lattice import decided, either, implied
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    choices,
    items_of,
    object_of,
    one_or_many,
    primary,
    written,
)
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import UNKNOWN, External, Response, Value, Values, Wrapped
from checkyourself.frameworks.chain import Layer, request_to, unless_answered
from checkyourself.frameworks.exports import export_of, script_at, site_of, span_of, url_of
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
    # Stands for the `config` export, and has its site.
    config: External


@fact
def middleware_in(project: Project, root: str) -> Middleware | None:
    """The middleware beside the `app` or `pages` folder in `root`."""
    path = script_at(project, f"{root}middleware") or script_at(project, f"{root}proxy")
    if path is None:
        return None
    for name in ("middleware", "proxy", "default"):
        if function := export_of(project, path, name):
            config = export_of(project, path, "config") or UNKNOWN
            place = called("config", (), span_of(project, path, "config"))
            return Middleware(
                primary(function), site_of(project, path, name), _matcher(config), place
            )
    return None


def _matcher(config: Value) -> Values | None:
    matcher = config.field("matcher")
    return None if matcher is None else one_or_many(matcher)


def covers(middleware: Middleware, route: str) -> bool | None:
    """None if a pattern is not understood."""
    if middleware.matcher is None:
        return True
    path = written(request_to(route).field("path"))
    outcomes = {_matches(item, path) for item in middleware.matcher}
    return True if True in outcomes else None if None in outcomes else False


def _matches(item: Value, path: str) -> bool | None:
    """The caller chooses their headers, cookies and query, and so can fail a condition on them."""
    conditions = [one for key in ("has", "missing") for one in items_of(item.field(key))]
    if any(written(one.field("type")) != "host" for one in conditions):
        return False
    found = routes.matches(item.field("source") or item, path)
    return None if found and conditions else found


def layers(project: Project, root: str, route: str, method: str) -> tuple[tuple[Layer, ...], str]:
    """The layers before a route, and the reason if it misses a check that it would have had."""
    middleware = middleware_in(project, root)
    if middleware is None:
        stray = middleware_in(project, root.removesuffix("src/")) if root.endswith("src/") else None
        if stray and guards_path(project, stray, route):
            return (), f"Next.js ignores {stray.site.path}, since it is not in {root}."
        return (), ""
    if (covered := covers(middleware, route)) is not False:
        request = request_to(route, method)
        return (
            Layer(
                _run,
                middleware.function,
                middleware.site,
                (request, middleware.config),
                bool(covered),
            ),
        ), ""
    if not guards_path(project, middleware, "/" + route.split("/")[1] + "/1"):
        return (), ""
    if any(item.field("missing") or item.field("has") for item in middleware.matcher or ()):
        return (
            (),
            f"A caller can skip {middleware.site.path}, by the headers that its matcher names.",
        )
    return (), f"The matcher in {middleware.site.path} leaves these routes out."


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
    if not served or any(_may_run(middleware, route) for route in served):
        return False
    return any(guards_path(project, middleware, route) for route in ("/dashboard", *served[:20]))


def _may_run(middleware: Middleware, route: str) -> bool:
    sources = middleware.matcher and tuple(one.field("source") or one for one in middleware.matcher)
    return covers(middleware._replace(matcher=sources), route) is not False


def for_actions(project: Project, path: str) -> tuple[Layer, ...]:
    """An action is posted to a page that uses it, so guarded pages may or may not cover it."""
    for root in folders_above(path):
        if middleware := _serving(project, root):
            _, inside, rest = path.removeprefix(root).partition("app/")
            own = url_of(rest.rpartition("/")[0]) if inside else ""
            pages = (own, "/dashboard") if own.strip("/") in ("", "actions", "lib") else (own,)
            if all(_guards_page(project, middleware, page) for page in (*_USUALLY_OPEN, *pages)):
                request = request_to(pages[-1] or "/", "POST")
                is_certain = all(covers(middleware, page or "/") for page in pages)
                return (Layer(_run, middleware.function, middleware.site, (request,), is_certain),)
            if any(page and _guards_page(project, middleware, page) for page in pages):
                return (Layer(_perhaps_covered, middleware.function, middleware.site),)
            break
    return ()


def _serving(project: Project, root: str) -> Middleware | None:
    """Where the pages are in `src`, only the middleware there runs."""
    own = middleware_in(project, root)
    if own and not _has_pages(project, f"{root}src/"):
        return own
    return middleware_in(project, f"{root}src/")


@fact
def _has_pages(project: Project, root: str) -> bool:
    return any(_PAGE.match(path, len(root)) for path in project.paths if path.startswith(root))


def _guards_page(project: Project, middleware: Middleware, page: str) -> bool:
    return covers(middleware, page or "/") is not False and guards_path(
        project, middleware, page or "/"
    )


def _perhaps_covered(interp: Interpreter, layer: Layer) -> None:
    interp.record(Action.GUARD, "middleware", layer.site)
    interp.enforce(UNCONFIRMED, layer.site)


def _run(interp: Interpreter, layer: Layer) -> None:
    """The matcher is what attaches it to a route, so that enforces its guards too."""
    before, (request, *config) = interp.guards, layer.arguments
    _run_function(interp, layer._replace(arguments=(request,)))
    interp.alive = True
    for site in (one.site for one in config if isinstance(one, External) and one.site):
        if site.end > site.start:
            interp.record_enforcement(interp.guards.beyond(before), site, Refusal.DENIED)


def _run_function(interp: Interpreter, layer: Layer) -> None:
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
        # Around a function of the project's, version 5 heeds a response, and ignores `false`.
        is_heeded = "/middleware" in options.name or not isinstance(layer.function, Wrapped)
        run = _if_authorized if is_heeded else unless_answered
        run(interp, layer._replace(function=authorized, arguments=(given,)))
    elif "/middleware" in options.name:
        interp.enforce(SIGNED_IN, layer.site)


def _if_authorized(interp: Interpreter, layer: Layer) -> None:
    """The callback may also answer with a redirect, which lets nobody on."""
    value = interp.call(layer.function, layer.arguments, layer.site)
    verdicts = either(choice for choice in choices(value) if not isinstance(choice, Response))
    interp.enforce(implied(verdicts, True) or UNGUARDED, layer.site)

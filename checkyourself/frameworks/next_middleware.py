"""Next.js middleware, which counts only for the routes that its matcher covers."""

from typing import NamedTuple

from checkyourself.dataflow import calls, names
from checkyourself.dataflow.effects import PLAUSIBLE, SIGNED_IN, UNPROVEN, Act, Proof, Site
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    UNKNOWN,
    Kind,
    Value,
    choices,
    compound,
    either,
    primary,
    proven,
)
from checkyourself.frameworks.chain import Layer, request_to, unless_answered
from checkyourself.frameworks.exports import script_at, site_of, url_of
from checkyourself.libraries import routes, sessions, wrappers
from checkyourself.libraries.call import Call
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
    matcher: tuple[Value, ...] | None


@fact
def middleware_in(project: Project, root: str) -> Middleware | None:
    """The middleware beside the `app` or `pages` folder in `root`."""
    path = script_at(project, f"{root}middleware") or script_at(project, f"{root}proxy")
    if path is None:
        return None
    for name in ("middleware", "proxy", "default"):
        if function := names.export_of(project, path, name):
            config = names.export_of(project, path, "config") or UNKNOWN
            return Middleware(primary(function), site_of(project, path, name), _matcher(config))
    return None


def _matcher(config: Value) -> tuple[Value, ...] | None:
    matcher = config.field("matcher")
    if matcher is None:
        return None
    listed = matcher.items if matcher.kind is Kind.LIST else (matcher,)
    return tuple(item.field("source") or item for item in listed)


def covers(middleware: Middleware, route: str) -> bool:
    """A pattern that is not understood is taken to match."""
    path = (request_to(route).field("path") or UNKNOWN).text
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
    walk = Walk(project, middleware.site.path, Mode.OPEN)
    _run(walk, Layer(_run, middleware.function, middleware.site, (request_to(route),)))
    return Proof.CHECKED in walk.proofs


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


def _perhaps_covered(walk: Walk, layer: Layer) -> None:
    walk.record(Act.GUARD, "middleware", layer.site)
    walk.prove(PLAUSIBLE)


def _run(walk: Walk, layer: Layer) -> None:
    function, request = layer.function, layer.arguments[0]
    name = function.text if function.kind in (Kind.WRAPPED, Kind.EXTERNAL) else ""
    options = Call(
        walk,
        name,
        wrappers.options_of(function) if function.kind is Kind.WRAPPED else function.items,
        layer.site,
    )
    if name.endswith("clerkMiddleware"):
        layer = layer._replace(arguments=(Value(Kind.EXTERNAL, "@clerk.auth"), request))
    elif name.endswith("authMiddleware") and name.startswith("@clerk"):
        _clerk_defaults(walk, options, request)
    elif name.startswith("next-auth"):
        _next_auth(walk, options, layer)
    elif function.kind is Kind.EXTERNAL:
        wrappers.enter(walk, function, layer.site)
    if function.kind is not Kind.EXTERNAL:
        unless_answered(
            walk,
            layer._replace(
                function=function.items[0] if name.startswith(("next-auth", "@clerk")) else function
            ),
        )


def _clerk_defaults(walk: Walk, options: Call, request: Value) -> None:
    """Clerk's older middleware guards every route that it is not told to leave alone."""
    path = (request.field("path") or UNKNOWN).text
    given = filter(None, map(options.option, ("publicRoutes", "ignoredRoutes")))
    outcomes = [routes.matches(p, path) for value in given for p in value.items or (value,)]
    if after := options.option("afterAuth"):
        auth = compound(
            Kind.OBJECT,
            "",
            (sessions.session(),),
            (("isPublicRoute", Value(Kind.LITERAL, str(True in outcomes).lower())),),
        )
        unless_answered(walk, Layer(unless_answered, after, options.site, (auth, request)))
    elif True not in outcomes:
        options.record(Act.GUARD, "authMiddleware")
        walk.prove(PLAUSIBLE if None in outcomes else SIGNED_IN)


def _next_auth(walk: Walk, options: Call, layer: Layer) -> None:
    """Version 4 guards by default. Version 5 does only through its `authorized` callback."""
    authorized = (options.option("callbacks") or UNKNOWN).field("authorized")
    options.record(Act.GUARD, "middleware")
    if authorized:
        user, request = sessions.session(), layer.arguments[0]
        fields = ("auth", user), ("token", user), ("req", request), ("request", request)
        given = compound(Kind.OBJECT, "", (), fields)
        _if_authorized(walk, layer._replace(function=authorized, arguments=(given,)))
    elif "/middleware" in options.name:
        walk.prove(SIGNED_IN)


def _if_authorized(walk: Walk, layer: Layer) -> None:
    """The callback may also answer with a redirect, which lets nobody on."""
    value = calls.call(walk, layer.function, layer.arguments, layer.site)
    verdicts = either(choice for choice in choices(value) if choice.kind is not Kind.RESPONSE)
    walk.prove(proven(verdicts, True) or UNPROVEN)

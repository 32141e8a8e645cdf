"""Interprets the code that sets routers up, and collects what it registers.

Each module runs as it would load. A function that still holds a registration which nothing has
reached, such as an app's factory, is then tried on its own.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNCONFIRMED
from checkyourself.dataflow.shapes import primary, unresolved
from checkyourself.dataflow.state import Interpreter, Registration, Span
from checkyourself.dataflow.values import Class, Instance, Router, Value
from checkyourself.frameworks.routing import census
from checkyourself.frameworks.search import Found, find, root_of, scope_at, site_in
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import function_at, is_python, language_of, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.routers import routers_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies

_KEYWORDS = Keywords(
    *("express(", 'express")(', "express')(", "Router(", "Hono", "astify", "Koa(", "FastAPI("),
    *("Flask(", "Quart(", "Blueprint(", "serve(", "createServer("),
)
_MAKES = (
    rb"\b(express|(?:API|Default|Simple|http)?Router|(?:OpenAPI)?Hono|[fF]astify|Koa|FastAPI"
    rb"|Flask|Quart|Blueprint|serve|createServer)(?:<[^()\n]*>)?\("
)
_MAKES_ROUTER = Regex(_MAKES + rb"|require\(.(?:fastify|express).\)\(", linear=True)
_SERVES = Regex(rb"\b(serve|createServer)\(")


class Run(NamedTuple):
    """What one module, or one function that was tried, registers, in order."""

    path: str
    is_module: bool
    registrations: tuple[Registration, ...]


@fact
def setup_files(project: Project) -> tuple[str, ...]:
    makers = shipped(project, project.containing(_KEYWORDS, census.SUFFIXES))
    found = {path for path in makers if _makes_router(project, path)}
    return tuple(sorted(found.union(census.candidate_files(project))))


@fact
def _makes_router(project: Project, path: str) -> bool:
    return _MAKES_ROUTER.search(project.text(path)) is not None


@fact
def registrations(project: Project) -> tuple[Run, ...]:
    runs: list[Run] = []
    waiting = list(setup_files(project))
    seen = set(waiting)
    for path in waiting:  # A router from a factory is set up where the factory is called.
        try:
            runs.append(Run(path, True, registrations_in(project, path)))
        except RecursionError:  # That file is listed as skipped.
            continue
        homes = sorted({router.home for router in _routers(runs[-1].registrations)} - seen)
        seen.update(homes)
        waiting += homes
    for depth in (0, 1):
        runs += _trials(project, runs, depth)
    return tuple(run for run in runs if run.registrations)


def _routers(found: Iterable[Registration]) -> Iterator[Router]:
    for one in found:
        yield one.router
        yield from (router for argument in one.arguments for router in routers_in(argument))


@fact
def registrations_in(project: Project, path: str) -> tuple[Registration, ...]:
    """What a module registers as it loads."""
    interp = program_of(project).start(path)
    for statement in module_at(project, path).body:
        interp.alive = True
        interp.evaluate(statement)
    return tuple(interp.registrations)


def places_in(found: Iterable[Registration]) -> set[Span]:
    """The calls that made these registrations, and those that led to them."""
    return {site[:3] for one in found for site in (one.site, *one.trail)}


def is_reached(found: Found, places: set[Span]) -> bool:
    """It may also be handed to the call that registers, as in `@protected(router.get, "/x")`."""
    return any(
        (found.path, node.start, node.end) in places for node in (found.node, *found.above[-1:])
    )


def _trials(project: Project, runs: list[Run], depth: int) -> list[Run]:
    """The widest come first, since a function that they call needs no trial of its own."""
    places = places_in(one for run in runs for one in run.registrations)
    tried: dict[Site, Run] = {}
    for path in setup_files(project):
        for number, found in enumerate(_written(project, path)):
            around = _around(found)[depth:][-1:] if depth else _around(found)[:1]
            site = site_in(path, around[0]) if around else None
            if site and site not in tried and not is_reached(found, places):
                tried[site] = Run(path, False, _trial(project, path, number, depth))
    kept = []
    for run in sorted(
        tried.values(), key=lambda run: -len({one.site for one in run.registrations})
    ):
        own = {site[:3] for one in run.registrations for site in (one.site, *one.trail[1:])}
        if not own <= places:
            kept.append(run)
            places |= own
    return kept


@fact
def _written(project: Project, path: str) -> tuple[Found, ...]:
    return *census.registrations_written(project, path), *find(project, path, _SERVES)


def _around(found: Found) -> list[Node]:
    """The functions that hold it. In a class's own body, the member that does."""
    members = found.inside(Op.DECORATED) if found.inside(Op.CLASS) else []
    return found.inside(Op.FUNCTION) or members[-1:]


@fact
def _trial(project: Project, path: str, number: int, depth: int) -> tuple[Registration, ...]:
    """Calls the outermost function around a registration or, failing that, the innermost."""
    found = _written(project, path)[number]
    node = _around(found)[-depth]
    above = found.above[: found.above.index(node)]
    interp = scope_at(project, Found(path, node, above))
    interp.registrations.clear()
    try:
        if depth or node.op is Op.DECORATED:  # What stands before it is not known.
            interp.enforce(UNCONFIRMED if depth or _has_dependencies(interp) else None)
        function = _function(interp, node, above) if not depth else interp.evaluate(node)
        if node.op is Op.FUNCTION and not is_reached(found, places_in(interp.registrations)):
            interp.call(function, _arguments(project, found, node), site_in(path, node))
    except RecursionError:
        return ()
    return tuple(interp.registrations)


def _has_dependencies(interp: Interpreter) -> bool:
    """Whether a class of routes declares FastAPI dependencies for all of them."""
    kind = interp.variables.get("self")
    code = classes.definition(interp.program, kind.closure) if isinstance(kind, Instance) else None
    return code is not None and any(dotted(one) == "Depends" for one in code.members.values())


def _function(interp: Interpreter, node: Node, above: tuple[Node, ...]) -> Value:
    """A method is bound to an instance that its constructor has set up."""
    blank = interp.variables.get("this")
    if not isinstance(blank, Instance) or node.op is not Op.FUNCTION:
        return interp.evaluate(node)
    name = next((n.parts[0].text for n in reversed(above) if n.op is Op.DECLARE), node.text)
    site, constructor = interp.site(node), language_of(interp.frame.path).constructor
    unknown = tuple(map(unresolved, ("options",) * 8))
    made = primary(interp.call(Class(blank.name, blank.closure), unknown, site))
    interp.alive = True
    instance = made if isinstance(made, Instance) and name != constructor else blank
    if name == constructor:
        interp.registrations.clear()
    return classes.member(interp, instance, name)


def _arguments(project: Project, found: Found, node: Node) -> tuple[Value, ...]:
    """A parameter on which the function registers is given a router."""
    parameters = function_at(project, found.path, node.start, node.end).parameters
    holder, site = root_of(found.node).text, site_in(found.path, node, "parameter")
    given: list[Value] = []
    for pattern, default, *_ in (p for p in parameters if p.pattern.text != "self"):
        if pattern.text == holder or pattern.text in ("app", "router", "fastify"):
            framework = _framework(project, found, pattern.text)
            given.append(Router(framework, site._replace(end=pattern.end)))
        elif default is None:
            given.append(unresolved(pattern.text))
        else:
            break
    return tuple(given)


def _framework(project: Project, found: Found, name: str) -> str:
    """Of a router that is only known as a parameter."""
    verb, used = found.node.text, technologies(project, "server")
    if verb in ("on", "event"):
        return "Socket.IO"
    if name == "fastify" or verb == "addHook":
        return "Fastify"
    if not is_python(found.path):
        return next(
            (one for one in ("Express", "Hono", "Fastify", "Koa") if one in used), "Express"
        )
    is_flask = verb in ("route", "register_blueprint", "add_url_rule") or "FastAPI" not in used
    return "Flask" if is_flask and verb != "include_router" else "FastAPI"

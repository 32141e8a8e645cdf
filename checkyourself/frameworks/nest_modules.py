"""What NestJS modules put before controllers: middleware, and guards for the whole app."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.expressions import evaluate_all
from checkyourself.dataflow.shapes import instance_of, name_of, primary, unresolved, wrap
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import NEXT, REPLY, Class, External, Object, Text, Value, Values
from checkyourself.frameworks import express
from checkyourself.frameworks.chain import Layer, request_to, until_next
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.search import Found, scope_at, search, site_in
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op, dotted
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_SUFFIXES = (".ts",)
_FOR_ROUTES, _FOR_ROUTES_CALL = Keywords(".forRoutes("), Regex(rb"\.(forRoutes)\(")
_GLOBAL = Keywords("APP_GUARD", "useGlobalGuards(", "nestjs-better-auth")
_GLOBAL_GUARD = Regex(rb"\b(APP_GUARD|useGlobalGuards)\b|AuthModule\.(forRoot(?:Async)?)\b")
_STARTS = Keywords("NestFactory.create")


class _Applied(NamedTuple):
    """`consumer.apply(function).exclude(...excluded).forRoutes(...targets)`."""

    function: Value
    excluded: Values
    targets: Values
    site: Site


def middleware(project: Project, controller: Class, route: str, method: str) -> Iterator[Layer]:
    for function, excluded, targets, site in _applied(project) if route else ():
        covered = {_names(one, controller, route, method, is_prefix=True) for one in targets}
        spared = {_names(one, controller, route, method, is_prefix=False) for one in excluded}
        if covered - {False} and True not in spared and _is_one_app(project, site, controller):
            is_certain = True in covered and None not in spared
            yield Layer(_use, function, site, (request_to(route, method), REPLY, NEXT), is_certain)


def _names(
    target: Value, controller: Class, route: str, method: str, is_prefix: bool
) -> bool | None:
    """Whether a controller, a path, or a path with a method, takes in a route."""
    if isinstance(target, Class):
        return target.closure == controller.closure
    if not isinstance(target, Object | Text):
        return None
    verb = name_of(target.field("method")).rpartition(".")[2] or "ALL"
    if verb not in ("ALL", method):
        return False if verb.isupper() else None
    path = paths.joined("", paths.path_of(target.field("path") or target, controller.closure.site))
    is_whole = isinstance(target, Object) or not is_prefix
    covers = paths.covers(express.dialect, paths.Scope("", path or "/" * is_whole, is_whole), route)
    if covers is False and is_prefix and is_whole and verb == "ALL":  # Its versions differ here.
        return None if paths.covers(express.dialect, paths.Scope("", path), route) else False
    return covers


def _use(interp: Interpreter, layer: Layer) -> None:
    function = layer.function
    if isinstance(function, Class):
        function = classes.member(interp, instance_of(function), "use")
    if isinstance(function, External):
        interp.models.enter(interp, wrap(function.name, NEXT, function.arguments), True, layer.site)
    else:
        until_next(interp, layer._replace(function=function))


@fact
def _applied(project: Project) -> tuple[_Applied, ...]:
    applied = []
    for found in search(project, _FOR_ROUTES, _SUFFIXES, _FOR_ROUTES_CALL):
        interp, link = scope_at(project, found), found.call
        given: dict[str, Values] = {"apply": (), "exclude": (), "forRoutes": ()}
        while link and link.op is Op.CALL and (name := link.parts[0].text) in given:
            given[name] += tuple(map(primary, evaluate_all(interp, link.parts[1:])))
            link = link.parts[0].parts[0] if name != "apply" and link.parts[0].parts else None
        rest = given["exclude"], given["forRoutes"], found.site._replace(name="")
        applied += [_Applied(function, *rest) for function in given["apply"]]
    return tuple(applied)


def global_guards(project: Project, controller: Class) -> list[tuple[Value, Site]]:
    return [one for one in _global_guards(project) if _is_one_app(project, one[1], controller)]


@fact
def _global_guards(project: Project) -> tuple[tuple[Value, Site], ...]:
    found = search(project, _GLOBAL, _SUFFIXES, _GLOBAL_GUARD)
    return tuple(guard for one in found for guard in _guards_at(project, one))


def _guards_at(project: Project, found: Found) -> Iterator[tuple[Value, Site]]:
    call, providers = found.call, found.inside(Op.OBJECT)
    interp = scope_at(project, found)
    if call and found.node.text == "useGlobalGuards":
        yield from ((primary(interp.evaluate(n)), site_in(found.path, n)) for n in call.parts[1:])
    elif call:
        options = {field.text for part in call.parts[1:] for field in part.parts}
        is_library = "nestjs-better-auth" in name_of(interp.evaluate(found.node))
        if is_library and "disableGlobalAuthGuard" not in options:
            yield External("nestjs-better-auth.AuthGuard"), found.site
    elif providers and found.above[-1].text == "provide":
        for field in providers[-1].parts:
            if field.text.startswith("use"):
                guard = primary(interp.evaluate(field.parts[0]))
                if field.text == "useFactory":
                    guard = primary(interp.call(guard, (), found.site))
                known = guard if name_of(guard) else unresolved(dotted(field.parts[0]) or "Guard")
                yield known, site_in(found.path, providers[-1])


def _is_one_app(project: Project, site: Site, controller: Class) -> bool:
    """In a repository of several apps, code outside all their folders may serve any."""
    folders = _app_folders(project)
    homes = [
        next((folder for folder in folders if path.startswith(folder)), None)
        for path in (site.path, controller.closure.site.path)
    ]
    return None in homes or homes[0] == homes[1]


@fact
def _app_folders(project: Project) -> tuple[str, ...]:
    starts = shipped(project, project.containing(_STARTS, _SUFFIXES))
    folders = {path[: path.rfind("/") + 1] for path in starts if path.endswith("/src/main.ts")}
    return tuple(sorted(folders, reverse=True))

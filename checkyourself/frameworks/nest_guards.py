"""What runs before a NestJS handler: its module's middleware, then its guards."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow import authorisation, classes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import GuardKind, guard
from checkyourself.dataflow.shapes import arguments_of, called, instance_of, name_of, primary
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.values import (
    NEXT,
    REPLY,
    REQUEST,
    Class,
    Either,
    External,
    Instance,
    Value,
    Values,
)
from checkyourself.frameworks.chain import Layer, if_permitted, request_to, until_next
from checkyourself.frameworks.exports import value_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, dotted
from checkyourself.libraries import routes, wrappers
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import is_guard_name, is_limiter_name
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.words import Words

_GLOBAL = Keywords("APP_GUARD", "useGlobalGuards(", "AuthModule.forRoot")
_PROVIDED = Regex(r"APP_GUARD,\s*use(?:Class|Existing):\s*(\w+)|useGlobalGuards\(([^;]{1,400})")
_CLASS_NAME = Regex(r"\b[A-Z]\w*Guard\b|(?<=new )\w+|^\w+$")
_FOR_ROUTES = Keywords(".forRoutes(")
_APPLIED = Regex(
    r"\.apply\(([^;]{1,200}?)\)\s*(?:\.exclude\(([^;]{0,2000}?)\)\s*)?\.forRoutes\(([^;]{0,2000})"
)
_TARGET = Regex(r"""['"`]/?([^'"`]*)['"`](?:,\s*method:\s*RequestMethod\.(\w+))?""")
_NAME = Regex(r"\w+")
_is_public = Words("public skip anonymous unprotected no_auth")


class _Applied(NamedTuple):
    """`consumer.apply(function).exclude(excluded).forRoutes(targets)`, the last two as written."""

    function: Value
    excluded: str
    targets: str


def middleware(
    project: Project, controller: Class, route: str, method: str, site: Site
) -> Iterator[Layer]:
    for function, excluded, targets in _applied(project):
        named = controller.name in _NAME.findall(targets)
        if (named or _lists(targets, route, method, "*")) and not _lists(excluded, route, method):
            yield Layer(_use, function, site, (request_to(route, method), REPLY, NEXT))


def _lists(written: str, route: str, method: str, rest: str = "") -> bool:
    return any(
        verb in ("", "ALL", method) and routes.covers(f"/{path}{rest}", route) is not False
        for path, verb in _TARGET.findall(Regex(r"\{?\*\w+\}?").sub("*", written))
    )


def _use(interp: Interpreter, layer: Layer) -> None:
    function = layer.function
    if isinstance(function, Class):
        function = classes.member(interp, instance_of(function), "use")
    until_next(interp, layer._replace(function=function))


@fact
def _applied(project: Project) -> tuple[_Applied, ...]:
    return tuple(
        _Applied(primary(value_of(project, path, name)), excluded, targets)
        for path, source in _sources(project, _FOR_ROUTES)
        for listed, excluded, targets in _APPLIED.findall(source)
        for name in _NAME.findall(listed)
    )


def _sources(project: Project, keywords: Keywords) -> Iterator[tuple[str, str]]:
    for path in shipped(project, project.containing(keywords, (".ts",))):
        yield path, project.text(path).decode(errors="replace")


def guards(
    project: Project, controller: Class, decorators: tuple[Node, ...], site: Site
) -> Iterator[Layer]:
    if any(_is_public(n) and not is_limiter_name(n) for n in map(dotted, decorators)):
        return
    yield from (Layer(_activate, guard, site) for guard in _global_guards(project))
    for node in decorators:
        name = dotted(node)
        if name == "UseGuards":
            used = [
                classes.in_scope_of(program_of(project), controller.closure, part)
                for part in node.parts[1:]
            ]
        else:
            used = _composed(classes.in_scope_of(program_of(project), controller.closure, node))
        yield from (Layer(_activate, guard, site) for guard in used)
        if (
            is_role_name(name)
            or is_limiter_name(name)
            or (is_guard_name(name) and not name.startswith("Api"))
        ):
            given = (
                classes.in_scope_of(program_of(project), controller.closure, p)
                for p in node.parts[1:]
            )
            yield Layer(_marked, called(name, tuple(given)), site)


def _composed(decorator: Value) -> list[Value]:
    """The guards in a decorator that the project builds with `applyDecorators`."""
    if name_of(decorator).endswith(".UseGuards"):
        return list(arguments_of(decorator))
    parts = arguments_of(decorator) if name_of(decorator).endswith(".applyDecorators") else ()
    parts = decorator.choices if isinstance(decorator, Either) else parts
    return [guard for part in parts for guard in _composed(part)]


def _marked(interp: Interpreter, layer: Layer) -> None:
    """A decorator of the project's own, such as `@Roles("admin")` or `@Auth()`."""
    name = name_of(layer.function)
    if is_role_name(name):
        labels = authorisation.labels_in(arguments_of(layer.function))
        interp.enforce(guard(GuardKind.PERMISSION, *(labels or [name])), layer.site)
    wrappers.note_name(interp, name, layer.site)
    if is_guard_name(name):
        wrappers.enter(interp, layer.function, layer.site)


def _activate(interp: Interpreter, layer: Layer) -> None:
    guard = layer.function
    if not isinstance(guard, Class | Instance):
        wrappers.enter(interp, guard, layer.site)
        return
    for base in classes.library_bases(interp.program, guard):
        wrappers.enter(interp, External(base), layer.site)
    if classes.declared(interp.program, guard, "canActivate"):
        instance = instance_of(guard)
        method = classes.member(interp, instance, "canActivate")
        if_permitted(interp, Layer(if_permitted, method, layer.site, (REQUEST,)))


@fact
def _global_guards(project: Project) -> Values:
    found = []
    for path, source in _sources(project, _GLOBAL):
        for provided, given in _PROVIDED.findall(source):
            listed = _CLASS_NAME.findall(provided or given)
            found += [primary(value_of(project, path, name)) for name in listed]
        if "nestjs-better-auth" in source and "disableGlobalAuthGuard" not in source:
            found.append(External("nestjs-better-auth.AuthGuard"))
    return tuple(found)

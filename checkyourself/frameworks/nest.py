"""NestJS controllers, resolvers and gateways, and TypeGraphQL's resolvers, which look the same."""

from collections.abc import Iterable, Iterator

from checkyourself.dataflow import classes
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.shapes import instance_of, object_of, one_or_many, primary, text
from checkyourself.dataflow.sources import input_member, request_value, session
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    NONE,
    REPLY,
    REQUEST,
    UNKNOWN,
    Class,
    Closure,
    Function,
    Object,
    Value,
    Wrapped,
)
from checkyourself.frameworks import nest_guards, nest_modules, sockets
from checkyourself.frameworks.chain import Entry, Layer
from checkyourself.frameworks.exports import export_of, value_of
from checkyourself.frameworks.nest_guards import Mark
from checkyourself.frameworks.routing import paths
from checkyourself.frameworks.search import find
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import ANYTHING, Node, Op, Parameter, dotted
from checkyourself.languages.lowered import function_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import holds_value

_KEYWORDS = Keywords(
    *("@Controller(", "@Resolver(", "@WebSocketGateway("),
    *("@Get(", "@Post(", "@Put(", "@Patch(", "@Delete("),
)
_METHODS = ("Get", "Post", "Put", "Patch", "Delete", "All", "Sse")
_OPERATIONS = {"Query": "GET", "Mutation": "POST", "Subscription": "GET"}
_VERB = Regex(rb"@(Get|Post|Put|Patch|Delete|All|Mutation|SubscribeMessage)\(")
_PARTS = {
    "Body": "body",
    "Args": "body",
    "Arg": "body",
    "MessageBody": "body",
    "Query": "query",
    "Param": "params",
    "Headers": "headers",
    "UploadedFile": "file",
    "UploadedFiles": "file",
}
_WHOLE = {
    **dict.fromkeys(("Req", "Request", "Context", "Ctx"), REQUEST),
    **dict.fromkeys(("Res", "Response"), REPLY),
    "ConnectedSocket": sockets.SOCKET,
    "Session": session("session"),
}


def files(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_KEYWORDS, (".ts",)))


def entries(project: Project, path: str) -> Iterator[Entry]:
    for kind in _classes(project, path):
        yield from _of_class(program_of(project).start(path), kind)


def unreached(project: Project) -> Iterator[Site]:
    """Decorated methods of classes that are not followed, such as those that a function makes."""
    found = [entry for path in files(project) for entry in entries(project, path)]
    handlers = (entry.layers[-1].function for entry in found)
    followed = {one.owner.site[:2] for one in handlers if isinstance(one, Function) and one.owner}
    for path in files(project):
        for verb in find(project, path, _VERB):
            owners = verb.inside(Op.CLASS)
            if owners and (path, owners[-1].start) not in followed:
                yield verb.site


def _classes(project: Project, path: str) -> list[Class]:
    names = [name for name, node in module_at(project, path).names.items() if node.op is Op.CLASS]
    values = (
        *(value_of(project, path, name) for name in names),
        export_of(project, path, "default"),
    )
    return list(dict.fromkeys(value for value in values if isinstance(value, Class)))


def _of_class(interp: Interpreter, kind: Class) -> Iterator[Entry]:
    program, owners = interp.program, classes.own_lineage(interp.program, kind)
    codes = [(owner.closure, classes.definition(program, owner.closure)) for owner in owners]
    marks = [nest_guards.mark(program, scope, n) for scope, code in codes for n in code.decorators]
    own = marks[: len(codes[0][1].decorators)]
    role = next((m for m in own if m.name in ("Controller", "Resolver", "WebSocketGateway")), None)
    members = {k: (scope, n) for scope, code in reversed(codes) for k, n in code.members.items()}
    for name, (scope, node) in members.items() if role else ():
        function = (
            classes.member(interp, instance_of(kind), name) if node.op is Op.DECORATED else None
        )
        if role is None or not isinstance(function, Function):
            continue
        on_method = [nest_guards.mark(program, scope, part) for part in node.parts[1:]]
        site = function.closure.site if scope == kind.closure else kind.closure.site
        site = site._replace(end=site.start)
        for framework, method, route, whole in _served(role, on_method, name):
            layers = (
                *nest_modules.middleware(interp.project, kind, whole, method),
                *nest_guards.layers(interp, kind, marks, on_method, framework),
                Layer(_handle, function, site),
            )
            yield Entry(framework, method, route, site, layers)


def _served(role: Mark, marks: list[Mark], name: str) -> Iterator[tuple[str, str, str, str]]:
    """The framework, the method and the route of a class's method, and its whole path."""
    for mark in marks:
        if role.name == "Controller" and mark.name in _METHODS:
            route = "/" + "/".join(filter(None, (_literal(role.node), _literal(mark.node))))
            method = mark.name.upper().replace("ALL", "").replace("SSE", "GET")
            yield "NestJS", method, route, paths.joined(paths.joined("", _path(role)), _path(mark))
        elif role.name == "Resolver" and mark.name in _OPERATIONS:
            yield "GraphQL", _OPERATIONS[mark.name], f"{mark.name}.{name}", "/graphql"
        elif mark.name == "SubscribeMessage":
            yield "Socket.IO", "", _path(mark) or name, ""
        else:
            continue
        return


def _path(mark: Mark) -> str:
    given = mark.arguments[0] if mark.arguments else text("")
    given = given.field("path") or text("") if isinstance(given, Object) else given
    return paths.path_of(next(iter(one_or_many(given)), None), mark.site)


def _literal(decorator: Node) -> str:
    given = decorator.parts[1:2]
    if given and given[0].op is Op.OBJECT:
        given = tuple(part.parts[0] for part in given[0].parts if part.text == "path")
    return given[0].text.strip("/") if given and given[0].op is Op.TEXT else ""


def _handle(interp: Interpreter, layer: Layer) -> Value:
    assert isinstance(layer.function, Function)
    scope = layer.function.closure
    parameters = function_at(interp.project, *scope.site[:3]).parameters
    given = tuple(_argument(interp, scope, parameter) for parameter in parameters)
    return interp.call(layer.function, given, layer.site)


def _argument(interp: Interpreter, scope: Closure, parameter: Parameter) -> Value:
    node = parameter.decorators[0] if parameter.decorators else ANYTHING
    kind, key = dotted(node), _literal(node)
    if kind in _WHOLE:
        return interp.member(REQUEST, key) if key else _WHOLE[kind]
    if kind not in _PARTS:
        return _custom(interp, scope, node)
    part = request_value(_PARTS[kind], Source.TYPED if len(node.parts) > 2 else Source.INPUT)
    shape = primary(classes.in_scope_of(interp.program, scope, parameter.annotation or ANYTHING))
    if not isinstance(shape, Class) or (key and kind not in ("Args", "Arg")):
        return input_member(part, key) if key else part
    code, held = (
        classes.definition(interp.program, shape.closure),
        request_value(part.path, Source.TYPED),
    )
    fields = tuple(
        (name, input_member(held if _holds(code.marks.get(name, ())) else part, name))
        for name in code.types
    )
    return object_of(fields) if fields else request_value(_PARTS[kind], Source.TYPED)


def _holds(validators: Iterable[Node]) -> bool:
    """Whether a field's decorators keep it to a type, a list, a pattern or a test of its own."""
    return any(holds_value(dotted(validator)) for validator in validators)


def _custom(interp: Interpreter, scope: Closure, node: Node) -> Value:
    """A decorator from `createParamDecorator` gives whatever its function does."""
    made = classes.in_scope_of(interp.program, scope, node.parts[0]) if node.parts else UNKNOWN
    if not isinstance(made, Wrapped) or not made.name.endswith("createParamDecorator"):
        return session("user") if "User" in dotted(node) else UNKNOWN
    data = classes.in_scope_of(interp.program, scope, node.parts[1]) if node.parts[1:] else NONE
    site = Site(scope.site.path, node.start, node.end, dotted(node))
    value = interp.call(made.function, (data, nest_guards.CONTEXT), site)
    interp.alive = True
    return value

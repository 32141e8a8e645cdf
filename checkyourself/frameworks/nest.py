"""NestJS controllers."""

from collections.abc import Iterator

from checkyourself.dataflow import classes
from checkyourself.dataflow.shapes import instance_of, object_of, primary
from checkyourself.dataflow.sources import input_member, request_value, session
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import REPLY, REQUEST, UNKNOWN, Class, Function, Value
from checkyourself.frameworks import nest_guards
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.exports import value_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, Parameter, dotted
from checkyourself.languages.lowered import function_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords

_CONTROLLER = Keywords("@Controller(")
_METHODS = ("Get", "Post", "Put", "Patch", "Delete", "All")
_PARTS = {
    "Body": "body",
    "Query": "query",
    "Param": "params",
    "Headers": "headers",
    "UploadedFile": "file",
}


def files(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_CONTROLLER, (".ts",)))


def entries(project: Project, path: str) -> Iterator[Entry]:
    for name, node in module_at(project, path).names.items():
        if node.op is Op.CLASS and isinstance(found := value_of(project, path, name), Class):
            yield from _routes(project, found)


def _routes(project: Project, controller: Class) -> Iterator[Entry]:
    code = classes.definition(program_of(project), controller.closure)
    marks = {dotted(node): node for node in code.decorators}
    instance = instance_of(controller)
    for name, node in code.members.items() if "Controller" in marks else ():
        verb = next((part for part in node.parts[1:] if dotted(part) in _METHODS), None)
        if node.op is not Op.DECORATED or verb is None:
            continue
        function = classes.member(
            program_of(project).start(controller.closure.site.path), instance, name
        )
        if not isinstance(function, Function):
            continue
        site = function.closure.site._replace(end=function.closure.site.start)
        given = tuple(
            _argument(project, function, p)
            for p in function_at(project, *function.closure.site[:3]).parameters
        )
        route = "/" + "/".join(filter(None, (_path(marks["Controller"]), _path(verb))))
        method = dotted(verb).upper().replace("ALL", "")
        layers = (
            *nest_guards.middleware(project, controller, route, method, site),
            *nest_guards.guards(project, controller, (*code.decorators, *node.parts[1:]), site),
            Layer(handle, function, site, given),
        )
        yield Entry("NestJS", method, route, site, layers)


def _path(decorator: Node) -> str:
    given = decorator.parts[1:2]
    if given and given[0].op is Op.OBJECT:
        given = tuple(part.parts[0] for part in given[0].parts if part.text == "path")
    return given[0].text.strip("/") if given and given[0].op is Op.TEXT else ""


def _argument(project: Project, function: Function, parameter: Parameter) -> Value:
    mark = parameter.decorators[0] if parameter.decorators else Node(Op.OTHER)
    kind, key = dotted(mark), _path(mark)
    if kind in ("Req", "Request", "Res", "Response"):
        return REQUEST if kind.startswith("Req") else REPLY
    if kind not in _PARTS:
        return session("user") if "User" in kind else UNKNOWN
    part = request_value(_PARTS[kind], Source.TYPED if len(mark.parts) > 2 else Source.INPUT)
    shape = primary(
        classes.in_scope_of(
            program_of(project), function.closure, parameter.annotation or Node(Op.OTHER)
        )
    )
    if key or not isinstance(shape, Class):
        return input_member(part, key) if key else part
    fields = tuple(
        (k, input_member(part, k))
        for k in classes.definition(program_of(project), shape.closure).types
    )
    return object_of(fields) if fields else request_value(_PARTS[kind], Source.TYPED)

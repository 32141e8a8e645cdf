"""NestJS controllers."""

from collections.abc import Iterator

from checkyourself.dataflow import classes, names
from checkyourself.dataflow.effects import Source
from checkyourself.dataflow.state import Mode, Walk
from checkyourself.dataflow.values import (
    REPLY,
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    compound,
    primary,
    request_value,
)
from checkyourself.frameworks import nest_guards
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, Parameter, dotted
from checkyourself.languages.lowered import function_at, module_at
from checkyourself.libraries import requests, sessions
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
        if node.op is Op.CLASS:
            yield from _routes(project, names.module_name(project, path, name))


def _routes(project: Project, controller: Value) -> Iterator[Entry]:
    code = classes.definition(project, controller.ref)
    marks = {dotted(node): node for node in code.decorators}
    instance = Value(Kind.INSTANCE, controller.text, ref=controller.ref)
    for name, node in code.members.items() if "Controller" in marks else ():
        verb = next((part for part in node.parts[1:] if dotted(part) in _METHODS), None)
        if node.op is not Op.DECORATED or verb is None:
            continue
        function = classes.member(
            Walk(project, controller.ref.site.path, Mode.SETUP), instance, name
        )
        site = function.ref.site._replace(end=function.ref.site.start)
        given = tuple(
            _argument(project, function, p)
            for p in function_at(project, *function.ref.site[:3]).parameters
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


def _argument(project: Project, function: Value, parameter: Parameter) -> Value:
    mark = parameter.decorators[0] if parameter.decorators else Node(Op.OTHER)
    kind, key = dotted(mark), _path(mark)
    if kind in ("Req", "Request", "Res", "Response"):
        return REQUEST if kind.startswith("Req") else REPLY
    if kind not in _PARTS:
        return sessions.session("user") if "User" in kind else UNKNOWN
    part = request_value(_PARTS[kind], Source.TYPED if len(mark.parts) > 2 else Source.INPUT)
    shape = primary(
        classes.in_scope_of(project, function.ref, parameter.annotation or Node(Op.OTHER))
    )
    if key or shape.kind is not Kind.CLASS:
        return requests.input_member(part, key) if key else part
    fields = tuple(
        (k, requests.input_member(part, k)) for k in classes.definition(project, shape.ref).types
    )
    return (
        compound(Kind.OBJECT, "", (), fields)
        if fields
        else request_value(_PARTS[kind], Source.TYPED)
    )

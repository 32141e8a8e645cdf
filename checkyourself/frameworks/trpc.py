"""Procedures of tRPC and oRPC routers, and TanStack's server functions."""

from collections.abc import Iterator

from checkyourself.dataflow import names
from checkyourself.dataflow.values import Kind, Value
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT

_PROCEDURES = Keywords("Procedure.", "Procedure\n", ".procedure", "createServerFn(")


def files(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_PROCEDURES, SCRIPT))


def entries(project: Project, path: str) -> Iterator[Entry]:
    found: dict[Value, str] = {}
    for name, node in module_at(project, path).names.items():
        if node.op in (Op.LATER, Op.CALL, Op.OBJECT):
            prefix = name.removesuffix("Router").removesuffix("Routes")
            found |= _procedures(names.module_name(project, path, name), prefix, path)
    for procedure, route in found.items():
        site = procedure.ref._replace(end=procedure.ref.start)
        method = "GET" if site.name == "query" else "POST"
        framework = "tRPC" if procedure.text == "tRPC" else "server function"
        yield Entry(framework, method, route, site, (Layer(handle, procedure, site),))


def _procedures(value: Value, route: str, path: str) -> dict[Value, str]:
    if value.kind is Kind.PROCEDURE and value.ref and value.ref.path == path:
        return {value: route}
    fields = value.fields if value.kind is Kind.OBJECT else ()
    return {
        p: r for key, part in fields for p, r in _procedures(part, f"{route}.{key}", path).items()
    }

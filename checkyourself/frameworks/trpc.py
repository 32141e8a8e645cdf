"""Procedures of tRPC and oRPC routers, and TanStack's server functions."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.values import Object, Procedure, Value
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.exports import value_of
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
    found: dict[Procedure, tuple[str, Site]] = {}
    for name, node in module_at(project, path).names.items():
        if node.op in (Op.LATER, Op.CALL, Op.OBJECT):
            prefix = name.removesuffix("Router").removesuffix("Routes")
            found |= _procedures(value_of(project, path, name), prefix, path)
    for procedure, (route, site) in found.items():
        method = "GET" if site.name == "query" else "POST"
        framework = "tRPC" if procedure.framework == "tRPC" else "server function"
        yield Entry(framework, method, route, site, (Layer(handle, procedure, site),))


def _procedures(value: Value, route: str, path: str) -> dict[Procedure, tuple[str, Site]]:
    if isinstance(value, Procedure) and value.site and value.site.path == path:
        return {value: (route, value.site._replace(end=value.site.start))}
    fields = value.fields if isinstance(value, Object) else ()
    return {
        p: r for key, part in fields for p, r in _procedures(part, f"{route}.{key}", path).items()
    }

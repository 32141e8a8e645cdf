"""Procedures of tRPC and oRPC routers, and TanStack's server functions."""

from collections.abc import Iterator

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.guards import UNGUARDED
from checkyourself.dataflow.shapes import is_unresolved, name_of
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import Function, Object, Procedure, Value
from checkyourself.frameworks import contexts, routers, tanstack
from checkyourself.frameworks.chain import Entry, Layer, handle
from checkyourself.frameworks.contexts import Context
from checkyourself.frameworks.exports import value_of
from checkyourself.frameworks.search import Found, find, root_of, scope_at, search
from checkyourself.languages import ir
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

_LIBRARIES = Keywords("@trpc/server", "@orpc/server", "createServerFn")
_FINISHERS = Keywords(".query(", ".mutation(", ".subscription(", ".handler(")
_FINISHER = Regex(
    rb"\.(query|mutation|subscription|handler)\(\s*(?:[(/]|async\b|function\b|[\w.]+\s*(?:[()]|=>|,\s*\)))",
    linear=True,
)
_ADAPTERS = Keywords("@trpc/server/adapters", "@hono/trpc-server")
_CREATE_CONTEXT = Regex(rb"\b(createContext)\b")
_ORPC = Keywords("RPCHandler", "OpenAPIHandler")
_CONTEXT = Regex(rb"\b(context)\b")
_ROUTER = Regex(rb"\.(router)\(")
_INITIALISES, _ORPC_ROUTERS = Keywords("initTRPC"), Keywords(".router(")


def files(project: Project) -> Iterator[str]:
    if project.containing(_LIBRARIES, SCRIPT):
        candidates = project.containing(_FINISHERS, SCRIPT)
        yield from shipped(project, (path for path in candidates if _may_finish(project, path)))


@fact
def _may_finish(project: Project, path: str) -> bool:
    return _FINISHER.search(project.text(path)) is not None


def entries(project: Project, path: str) -> Iterator[Entry]:
    for written, route in _procedures(project, path).items():
        assert written.site
        procedure = _as_routed(project, written.site) or written
        site, library = written.site._replace(end=written.site.start), written.framework
        if library == "server action":
            before = tanstack.app_wide(project, path, True)
        else:
            near = (*procedure.sites, site)[0].path
            before = routers.before_gateway(project, library.lower())
            before += _context_layers(project, library, near)
        framework = "server function" if library == "server action" else "tRPC"
        method = "GET" if site.name == "query" else "POST"
        yield Entry(framework, method, route, site, (*before, Layer(handle, procedure, site)))


def unreached(project: Project) -> Iterator[Site]:
    """Chains that are built as procedures are, on a builder that could not be followed."""
    for path in files(project):
        for found in _finishers(project, path):
            links = dotted(found.node).split(".")
            if {"input", "use"}.intersection(links) or links[0].lower().endswith("procedure"):
                root = _root(project, found)
                if not _is_builder(root) and (is_unresolved(root) or "rpc" in name_of(root)):
                    yield found.site


def _finishers(project: Project, path: str) -> Iterator[Found]:
    return (found for found in find(project, path, _FINISHER) if found.call and found.node.parts)


def _root(project: Project, found: Found) -> Value:
    """What a chain starts from. A name that the module lacks is some function's own variable."""
    root, module = root_of(found.node), module_at(project, found.path)
    is_local = root.text not in module.names and root.text not in module.imports
    interp = scope_at(project, found) if is_local else program_of(project).start(found.path)
    return interp.evaluate(root)


def _is_builder(value: Value) -> bool:
    held = (part for _, part in value.fields) if isinstance(value, Object) else (value,)
    return any(
        isinstance(one, Procedure)
        or name_of(one).startswith(("@trpc/server", "@orpc/server", "@tanstack/"))
        for one in held
    )


@fact
def _procedures(project: Project, path: str) -> dict[Procedure, str]:
    """Each goes by its place in a top-level router, or else by the names around it."""
    written = [one for one in _finishers(project, path) if _is_builder(_root(project, one))]
    tops = {one.above[0].parts[0].text for one in written if one.above[0].op is Op.DECLARE}
    found: dict[Procedure, str] = {}
    for name, node in module_at(project, path).names.items() if written else ():
        if node.op in (Op.LATER, Op.CALL, Op.OBJECT) and (name in tops or "outer" in name):
            found |= _within(value_of(project, path, name), _prefix(name), path)
    known = {procedure.site[:3] for procedure in found if procedure.site}
    for one in written:
        if one.call and one.site[:3] not in known:
            names = (_label(node) for node in one.inside(Op.DECLARE, Op.FIELD))
            route = ".".join(filter(None, names)) or "default"
            found |= _within(scope_at(project, one).evaluate(one.call), route, path)
    return found


def _prefix(name: str) -> str:
    return name.removesuffix("Router").removesuffix("Routes")


def _label(node: Node) -> str:
    return node.text if node.op is Op.FIELD else _prefix(node.parts[0].text)


def _within(value: Value, route: str, path: str | None) -> dict[Procedure, str]:
    if isinstance(value, Procedure) and value.site and path in (None, value.site.path):
        return {} if value.site.name in ("server", "define") else {value: route}
    fields = value.fields if isinstance(value, Object) else ()
    return {p: r for key, part in fields for p, r in _within(part, f"{route}.{key}", path).items()}


@fact
def _as_routed(project: Project, site: Site) -> Procedure | None:
    return _routed(project).get(site)


@fact
def _routed(project: Project) -> dict[Site, Procedure]:
    """The oRPC procedures that a router has put more middleware before."""
    routed: dict[Site, Procedure] = {}
    is_used = bool(project.containing(_ORPC, SCRIPT))
    for found in search(project, _ORPC_ROUTERS, SCRIPT, _ROUTER) if is_used else ():
        for one in _within(scope_at(project, found).evaluate(found.call or found.node), "", None):
            if one.site and len(one.layers) >= len(routed.get(one.site, one).layers):
                routed[one.site] = one
    return routed


@fact
def _context_layers(project: Project, library: str, near: str) -> tuple[Layer, ...]:
    return contexts.layers(project, _contexts(project, library), near)


@fact
def _contexts(project: Project, library: str) -> tuple[Context, ...]:
    keywords, pattern = (_ORPC, _CONTEXT) if library == "oRPC" else (_ADAPTERS, _CREATE_CONTEXT)
    options = (one for one in search(project, keywords, SCRIPT, pattern) if _is_option(one))
    found = [c for one in options for c in contexts.context_of(project, one, one.node.parts[0])]
    return tuple(found or (_beside_builder(project) if library == "tRPC" else ()))


def _is_option(found: Found) -> bool:
    calls = found.inside(Op.CALL)
    return found.node.op is Op.FIELD and not (calls and dotted(calls[-1]).endswith("next"))


def _beside_builder(project: Project) -> Iterator[Context]:
    """With no adapter in sight, it is the function beside `initTRPC` that packs up the caller."""
    for path in shipped(project, project.containing(_INITIALISES, SCRIPT)):
        for name, node in module_at(project, path).names.items():
            place = Found(path, node, ())
            is_function = isinstance(value_of(project, path, name), Function)
            for context in (
                contexts.context_of(project, place, ir.name(name)) if is_function else ()
            ):
                if any(value.comes_from(Source.SESSION) for _, value in context.fields):
                    yield context._replace(guards=UNGUARDED)

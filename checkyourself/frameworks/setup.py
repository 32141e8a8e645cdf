"""Walks the code that sets routers up, and collects what it registers."""

from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.state import Interpreter, Registration
from checkyourself.dataflow.values import Router
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import expression_at, function_at, module_at
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".py")
_KEYWORDS = Keywords(
    *(
        "express(",
        'express")(',
        "express')(",
        "Router(",
        "Hono",
        "astify",
        "Koa(",
        "FastAPI(",
        "Flask(",
        "Quart(",
        "Blueprint(",
    ),
    *("serve(", "createServer(", "app.", "outer.", ".route(", "register_blueprint("),
    *(".add_resource(", ".add_namespace("),
)
_MAKES = (
    rb"\b(?:express|(?:API|Default|Simple)?Router|(?:OpenAPI)?Hono|[fF]astify|Koa|FastAPI"
    rb"|Flask|Quart|Blueprint|serve|createServer)(?:<[^()\n]*>)?\(|require\(.(?:fastify"
    rb"|express).\)\("
)
_MAKES_ROUTER = Regex(_MAKES, linear=True)
_USES_ROUTER = Regex(
    _MAKES + rb"|\b(?:app|\w*[rR]outer|fastify)\.(?:get|post|put|patch|delete|all|use|route)[(<]"
    rb"|(?:app|[rR]outer)\.param\(|@\w+\.route\("
    rb"|\.(?:include_router|register_blueprint|add_resource|add_namespace)\(",
    linear=True,
)
_ROUTER_PARAMETERS = {"app": "Express", "router": "Express", "fastify": "Fastify"}


@fact
def setup_files(project: Project) -> tuple[str, ...]:
    candidates = shipped(project, project.containing(_KEYWORDS, _SUFFIXES))
    return tuple(path for path in candidates if _uses_router(project, path))


@fact
def _uses_router(project: Project, path: str) -> bool:
    return _USES_ROUTER.search(project.text(path)) is not None


@fact
def registrations_in(project: Project, path: str) -> tuple[Registration, ...]:
    """What the module registers as it loads, and then what its functions would if called."""
    module, interp = module_at(project, path), program_of(project).start(path)
    for statement in module.body:
        interp.alive = True
        interp.evaluate(statement)
    for node in dict.fromkeys((*module.names.values(), *module.exports.values())):
        if node.op is Op.LATER:
            node = expression_at(project, path, node.start, node.end)
        node = node.parts[0] if node.op is Op.DECORATED else node
        done = any(
            r.site.path == path and node.start <= r.site.start < node.end
            for r in interp.registrations
        )
        if node.op is Op.FUNCTION and not done:
            _try_function(interp, node)
    return tuple(interp.registrations)


_DECLARES_ROUTE = Regex(
    rb"(?m)^\s*(?:@\w+|\w*[rR]outer)\.(?:get|post|put|patch|delete|route|openapi)\(", linear=True
)


@fact
def has_unfollowed_routes(project: Project, path: str) -> bool:
    """Whether it adds routes to something that is not known as a router."""
    return _DECLARES_ROUTE.search(project.text(path)) is not None and not registrations_in(
        project, path
    )


def _try_function(interp: Interpreter, node: Node) -> None:
    """Calls an app factory, or a function that adds routes to whatever router it is given."""
    path = interp.frame.path
    source = interp.project.text(path)[node.start : node.end]
    if not _USES_ROUTER.search(source):
        return
    site = Site(path, node.start, node.end, "part")
    parameters = function_at(interp.project, path, node.start, node.end).parameters
    framework = _ROUTER_PARAMETERS.get(parameters[0].pattern.text) if parameters else None
    interp.alive = True
    if framework and (not path.endswith(".py") or b"Blueprint(" in source):
        given = Router(
            "Flask" if path.endswith(".py") else framework,
            site._replace(name="parameter"),
        )
        interp.call(interp.evaluate(node), (given,), site)
    elif _MAKES_ROUTER.search(source):
        interp.call(interp.evaluate(node), (), site)

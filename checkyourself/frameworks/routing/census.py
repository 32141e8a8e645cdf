"""The calls that look like the registration of a route, whatever the interpreter makes of them."""

from collections.abc import Iterator

from checkyourself.dataflow.shapes import is_unresolved, name_of, primary
from checkyourself.dataflow.values import CALLABLE, Function, Instance, Value
from checkyourself.frameworks.search import Found, find, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.languages.lowered import is_python
from checkyourself.libraries.catalogue import program_of
from checkyourself.libraries.routers import routers_in
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx", ".jsx", ".py")
_METHODS = ("get", "post", "put", "patch", "delete", "all", "ws", "route", "use")
_OPENINGS = ('"/', "'/", "`/", "\n", '"")', '"",')
_KEYWORDS = Keywords(
    *(f".{verb}({opening}" for verb in _METHODS for opening in _OPENINGS),
    *("app.", "App.", "outer.", "fastify.", "server.route(", ".openapi(", "route(", "websocket("),
    *(".add_url_rule(", ".add_resource(", ".add_namespace(", ".register_blueprint("),
    *(".include_router(", "socket", "Socket"),
)
_NAMED = rb"\b(?:\w*[aA]pp|\w*[rR]outer|fastify)\s*\.\s*"
_SCRIPT = Regex(
    _NAMED + rb"(get|post|put|patch|delete|all|use|route|ws|addHook|register|param|openapi)\s*[(<]"
    rb"|\.(get|post|put|patch|delete|all|ws|route|use)\s*(?:<[^()]{0,400}>)?\(\s*[\"'`][/*]"
    rb"|\.(route|openapi)\(\s*(?:\{|createRoute)|\.(on)\(\s*[\"']connection[\"']",
    linear=True,
)
_PYTHON = Regex(
    rb"@[\w.]+\.(get|post|put|patch|delete|route|api_route|websocket|on|event|before_request"
    rb"|before_app_request)\b|[rR]outer\.(get|post|put|patch|delete|register)\b"
    rb"|\.(include_router|register_blueprint|add_url_rule|add_api_route|add_resource"
    rb"|add_namespace)\(",
    linear=True,
)
_NAMES_ROUTER = Regex(r"(?:[aA]pp|[rR]outer|fastify)$")
# These take a path and a callback, and serve nothing.
_NO_SERVER = Regex(r"^(?:\$|jQuery|msw|miragejs|superagent|supertest|request|page|cy|https?)\b")
ADDS_ROUTE = frozenset(
    "get post put patch delete all ws route api_route websocket openapi on event add_url_rule "
    "add_api_route add_resource".split()
)


@fact
def candidate_files(project: Project) -> tuple[str, ...]:
    return tuple(
        path
        for path in project.containing(_KEYWORDS, SUFFIXES)
        if _may_register(project, path) and any(shipped(project, (path,)))
        if registrations_written(project, path)
    )


@fact
def _may_register(project: Project, path: str) -> bool:
    return (_PYTHON if is_python(path) else _SCRIPT).search(project.text(path)) is not None


@fact
def registrations_written(project: Project, path: str) -> tuple[Found, ...]:
    return tuple(_in_python(project, path) if is_python(path) else _in_script(project, path))


def _in_python(project: Project, path: str) -> Iterator[Found]:
    is_for_sockets = b"socket" in project.text(path).lower()
    for found in find(project, path, _PYTHON):
        verb, is_decorator = found.node.text, _is_decorator(found)
        if verb in ("on", "event"):
            is_one = is_for_sockets and "io" in _receiver(project, found).lower()
        elif verb in ("get", "post", "put", "patch", "delete"):
            is_one = is_decorator and not _receiver(project, found).startswith(("mock", "unittest"))
            is_one = is_one and (_has_path(found.call) or _is_router(project, found))
        else:
            is_one = True
        if is_one and found.node.op is Op.MEMBER:
            yield found


def _is_decorator(found: Found) -> bool:
    """Whether it is a decorator, or is given to one, as in `@protected(router.get, "/x")`."""
    return any(node.op is Op.DECORATED for node in found.above[-2:])


def _has_path(call: Node | None) -> bool:
    first = call.parts[1] if call and call.parts[1:] else None
    first = first.parts[0] if first and first.op is Op.TEMPLATE and first.parts else first
    return first is not None and first.op is Op.TEXT and first.text[:1] in "/*"


def _in_script(project: Project, path: str) -> Iterator[Found]:
    for found in find(project, path, _SCRIPT):
        call, verb = found.call, found.node.text
        if call is None or len(call.parts) < 2 or found.node.op is Op.NAME:
            continue
        last, takes_one = call.parts[-1], verb in ("use", "register")
        takes_one |= verb == "route" and last.op is Op.OBJECT
        if verb == "on":
            text = project.text(path)
            is_one = b"ocket" in text and last.op is not Op.TEXT
        elif len(call.parts) < 3 and not takes_one:
            is_one = dotted(found.node.parts[0]).endswith(".route")
        elif _NO_SERVER.search(_receiver(project, found)):
            is_one = False
        else:
            is_one = _is_function(project, path, last) and (_has_path(call) or _is_named(found))
            is_one = is_one or _is_router(project, found)
            if not is_one and _is_named(found) and verb != "register":
                is_one = _has_path(call) and last.op not in (Op.OBJECT, Op.TEXT)
            if not is_one and verb in ("route", "openapi") and last.op is Op.OBJECT:
                is_one = any(field.text == "handler" for field in last.parts)
        if is_one:
            yield found


def _is_named(found: Found) -> bool:
    return _NAMES_ROUTER.search(dotted(found.node.parts[0])) is not None


def _is_function(project: Project, path: str, node: Node) -> bool:
    if node.op in (Op.NAME, Op.MEMBER) and root_of(node).op is Op.NAME:
        return isinstance(primary(program_of(project).start(path).evaluate(node)), CALLABLE)
    return node.op is Op.FUNCTION or (
        node.op is Op.CALL
        and (dotted(node).endswith(".bind") or any(p.op is Op.FUNCTION for p in node.parts[1:]))
        and not dotted(node).endswith((".map", ".filter"))
    )


def _receiver(project: Project, found: Found) -> str:
    """The library's path or the framework that a call is made on, or else the name as written."""
    written = dotted(found.node.parts[0]) if found.node.parts else ""
    holder = _holder(project, found)
    if routers := routers_in(holder):
        return routers[0].framework
    is_own = is_unresolved(holder) or isinstance(holder, Function | Instance)
    return written if is_own else name_of(holder) or written


def _is_router(project: Project, found: Found) -> bool:
    return bool(routers_in(_holder(project, found)))


def _holder(project: Project, found: Found) -> Value:
    """What the call is made on, as far as the file's top level tells."""
    node = found.node.parts[0] if found.node.parts else found.node
    while node.op is Op.CALL and node.parts[0].op is Op.MEMBER and node.parts[0].text in _METHODS:
        node = node.parts[0].parts[0]
    return program_of(project).start(found.path).evaluate(node)

"""Express 4 and 5: middleware in order and by prefix, `param` callbacks and error handlers."""

from collections.abc import Iterator

from checkyourself.dataflow import wrapping
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import unresolved
from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import (
    NEXT,
    REPLY,
    REQUEST,
    External,
    Function,
    Next,
    Pattern,
    Router,
    Text,
)
from checkyourself.frameworks import sockets
from checkyourself.frameworks.chain import Layer, doubt_guards, handle, request_to, until_next
from checkyourself.frameworks.routing import middleware, paths
from checkyourself.frameworks.routing.parts import Hook, Part, Route, Style, arguments_of_call
from checkyourself.frameworks.routing.paths import Piece
from checkyourself.languages import ir
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import function_at
from checkyourself.libraries.routers import METHODS
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_TOKEN = Regex(r"(/?):\w+(\([^()]*\))?([?*+]?)|\*(\w*)|\(\.\*\)|\{([^{}]*)\}|\\?(.)")
_NEXT_OR_ERROR = Next("the next function, or an error handler")
# These answer for themselves. Most libraries' guards pass an error on.
_ANSWERS = Regex(r"^passport|^express-basic-auth|ensureLoggedIn|^@clerk/express")


def dialect(pattern: str) -> list[Piece] | None:
    """Both versions' syntax, which never gives one pattern two meanings that are in use."""
    pieces = []
    for token in _TOKEN.finditer(pattern):
        slash, shape, count, wildcard, optional, plain = token.groups()
        if optional is not None:
            if (inner := dialect(optional)) is None:
                return None
            regex, sample = ("".join(p.regex for p in inner), "".join(p.samples[-1] for p in inner))
            pieces.append(Piece(f"(?:{regex})?", ("", sample)))
        elif plain is not None:
            if token[0] in "?+()[]{}|":
                return None
            pieces.append(Piece(f"(?i:{paths.literal(plain).regex})", (plain,)))
        elif slash is None:
            pieces.append(Piece(".+", ("1", "1/1")) if wildcard else Piece(".*", ("", "1", "1/1")))
        else:
            one = f"{slash}1"
            samples = {"": (one,), "?": ("", one), "+": (one, one * 2), "*": ("", one, one * 2)}
            pieces.append(Piece(f"(?:{slash}{shape or '[^/]+'}){count}", samples[count]))
    return pieces


def parts(call: Call, router: Router) -> Iterator[Part]:
    places, given = middleware.split(call, arguments_of_call(call))
    verb = "delete" if call.name == "del" else call.name
    if verb == "param":
        for name in filter(None, (place.constant for place in places)):
            yield from (one.as_hook(until_next)._replace(parameter=name) for one in given)
    elif verb == "use":
        for place in places or [Text()]:
            for part in middleware.used(call, place, given):
                yield from _unless_for_errors(call, part) if isinstance(part, Hook) else (part,)
    elif verb in (*METHODS, "ws"):
        methods = () if verb == "all" else (verb.upper(),)
        given = [one for one in given if not _error_handler(call.interp.project, one.value)]
        yield from middleware.routed(call, places, methods, given)


def _error_handler(project: Project, function: object) -> ir.Function | None:
    """Express tells one by its four parameters."""
    if not isinstance(function, Function):
        return None
    code = function_at(project, *function.closure.site[:3])
    return code if len(code.parameters) == 4 else None


def _unless_for_errors(call: Call, hook: Hook) -> Iterator[Hook]:
    """An error handler matters only if it calls `next()`, which resumes the chain."""
    code = _error_handler(call.interp.project, hook.function)
    if code is None:
        yield hook
        return
    interp = call.interp.program.start(hook.site.path, Mode.OPEN)
    interp.call(hook.function, (unresolved("error"), REQUEST, REPLY, NEXT), hook.site)
    if any(effect.action is Action.NEXT for effect in interp.effects):
        always = not any(node.op in (Op.RETURN, Op.THROW, Op.IF) for node in _until_next(code))
        yield hook._replace(run=_resume, is_certain=hook.is_certain and always)


def _until_next(code: ir.Function) -> Iterator[Node]:
    """The ways out before a plain `next()`. It ends in the test around that call, if any."""
    name = code.parameters[-1].pattern.text
    for statement in code.body.parts if code.body.op is Op.BLOCK else (code.body,):
        last = statement.parts[0] if statement.op is Op.RETURN else statement
        if last.op is Op.CALL and len(last.parts) == 1 and ir.dotted(last) == name:
            return
        yield from (node for node in _within(statement) if node.op is not Op.IF)
    yield Node(Op.IF)


def _within(node: Node) -> Iterator[Node]:
    yield node
    for part in node.parts:
        yield from _within(part)


def _resume(interp: Interpreter, layer: Layer) -> None:
    """Marks an error handler that lets a refused request on. It does nothing for the others."""


def _despite_errors(interp: Interpreter, layer: Layer) -> None:
    """Middleware whose errors turn nobody away. Only an answer of its own still does."""
    first, before, function = len(interp.effects), interp.guards, layer.function
    if not isinstance(function, Function):
        return
    interp.throws = False
    given = (*layer.arguments[:2], _NEXT_OR_ERROR)
    wrapping.pass_through(interp, function, given, layer.site, _NEXT_OR_ERROR)
    checks = [e for e in interp.effects[first:] if e.action is Action.ENFORCE]
    code = function_at(interp.project, *function.closure.site[:3])
    nodes = list(_within(code.body))
    may_throw = interp.throws or any(check.site.name for check in checks)
    if not may_throw or any(node.op is Op.TRY for node in nodes):
        return
    reply = "".join(parameter.pattern.text for parameter in code.parameters[1:2])
    if any(node.op is Op.NAME and node.text == reply for node in nodes):
        doubt_guards(interp, layer, first, before)
    else:
        interp.guards = before
        del interp.effects[first:]


def layers(hooks: list[Hook], route: Route, path: str, router: Router) -> Iterator[Layer]:
    """Middleware that serves many routes is told this one's path, since it may decide by it."""
    for position, hook in enumerate(hooks):
        if hook.run is _resume:
            continue
        base = hook.scope.base.rstrip("/")
        if not hook.scope.is_whole and not isinstance(hook.scope.path, Pattern):
            base += hook.scope.path.rstrip("/")
        inside = "/" + "/".join(path.split("/")[base.count("/") + 1 :])
        request = request_to(path, route.method, path=inside, url=inside)
        value = (request_value(f"params.{hook.parameter}"),) if hook.parameter else ()
        layer = hook.as_layer(request, REPLY, NEXT, *value)
        resumes = [later.is_certain for later in hooks[position:] if later.run is _resume]
        if resumes and not (isinstance(hook.function, External) and _answers(hook.function)):
            yield layer._replace(run=_despite_errors)
            if not any(resumes) or not isinstance(hook.function, Function | External):
                yield layer._replace(is_certain=False)
        else:
            yield layer
    yield from (hook.as_layer(REQUEST, REPLY, NEXT) for hook in route.hooks)
    if route.method == "WS":
        yield Layer(handle, route.handler, route.site, (sockets.SOCKET, REQUEST))
    else:
        yield Layer(handle, route.handler, route.site, (REQUEST, REPLY, NEXT))


def _answers(guard: External) -> bool:
    fails = any(option.field("failWithError") for option in guard.arguments)
    return not fails and _ANSWERS.search(guard.name) is not None


STYLE = Style(parts, layers, dialect, is_ordered=True, leaks=True)

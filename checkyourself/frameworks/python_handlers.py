"""How Python's frameworks call a handler: FastAPI's dependencies, path arguments and middleware."""

from checkyourself.dataflow import classes, wrapping
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED_IN, UNCONFIRMED
from checkyourself.dataflow.shapes import (
    arguments_of,
    fields_in,
    instance_of,
    items_of,
    name_of,
    object_of,
    primary,
    unresolved,
)
from checkyourself.dataflow.sources import request_value, session
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    NEXT,
    REPLY,
    REQUEST,
    UNKNOWN,
    Class,
    Closure,
    Data,
    Function,
    Instance,
    Value,
    Wrapped,
)
from checkyourself.frameworks.chain import Layer, unless_answered, until_next
from checkyourself.languages.ir import Parameter
from checkyourself.languages.lowered import function_at
from checkyourself.libraries import forms, wrappers
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import is_guard_name

_PATH_PARAMETER = Regex(r"<(?:(\w+):)?(\w+)>")
_SCHEMES = Regex(r"OAuth2|HTTPBearer|HTTPBasic|APIKey")
_SIGN_IN_LIBRARY = Regex(r"^\w*(?:auth|clerk|keycloak|cognito|login|oidc|jwt|supertokens)")
_MAX_NESTED_DEPENDENCIES = 8


def path_arguments(route: str) -> Value:
    """Only the `path` converter lets a value hold a slash, but any text may hold a quote."""
    fields = tuple(
        (
            name,
            request_value(
                f"params.{name}",
                Source.INPUT if kind in ("", "path", "str", "string") else Source.TYPED,
            ),
        )
        for kind, name in _PATH_PARAMETER.findall(route)
    )
    return object_of(role="keywords", fields=fields)


def methods_of(interp: Interpreter, view: Value) -> list[tuple[str, Value]]:
    """The handlers of a class-based view, each inside the decorators that the class lists."""
    view = view.function if isinstance(view, Wrapped) and view.name == "django.as_view" else view
    if not isinstance(view, Class):
        return []
    program, found = interp.program, []
    listed = (classes.declared(program, view, name) for name in ("decorators", "method_decorators"))
    decorators = [item for value in listed for item in items_of(value)]
    for name in ("get", "post", "put", "patch", "delete"):
        if classes.declared(program, view, name):
            original = handler = classes.member(interp, instance_of(view), name)
            for decorator in decorators:
                handler = wrapping.decorate(interp, decorator, handler, original, view.closure.site)
            found.append((name.upper(), handler))
    return found


def flask_hook(interp: Interpreter, layer: Layer) -> None:
    """`before_request` reads the path from Flask's global request."""
    attached, route = interp.attached, fields_in(layer.arguments[0])
    interp.attached += route
    unless_answered(interp, layer._replace(arguments=()))
    interp.attached = tuple(p for p in interp.attached if p in attached or p not in route)


def middleware(interp: Interpreter, layer: Layer) -> None:
    """A Starlette or Django middleware: a function, or a class with one of the usual methods."""
    function, request = layer.function, layer.arguments[0]
    if isinstance(function, Function):
        until_next(interp, layer)
    elif isinstance(function, Class):
        instance = instance_of(function, (("get_response", NEXT), ("app", NEXT)))
        for name in ("process_request", "dispatch", "__call__", "process_view"):
            if classes.declared(interp.program, function, name):
                run = unless_answered if name.startswith("process") else until_next
                given = request, UNKNOWN if name == "process_view" else NEXT
                run(interp, Layer(run, classes.member(interp, instance, name), layer.site, given))
                interp.alive = True
    elif name_of(function).endswith("LoginRequiredMiddleware"):
        interp.record(Action.GUARD, "LoginRequiredMiddleware", layer.site, privileged=False)
        interp.enforce(SIGNED_IN, layer.site)
    else:
        wrappers.enter(interp, function, layer.site)


def inject(interp: Interpreter, layer: Layer, depth: int = 0) -> Value:
    """Calls a FastAPI handler or dependency with what its signature asks for."""
    function = layer.function
    signature = wrapping.signature_of(function)
    if not isinstance(signature, Function):
        return interp.call(function, (), layer.site)
    parameters = function_at(interp.project, *signature.closure.site[:3]).parameters
    is_bound = isinstance(function, Function) and function.receiver is not None
    given = tuple(
        (parameter.pattern.text, _argument(interp, signature.closure, parameter, layer.site, depth))
        for parameter in parameters[is_bound:]
        if not parameter.rest
    )
    return interp.call(function, (object_of(given, role="keywords"),), layer.site)


def _argument(
    interp: Interpreter, scope: Closure, parameter: Parameter, site: Site, depth: int
) -> Value:
    name = parameter.pattern.text
    default, annotation = (
        primary(classes.in_scope_of(interp.program, scope, node)) if node else UNKNOWN
        for node in (parameter.default, parameter.annotation)
    )
    marks = [default]
    if name_of(annotation).endswith("Annotated") and (given := arguments_of(annotation)):
        annotation, marks = given[0], [default, *given[1:]]
    while name_of(annotation).startswith(("typing", "list")) and arguments_of(annotation):
        annotation = arguments_of(annotation)[0]
    for mark in marks:
        if name_of(mark).endswith(("Depends", "Security")):
            return _resolve(interp, mark, annotation, name, site, depth)
        if name_of(mark).endswith(("Header", "Cookie")):
            return request_value(f"{name_of(mark).rpartition('.')[2].lower()}s.{name}")
    kind = name_of(annotation).rpartition(".")[2]
    if isinstance(annotation, Class) and any(
        "Model" in base for base in classes.library_bases(interp.program, annotation)
    ):
        return forms.model_body(interp.program, annotation)
    if kind in ("Request", "WebSocket", "Response", "BackgroundTasks"):
        return {"Response": REPLY, "BackgroundTasks": annotation}.get(kind, REQUEST)
    if kind in ("UploadFile", "dict", "Dict"):
        return request_value("file" if kind == "UploadFile" else "body")
    source = forms.source_of(parameter.annotation) if kind != "str" else Source.INPUT
    return request_value(f"query.{name}", source)


def _resolve(
    interp: Interpreter, mark: Value, annotation: Value, name: str, site: Site, depth: int
) -> Value:
    program, nests = interp.program, depth < _MAX_NESTED_DEPENDENCIES
    first = next(map(primary, arguments_of(mark)), annotation)
    provider = first.field("dependency") or first
    if isinstance(provider, Instance) and classes.declared(program, provider, "__call__"):
        provider = classes.member(interp, provider, "__call__")
    if isinstance(provider, Function | Wrapped) and nests:
        value = inject(
            interp, Layer(inject, provider, site._replace(name=provider.name)), depth + 1
        )
        interp.alive = True
        return value if value.taints or not isinstance(value, Data) else unresolved(name)
    if isinstance(provider, Class):
        instance = instance_of(provider)
        if classes.declared(program, provider, "__init__") and nests:
            constructor = classes.member(interp, instance, "__init__")
            inject(interp, Layer(inject, constructor, site), depth + 1)
            interp.alive = True
        return instance
    path = name_of(provider)
    if path.endswith("RequestForm"):
        return request_value("body")
    if _SCHEMES.search(path):
        return request_value("headers.authorization")
    last = path.rpartition(".")[2]
    wrappers.note_name(interp, path, site)
    declared = last.lstrip("?") in interp.project.config.guards
    named = is_guard_name(last) or "user" in last.lower() or _SIGN_IN_LIBRARY.search(path)
    if declared or named or name_of(mark).endswith("Security"):
        interp.record(Action.GUARD, last, site)
        interp.enforce(
            SIGNED_IN if declared or path.startswith("fastapi_users") else UNCONFIRMED, site
        )
        return session("user")
    return unresolved(name)


def depend(interp: Interpreter, layer: Layer) -> None:
    _resolve(interp, layer.function, UNKNOWN, "dependency", layer.site, 0)

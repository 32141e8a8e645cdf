"""How Python's frameworks call a handler: FastAPI's dependencies, path arguments and middleware."""

from checkyourself.dataflow import calls, classes
from checkyourself.dataflow.effects import PLAUSIBLE, SIGNED_IN, Act, Site, Source
from checkyourself.dataflow.state import Closure, Walk
from checkyourself.dataflow.values import (
    NEXT,
    REPLY,
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    compound,
    primary,
    request_value,
)
from checkyourself.frameworks.chain import Layer, unless_answered, until_next
from checkyourself.languages.ir import Parameter
from checkyourself.languages.lowered import function_at
from checkyourself.libraries import forms, sessions, wrappers
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import words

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
    return compound(Kind.OBJECT, "keywords", (), fields)


def methods_of(walk: Walk, view: Value) -> list[tuple[str, Value]]:
    """The handlers of a class-based view, each inside the decorators that the class lists."""
    view = view.items[0] if view.kind is Kind.WRAPPED and view.text == "django.as_view" else view
    if view.kind is not Kind.CLASS:
        return []
    instance, found = Value(Kind.INSTANCE, view.text, ref=view.ref), []
    listed = (
        classes.declared(walk.project, view, name) for name in ("decorators", "method_decorators")
    )
    decorators = [item for value in listed if value for item in value.items]
    for name in ("get", "post", "put", "patch", "delete"):
        if classes.declared(walk.project, view, name):
            original = handler = classes.member(walk, instance, name)
            for decorator in decorators:
                handler = calls.decorate(walk, decorator, handler, original, view.ref.site)
            found.append((name.upper(), handler))
    return found


def flask_hook(walk: Walk, layer: Layer) -> None:
    """`before_request` reads the path from Flask's global request."""
    attached = walk.attached
    walk.attached += layer.arguments[0].fields
    unless_answered(walk, layer._replace(arguments=()))
    walk.attached = tuple(
        pair for pair in walk.attached if pair in attached or pair not in layer.arguments[0].fields
    )


def middleware(walk: Walk, layer: Layer) -> None:
    """A Starlette or Django middleware: a function, or a class with one of the usual methods."""
    function, request = layer.function, layer.arguments[0]
    if function.kind is Kind.FUNCTION:
        until_next(walk, layer)
    elif function.kind is Kind.CLASS:
        fields = ("get_response", NEXT), ("app", NEXT)
        instance = compound(Kind.INSTANCE, function.text, (), fields, function.ref)
        for name in ("process_request", "dispatch", "__call__", "process_view"):
            if classes.declared(walk.project, function, name):
                run = unless_answered if name.startswith("process") else until_next
                second = UNKNOWN if name == "process_view" else NEXT
                run(
                    walk,
                    Layer(run, classes.member(walk, instance, name), layer.site, (request, second)),
                )
                walk.alive = True
    elif function.text.endswith("LoginRequiredMiddleware"):
        walk.record(Act.GUARD, "LoginRequiredMiddleware", layer.site, privileged=False)
        walk.prove(SIGNED_IN)
    else:
        wrappers.enter(walk, function, layer.site)


def inject(walk: Walk, layer: Layer, depth: int = 0) -> Value:
    """Calls a FastAPI handler or dependency with what its signature asks for."""
    function = layer.function
    signature = function.field("__wrapped__") or function
    if signature.kind is not Kind.FUNCTION:
        return calls.call(walk, function, (), layer.site)
    parameters = function_at(walk.project, *signature.ref.site[:3]).parameters
    given = []
    for parameter in parameters[bool(function.items and function.kind is Kind.FUNCTION) :]:
        if not parameter.rest:
            given.append(
                (
                    parameter.pattern.text,
                    _argument(walk, signature.ref, parameter, layer.site, depth),
                )
            )
    return calls.call(
        walk, function, (compound(Kind.OBJECT, "keywords", (), tuple(given)),), layer.site
    )


def depend(walk: Walk, layer: Layer) -> None:
    _resolve(walk, layer.function, UNKNOWN, "dependency", layer.site, 0)


def _argument(walk: Walk, scope: Closure, parameter: Parameter, site: Site, depth: int) -> Value:
    name = parameter.pattern.text
    default, annotation = (
        primary(classes.in_scope_of(walk.project, scope, node)) if node else UNKNOWN
        for node in (parameter.default, parameter.annotation)
    )
    marks: tuple[Value, ...] = (default,)
    if annotation.text.endswith("Annotated") and annotation.items:
        annotation, marks = annotation.items[0], (default, *annotation.items[1:])
    while annotation.text.startswith(("typing", "list")) and annotation.items:
        annotation = annotation.items[0]
    for mark in marks:
        if mark.text.endswith(("Depends", "Security")):
            return _resolve(walk, mark, annotation, name, site, depth)
        if mark.text.endswith(("Header", "Cookie")):
            return request_value(f"{mark.text.rpartition('.')[2].lower()}s.{name}")
    kind = annotation.text.rpartition(".")[2]
    if annotation.kind is Kind.CLASS and any(
        "Model" in b for b in classes.library_bases(walk.project, annotation)
    ):
        return forms.model_body(walk.project, annotation.ref)
    if kind in ("Request", "WebSocket", "Response", "BackgroundTasks"):
        return {"Response": REPLY, "BackgroundTasks": annotation}.get(kind, REQUEST)
    if kind in ("UploadFile", "dict", "Dict"):
        return request_value("file" if kind == "UploadFile" else "body")
    return request_value(
        f"query.{name}", forms.source_of(parameter.annotation) if kind != "str" else Source.INPUT
    )


def _resolve(
    walk: Walk, mark: Value, annotation: Value, name: str, site: Site, depth: int
) -> Value:
    first = primary(mark.items[0]) if mark.items else annotation
    provider = first.field("dependency") or first
    if provider.kind is Kind.INSTANCE and classes.declared(walk.project, provider, "__call__"):
        provider = classes.member(walk, provider, "__call__")
    if provider.kind in (Kind.FUNCTION, Kind.WRAPPED) and depth < _MAX_NESTED_DEPENDENCIES:
        value = inject(walk, Layer(inject, provider, site._replace(name=provider.text)), depth + 1)
        walk.alive = True
        return (
            value
            if value.kind is not Kind.DATA or value.origins
            else Value(Kind.EXTERNAL, f"?{name}")
        )
    if provider.kind is Kind.CLASS:
        instance = Value(Kind.INSTANCE, provider.text, ref=provider.ref)
        if (
            classes.declared(walk.project, provider, "__init__")
            and depth < _MAX_NESTED_DEPENDENCIES
        ):
            inject(walk, Layer(inject, classes.member(walk, instance, "__init__"), site), depth + 1)
            walk.alive = True
        return instance
    if provider.text.endswith("RequestForm"):
        return request_value("body")
    if _SCHEMES.search(provider.text):
        return request_value("headers.authorization")
    last = provider.text.rpartition(".")[2]
    wrappers.note_name(walk, provider.text, site)
    if (
        words.is_guard_name(last)
        or "user" in last.lower()
        or mark.text.endswith("Security")
        or _SIGN_IN_LIBRARY.search(provider.text)
        or last.lstrip("?") in walk.project.config.guards
    ):
        walk.record(Act.GUARD, last, site)
        walk.prove(
            SIGNED_IN
            if provider.text.startswith("fastapi_users")
            or last.lstrip("?") in walk.project.config.guards
            else PLAUSIBLE
        )
        return sessions.session("user")
    return Value(Kind.EXTERNAL, f"?{name}")

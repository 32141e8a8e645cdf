"""How FastAPI calls a handler: with the request values and dependencies that it asks for."""

from typing import NamedTuple

from checkyourself.dataflow import authorisation, classes, wrapping
from checkyourself.dataflow.effects import Action, Opacity, Site
from checkyourself.dataflow.guards import AUTHORISING, SIGNED_IN, UNCONFIRMED, GuardKind, guard
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    fields_in,
    instance_of,
    is_keywords,
    is_unresolved,
    items_of,
    list_of,
    name_of,
    object_of,
    primary,
    unresolved,
)
from checkyourself.dataflow.sources import request_value, session
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source, taint
from checkyourself.dataflow.values import (
    REPLY,
    REQUEST,
    UNKNOWN,
    Class,
    Closure,
    Data,
    External,
    Function,
    Instance,
    Value,
    Values,
    Wrapped,
)
from checkyourself.frameworks import python_views, sockets
from checkyourself.frameworks.chain import Layer, unconfirmed
from checkyourself.languages.ir import Parameter
from checkyourself.languages.lowered import function_at
from checkyourself.libraries import forms, wrappers
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.checks import is_guard_name
from checkyourself.vocabulary.secrets import is_credential_name

_SCHEMES = Regex(r"OAuth2|HTTPBearer|HTTPBasic|APIKey")
_SIGN_IN_LIBRARY = Regex(r"^\w*(?:auth|clerk|keycloak|cognito|login|oidc|jwt|supertokens)")
_MAX_NESTED_DEPENDENCIES = 8
_PROVIDED = {
    "Request": REQUEST,
    "HTTPConnection": REQUEST,
    "WebSocket": sockets.SOCKET,
    "Response": REPLY,
    "UploadFile": request_value("file"),
    "dict": request_value("body"),
    "Dict": request_value("body"),
}


class _Need(NamedTuple):
    """Where a dependency is asked for, and the scopes that `Security` has asked for on the way."""

    site: Site
    depth: int = 0
    scopes: Values = ()


def inject(interp: Interpreter, layer: Layer) -> Value:
    """Calls a handler with what its signature asks for."""
    return _inject(interp, layer.function, _Need(layer.site))


def _inject(interp: Interpreter, function: Value, need: _Need) -> Value:
    signature = wrapping.signature_of(function)
    if isinstance(signature, Wrapped) and signature.outer:  # A factory was given a policy.
        signature = signature.outer
    if not isinstance(signature, Function):
        return interp.call(function, (), need.site)
    parameters = function_at(interp.project, *signature.closure.site[:3]).parameters
    inner = python_views.unwrapped(function)[0]
    is_bound = isinstance(inner, Function) and inner.receiver is not None
    given = tuple(
        (parameter.pattern.text, _argument(interp, signature.closure, parameter, need))
        for parameter in parameters[is_bound:]
        if not parameter.rest
    )
    return interp.call(function, (object_of(given, role="keywords"),), need.site)


def _argument(interp: Interpreter, scope: Closure, parameter: Parameter, need: _Need) -> Value:
    name, written = parameter.pattern.text, (parameter.default, parameter.annotation)
    default, annotation = (
        primary(classes.in_scope_of(interp.program, scope, node)) if node else UNKNOWN
        for node in written
    )
    marks = [default]
    while name_of(annotation).startswith(("typing", "list")) and arguments_of(annotation):
        annotation, *more = arguments_of(annotation)
        marks += reversed(more)
    for mark in marks:
        if name_of(mark).endswith(("Depends", "Security")):
            end = max(node.end for node in written if node)
            site = Site(scope.site.path, parameter.pattern.start, end)
            return _resolve(interp, mark, annotation, name, need._replace(site=site))
        if name_of(mark).endswith(("Header", "Cookie")):
            return request_value(f"{name_of(mark).rpartition('.')[2].lower()}s.{name}")
    if isinstance(annotation, Class):
        bases = classes.library_bases(interp.program, annotation)
        if any("Model" in base for base in bases):
            return forms.model_body(interp.program, annotation)
        code = classes.definition(interp.program, annotation.closure)
        if "__init__" in code.members and all("Generic" in base for base in bases):
            return _from_elsewhere(name)  # No request can hold one, so the signature was changed.
    kind = name_of(annotation).rpartition(".")[2].lstrip("?")
    if kind in _PROVIDED:
        return _PROVIDED[kind]
    if name == "self" or (is_unresolved(annotation) and parameter.default is None):
        return _unread_dependency(interp, annotation, name, need)
    if kind == "SecurityScopes":
        return object_of((("scopes", list_of(need.scopes)),), (UNKNOWN,))
    if kind == "BackgroundTasks":
        return annotation
    source = forms.source_of(parameter.annotation) if kind != "str" else Source.INPUT
    return request_value(f"query.{name}", source)


def _from_elsewhere(name: str) -> Value:
    return External(f"?{name}", taints=taint(Source.OPAQUE, name))


def _unread_dependency(interp: Interpreter, annotation: Value, name: str, need: _Need) -> Value:
    """A type of the project's own that was not found may be an alias of a dependency."""
    if name != "self":
        unconfirmed(interp, Layer(unconfirmed, annotation, need.site))
    return _from_elsewhere(name)


def _resolve(interp: Interpreter, mark: Value, annotation: Value, name: str, need: _Need) -> Value:
    first = next(map(primary, arguments_of(mark)), annotation)
    provider = first.field("dependency") or (annotation if is_keywords(first) else first)
    scopes = items_of(Call(interp, "", arguments_of(mark), need.site).option("scopes"))
    before, site = interp.guards, need.site._replace(name=name_of(provider))
    value = _provide(
        interp, provider, mark, name, _Need(site, need.depth + 1, need.scopes + scopes)
    )
    # What a dependency is made with, such as scopes, names the guard that it could not be seen as.
    labels = authorisation.labels_in(
        (*scopes, *(part for key, part in fields_in(provider) if not is_credential_name(key)))
    )
    gained = interp.guards.beyond(before)
    if labels and gained.plausible and gained.kinds.isdisjoint(AUTHORISING):
        interp.enforce(guard(GuardKind.NOT_UNDERSTOOD, *labels), site)
    return value


def _provide(interp: Interpreter, provider: Value, mark: Value, name: str, need: _Need) -> Value:
    program, site, nests = interp.program, need.site, need.depth <= _MAX_NESTED_DEPENDENCIES
    if isinstance(provider, Instance) and classes.declared(program, provider, "__call__"):
        provider = classes.member(interp, provider, "__call__")
    if isinstance(provider, Function | Wrapped):
        if not nests:
            return interp.skip(Opacity.TOO_LARGE, provider.name, site)
        value = _inject(interp, provider, need)
        interp.alive = True
        return value if value.taints or not isinstance(value, Data) else unresolved(name)
    if isinstance(provider, Class):
        instance = instance_of(provider)
        if classes.declared(program, provider, "__init__") and nests:
            _inject(interp, classes.member(interp, instance, "__init__"), need)
            interp.alive = True
        return instance
    path = name_of(provider)
    if path.endswith("RequestForm"):
        return request_value("body")
    if _SCHEMES.search(path):  # It asks only that the header be there.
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
    _resolve(interp, layer.function, UNKNOWN, "dependency", _Need(layer.site))

"""The request object. One table serves every framework, since their names rarely clash."""

from checkyourself.dataflow import comparisons
from checkyourself.dataflow.effects import CHOSEN, SIGNED_IN, UNPROVEN, Act, Site, Source
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    NEXT,
    NONE,
    RAW_START,
    REPLY,
    REQUEST,
    UNKNOWN,
    Kind,
    Value,
    is_raw,
    made_from,
    primary,
    proven,
    recast,
    request_value,
    unread,
)
from checkyourself.libraries import responses, sessions, settings
from checkyourself.libraries.call import Call, Meaning
from checkyourself.vocabulary import words

_ITSELF = frozenset(
    "request req raw locals ctx context state nextUrl event var platform rawRequest node "
    "_request scope".split()
)
_PARTS = {
    **dict.fromkeys(
        "body data json form POST values input parsedInput payload rawBody".split(), "body"
    ),
    **dict.fromkeys(
        "query args GET searchParams query_params queryStringParameters".split(), "query"
    ),
    **dict.fromkeys("params path_params view_args pathParameters kwargs".split(), "params"),
    **dict.fromkeys("bindArgsClientInputs bindArgsParsedInputs".split(), "params"),
    **dict.fromkeys("files FILES file".split(), "file"),
    **dict.fromkeys("headers META".split(), "headers"),
    **dict.fromkeys("cookies COOKIES".split(), "cookies"),
    "authorization": "headers.authorization",
}
_READERS = {
    **dict.fromkeys(
        "json text formData get_json get_data body form arrayBuffer blob".split(), "body"
    ),
    **dict.fromkeys(("parseBody", "stream", "valid", "getRawInput"), "body"),
    "query": "query",
    "queries": "query",
    "param": "params",
    "header": "headers",
}
_SESSIONS = frozenset(
    "user auth session current_user currentUser oidc jwtPayload userId user_id uid "
    "signedCookies".split()
)
_HEADERS = ("authorization", "origin", "host", "referer", "referrer", "cookie", "token", "apikey")
_ROUTE = frozenset(
    "path pathname url originalUrl path_info baseUrl endpoint blueprint url_rule resolver_match "
    "route method".split()
)
_WORTH_KEEPING = (*CHOSEN, Source.SESSION, Source.ROW, Source.PROVIDER)
_is_privilege = words.Words("roles? admin plan credits")
# What `named_argument` turns into a value of the parameter's own name.
ARGUMENT = request_value("argument")


def member(walk: Walk, request: Value, name: str) -> Value:
    if (known := request.field(name) or dict(walk.attached).get(name)) is not None:
        return known
    if name in _ITSELF or name == "url":
        return request
    if name in _PARTS:
        return request_value(_PARTS[name])
    if name in _SESSIONS:
        return sessions.session(name)
    if name in ("next", "resolve"):
        return NEXT
    if name in ("res", "response"):
        return REPLY
    if name in _ROUTE:
        return Value(Kind.DATA, name, request_value(f"route.{name}", Source.TYPED).origins)
    return Value(Kind.EXTERNAL, f"?{name}", unread(name))


def input_member(value: Value, name: str) -> Value:
    if name in ("length", "size"):
        return Value(Kind.DATA, name, recast(value.origins, Source.TYPED))
    if value.text.startswith("file") and name in (
        "path",
        "filepath",
        "tempFilePath",
        "destination",
    ):
        return UNKNOWN  # The upload library chose it.
    if value.text.count(".") > 5:
        return value
    source = Source.TYPED if value.comes_from(Source.TYPED) else Source.INPUT
    return request_value(f"{value.text}.{name}", source)


def is_forwarded_identity(header: str) -> bool:
    """Middleware that has verified the caller often tells the handler in a header of its own."""
    return header.lower().startswith(("x-user", "x-auth-user", "x-role", "x-tenant-id", "user-id"))


def named_argument(value: Value, parameter: str) -> Value:
    if value.text != ARGUMENT.text or value.kind is not Kind.INPUT:
        return value
    return request_value(f"body.{parameter}" if parameter else "body")


def strips_privileges(names: list[str]) -> bool:
    return any(map(_is_privilege, names))


def attach(walk: Walk, name: str, value: Value, site: Site) -> None:
    """`request.user = ...`. A user that was loaded for a verified caller is that caller."""
    if name == "body" and not value.comes_from(*CHOSEN):
        responses.note_body(walk, value, site)
    elif name in _SESSIONS and walk.verified and not value.comes_from(Source.INPUT):
        walk.attach(name, sessions.session(name))
    elif name in _SESSIONS or (
        value.comes_from(*_WORTH_KEEPING) and name not in _PARTS and "log" not in name
    ):
        walk.attach(name, value)


def method(call: Call) -> Value | None:
    name, first = call.name, call.argument(0)
    key = first.constant
    if name in ("clone", "toString", "switchToHttp", "getRequest"):
        return call.receiver
    if (
        name in ("json", "text", "html", "body", "redirect")
        and call.arguments
        and first.text != "keywords"
    ):
        return responses.method(call._replace(receiver=REPLY))
    if name in _READERS:
        part = request_value(_READERS[name], Source.TYPED if name == "valid" else Source.INPUT)
        return input_member(part, key) if key and name != "valid" else part
    if name == "get" and key:
        header = "-" in key or key.lower() in _HEADERS
        attached = not header or key in dict(call.walk.attached)
        return (
            member(call.walk, call.receiver, key) if attached else request_value(f"headers.{key}")
        )
    if name == "set" and key:
        attach(call.walk, key, call.argument(1), call.site)
        return UNKNOWN
    if name in ("next", "resolve"):
        return hand_on(call.walk, call.arguments, call.site)
    if name == "includes":  # Its `url` is modelled as the request itself.
        return comparisons.contains(
            call.walk, member(call.walk, call.receiver, "path"), first, call.site
        )
    if name == "assert":
        call.walk.prove(proven(first, True) or UNPROVEN)
        return UNKNOWN
    if name in ("jwtVerify", "throw"):
        call.walk.prove(SIGNED_IN)
        call.walk.alive = name != "throw"
        return sessions.session("user")
    if name in ("isAuthenticated", "auth", "safeGetSession", "getSession", "getUser", "validate"):
        found = sessions.read(call)
        return found and sessions.session(sessions.NULLABLE) if name == "getSession" else found
    return None


def hand_on(walk: Walk, arguments: tuple[Value, ...], site: Site) -> Value:
    """`next()`. Given an error, it turns the caller away."""
    given = primary(arguments[0]) if arguments else REQUEST
    if given.kind is Kind.OBJECT and (context := given.field("ctx") or given.field("context")):
        for name, value in context.fields:
            attach(walk, name, value, site)
    elif given.kind not in (Kind.REQUEST, Kind.LITERAL) and (
        given.kind is not Kind.OBJECT or given.field("status")
    ):
        return Value(Kind.RESPONSE, "500")
    walk.record(Act.NEXT, "", site)
    return Value(Kind.RESPONSE, "next")


def _part(name: str) -> Meaning:
    def read(call: Call) -> Value:
        key = call.argument(1).constant
        return input_member(request_value(name), key) if key else request_value(name)

    readers = {
        "body": r"read(?:Validated|Raw)?Body|readFormData|readMultipartFormData",
        "query": r"get(?:Validated)?Query",
        "params": r"getRouterParams?",
        "headers": r"get(?:Request)?Headers?|next/headers\.headers",
        "cookies": r"getCookie|next/headers\.cookies",
    }
    return rf"(?:^|\.)(?:{readers[name]})$", read


def _raw_body(call: Call) -> Value | None:
    return request_value("body") if call.argument(0).kind is Kind.REQUEST else None


def _url(call: Call) -> Value:
    first = primary(call.argument(0))
    if first.kind is Kind.REQUEST:
        return first
    if first.kind is Kind.TEXT:
        return first
    return made_from(first)._replace(text="url", ref=RAW_START if is_raw(first) else None)


def _permissions(call: Call) -> Value | None:
    """`super().get_permissions()` gives those that the view has just chosen, if it has."""
    return call.walk.frame.variables.get("self", UNKNOWN).field("permission_classes")


def _config(call: Call) -> Value | None:
    return settings.setting("config") if call.name.endswith("config") else None


MEANINGS: tuple[Meaning, ...] = (
    *map(_part, ("body", "query", "params", "headers", "cookies")),
    (r"^(?:micro\.(?:buffer|json|text)|raw-body)$", _raw_body),
    (r"^(?:url\.)?URL$|\.url(?:parse|split)$|^url\.parse$", _url),
    (r"^(?:django|rest_framework).*\.dispatch$", lambda call: hand_on(call.walk, (), call.site)),
    (r"^rest_framework.*\.get_permissions$", _permissions),
    (r"^\?reflector\.get", lambda _: NONE),
    (r"^firebase-functions.*\.config$", _config),
)

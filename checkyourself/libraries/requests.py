"""The request object. One table serves every framework, since their names rarely clash."""

from checkyourself.dataflow import comparisons, refusals
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.fields import is_raw
from checkyourself.dataflow.guards import SIGNED_IN, UNGUARDED
from checkyourself.dataflow.lattice import implied
from checkyourself.dataflow.models import Call, Meaning
from checkyourself.dataflow.shapes import fields_in, is_keywords, primary
from checkyourself.dataflow.sources import NULLABLE, input_member, request_value, session
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import CONTROLLED, Source, taint
from checkyourself.dataflow.values import (
    NEXT,
    REPLY,
    REQUEST,
    UNKNOWN,
    Data,
    External,
    Instance,
    Literal,
    Object,
    Request,
    Response,
    Session,
    Text,
    Value,
    Values,
)
from checkyourself.libraries import minting, responses, sessions
from checkyourself.project.keywords import Keywords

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
_DJANGO = Keywords("from django", "from rest_framework")
_WORTH_KEEPING = (*CONTROLLED, Source.SESSION, Source.ROW, Source.PROVIDER)


def member(interp: Interpreter, request: Request, name: str) -> Value:
    if (known := request.field(name) or dict(interp.attached).get(name)) is not None:
        return known
    if name in _ITSELF or name == "url":
        return request
    if name in _PARTS:
        return request_value(_PARTS[name])
    if name == "user" and interp.project.contains(interp.frame.path, _DJANGO):
        return sessions.always_there(session(name))  # A stranger is an `AnonymousUser`.
    if name in _SESSIONS:
        return session(name)
    if name in ("next", "resolve"):
        return NEXT
    if name in ("res", "response"):
        return REPLY
    if name in _ROUTE:
        return Data(name, taints=request_value(f"route.{name}", Source.TYPED).taints)
    return External(f"?{name}", taints=taint(Source.OPAQUE, name))


def attach(interp: Interpreter, name: str, value: Value, site: Site) -> None:
    """`request.user = ...`. A user that was loaded for a verified caller is that caller."""
    if name == "body" and not value.comes_from(*CONTROLLED):
        responses.note_body(interp, value, site)
    elif name in _SESSIONS and interp.verified and not value.comes_from(Source.INPUT):
        interp.attach(name, session(name))
    elif isinstance(value, Literal) and isinstance(dict(interp.attached).get(name), Session):
        return  # Another branch, for strangers. A session is null for them as it is.
    elif name in _SESSIONS or (
        (value.comes_from(*_WORTH_KEEPING) or isinstance(value, Instance))
        and name not in _PARTS
        and "log" not in name
    ):
        interp.attach(name, value)


def method(call: Call, request: Request) -> Value | None:
    name, first = call.name, call.argument(0)
    key = first.constant
    if name in ("clone", "toString", "switchToHttp", "getRequest"):
        return call.receiver
    if (
        name in ("json", "text", "html", "body", "redirect")
        and call.arguments
        and not is_keywords(first)
    ):
        return responses.method(call._replace(receiver=REPLY))
    if name in _READERS:
        part = request_value(_READERS[name], Source.TYPED if name == "valid" else Source.INPUT)
        return input_member(part, key) if key and name != "valid" else part
    if name == "get" and key:
        header = "-" in key or key.lower() in _HEADERS
        attached = not header or key in dict(call.interp.attached)
        return member(call.interp, request, key) if attached else request_value(f"headers.{key}")
    if name == "set" and key:
        attach(call.interp, key, call.argument(1), call.site)
        return UNKNOWN
    if name in ("login", "logIn"):  # Passport's.
        minting.signs_in(0)(call)
    if name in ("login", "logIn", "logout", "logOut"):
        sessions.call_back(call)
    if name in ("next", "resolve"):
        return hand_on(call.interp, call.arguments, call.site)
    if name == "includes":  # Its `url` is modelled as the request itself.
        return comparisons.contains(
            call.interp, member(call.interp, request, "path"), first, call.site
        )
    if name == "assert":
        call.enforce(implied(first, True) or UNGUARDED)
        return UNKNOWN
    if name in ("jwtVerify", "throw"):
        if name == "throw":
            call.interp.refuse(refusals.of_error(refusals.said_by(call.arguments)))
        call.enforce(SIGNED_IN)
        return session("user")
    if name in ("isAuthenticated", "auth", "safeGetSession", "getSession", "getUser", "validate"):
        found = sessions.read(call)
        return found and session(NULLABLE) if name == "getSession" else found
    return None


def hand_on(interp: Interpreter, arguments: Values, site: Site) -> Value:
    """`next()`. Given an error, it turns the caller away."""
    given = primary(arguments[0]) if arguments else REQUEST
    if isinstance(given, Object) and (context := given.field("ctx") or given.field("context")):
        for name, value in fields_in(context):
            attach(interp, name, value, site)
    elif not isinstance(given, Request | Literal) and (
        not isinstance(given, Object) or given.field("status")
    ):
        return Response(
            "500", responses.replied(interp, refusals.of_error(refusals.said_by((given,))))
        )
    interp.record(Action.NEXT, "", site)
    return Response("next")


def raw_body(call: Call) -> Value | None:
    return request_value("body") if isinstance(call.argument(0), Request) else None


def url(call: Call) -> Value:
    first = primary(call.argument(0))
    if isinstance(first, Request):
        return first
    if isinstance(first, Text):
        return first
    return Data("url", is_raw(first), taints=first.taints)


def part(name: str) -> Meaning:
    """A function that reads a part of the request, or one value of it."""

    def read(call: Call) -> Value:
        key = call.argument(1).constant
        return input_member(request_value(name), key) if key else request_value(name)

    return read


def dispatch(call: Call) -> Value:
    """A base class's way to the view's own method."""
    return hand_on(call.interp, (), call.site)

"""Responses, and the calls that end a request by throwing one."""

from checkyourself.dataflow.effects import Act, Site, Source
from checkyourself.dataflow.state import Walk
from checkyourself.dataflow.values import (
    UNKNOWN,
    Kind,
    Value,
    as_field,
    fields_of,
    primary,
)
from checkyourself.libraries.call import Call, Meaning

_SENDS = frozenset("json jsonp send end write render text html body view".split())
_REVEALING = (Source.ROW, Source.ERROR, Source.PROVIDER, Source.SETTING, Source.REMOTE)
_CORS = ("access-control-allow-origin", "access-control-allow-credentials")


def note_body(walk: Walk, body: Value, site: Site, how: str = "data") -> None:
    """Records a response, if it holds anything that a rule could ask about."""
    if body.comes_from(*_REVEALING) and primary(body).kind is not Kind.RESPONSE:
        fields = (f for f in fields_of(body) if f.named(*_REVEALING))
        walk.record(Act.RESPOND, how, site, (), tuple(f._replace(text="") for f in fields))


def note_header(walk: Walk, name: str, value: Value, site: Site) -> None:
    if name.lower() in _CORS and value.text != "*":
        walk.record(Act.HEADER, name.lower(), site, (), (as_field(name, value),))


def _note_headers(call: Call, headers: Value | None) -> None:
    for name, value in primary(headers).fields if headers else ():
        note_header(call.walk, name, value, call.site)


def respond(call: Call) -> Value:
    body = call.option("detail", "content") if call.argument(0).text == "keywords" else None
    first = call.argument(0)
    note_body(
        call.walk, body or (call.argument(1) if first.kind is Kind.LITERAL else first), call.site
    )
    _note_headers(call, call.option("headers"))
    status = call.option("status", "status_code")
    return Value(Kind.RESPONSE, status.text if status and status.kind is Kind.LITERAL else "200")


def method(call: Call) -> Value | None:
    """A method of Node's `res`, Fastify's `reply` or Hono's context."""
    if call.name in _SENDS:
        page = call.name in ("render", "view")
        note_body(call.walk, call.argument(page), call.site, "page" if page else "data")
        return Value(Kind.RESPONSE, "200")
    if call.name in ("sendFile", "download") and not call.option("root"):
        call.record(Act.FILE, path=call.argument(0))
    if call.name in ("setHeader", "header", "set"):
        note_header(call.walk, call.argument(0).constant or "", call.argument(1), call.site)
    return Value(Kind.RESPONSE, "redirect") if call.name == "redirect" else call.receiver


def _page(call: Call) -> Value:
    note_body(call.walk, call.arguments[-1] if call.arguments else UNKNOWN, call.site, "page")
    return Value(Kind.RESPONSE, "200")


def _throw(call: Call) -> Value:
    note_body(call.walk, call.argument(1), call.site)
    call.walk.alive = False
    return Value(Kind.RESPONSE, "redirect")


MEANINGS: tuple[Meaning, ...] = (
    (r"NextResponse\.next$", lambda _: Value(Kind.RESPONSE, "next")),
    (r"NextResponse\.rewrite$", lambda _: Value(Kind.RESPONSE, "next")),
    (
        r"^next/navigation\.(?:redirect|permanentRedirect|notFound|forbidden|unauthorized)$"
        r"|^@sveltejs/kit\.(?:error|redirect)$|^(?:flask\w*|quart|werkzeug\S*)\.abort$",
        _throw,
    ),
    (
        r"(?:\.redirect|Redirect(?:Response)?|redirectToSignIn|redirect_to_login)$",
        lambda _: Value(Kind.RESPONSE, "redirect"),
    ),
    (
        r"(?:^|\.)(?:(?!File)\w*Response(?:\.json|BadRequest|Forbidden|ServerError)?|jsonify"
        r"|make_response|HTTPException)$|^(?:@sveltejs/kit|@remix-run/\w+"
        r"|react-router)\.(?:json|data)$",
        respond,
    ),
    (r"^flask\.render_template$|^django\.shortcuts\.render$", _page),
)

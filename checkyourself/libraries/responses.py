"""Responses, and the calls that end a request by throwing one."""

from checkyourself.dataflow import refusals
from checkyourself.dataflow.effects import Action, Refusal, Site
from checkyourself.dataflow.fields import as_field, fields_of
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import fields_in, is_keywords, made_from, primary, written
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import NONE, UNKNOWN, Literal, Reply, Response, Value
from checkyourself.libraries import caching, cleaning, markup, minting
from checkyourself.project.regex import Regex

_SENDS = frozenset("json jsonp send end write render text html body view".split())
_REVEALING = (Source.ROW, Source.ERROR, Source.PROVIDER, Source.SETTING, Source.REMOTE)
_CODE = Regex(r"(?<!\d)[1-5]\d\d(?!\d)")
_CORS = ("access-control-allow-origin", "access-control-allow-credentials")


def note_body(interp: Interpreter, body: Value, site: Site, how: str = "data") -> None:
    """Records a response, if it holds anything that a rule could ask about."""
    minting.note_given(interp, body, site, how)
    caching.note_caller(interp, body, site)
    if body.comes_from(*_REVEALING) and not isinstance(primary(body), Response):
        fields = (f for f in fields_of(body) if f.tainted_by(*_REVEALING))
        interp.record(Action.RESPOND, how, site, (), tuple(f._replace(text="") for f in fields))


def note_header(interp: Interpreter, name: str, value: Value, site: Site) -> None:
    if name.lower() in _CORS and written(value) != "*":
        interp.record(Action.HEADER, name.lower(), site, (), (as_field(name, value),))


def _note_headers(call: Call, headers: Value | None) -> None:
    for name, value in fields_in(primary(headers)) if headers else ():
        note_header(call.interp, name, value, call.site)
        caching.note_header(call.interp, name, value, call.site, caching.ONE_RESPONSE)


def respond(call: Call) -> Value:
    body = call.option("detail", "content") if is_keywords(call.argument(0)) else None
    first = call.argument(0)
    note_body(
        call.interp, body or (call.argument(1) if isinstance(first, Literal) else first), call.site
    )
    markup.note_response(call, body or first)
    _note_headers(call, call.option("headers"))
    status = call.option("status", "status_code")
    return answer(call, status or next((a for a in call.arguments if _is_status(a)), None))


def _is_status(value: Value) -> bool:
    return isinstance(value, Literal) and len(value.text) == 3 and value.text.isdigit()


def answer(call: Call, status: Value | None = None) -> Response:
    """A response, with how plainly its status or its words turn the caller away."""
    codes = (_CODE.search(words) for words in refusals.said_by((status,) if status else ()))
    code = next((found[0] for found in codes if found), "200")
    said = (call.method, *refusals.said_by(call.arguments))
    return Response(code, refusals.of_response(code, said))


def redirect(call: Call) -> Response:
    minting.note_given(call.interp, made_from(*call.arguments), call.site, "redirect")
    said = (call.method, *refusals.said_by(call.arguments))
    return Response("redirect", refusals.of_response("redirect", said))


def replied(interp: Interpreter, refusal: Refusal) -> Refusal:
    interp.refusal = max(interp.refusal, refusal)
    return interp.refusal


def member(response: Response, name: str) -> Value | None:
    if response.status.startswith("4") and name in ("status", "ok"):
        return Literal(response.status if name == "status" else "false")
    return None if name in ("status", "status_code", "headers", "cookies", "ok") else NONE


def method(call: Call) -> Value | None:
    """A method of Node's `res`, Fastify's `reply` or Hono's context."""
    if call.name in _SENDS:
        page = call.name in ("render", "view")
        note_body(call.interp, call.argument(page), call.site, "page" if page else "data")
        if call.name in ("send", "html"):
            markup.note_page(call.interp, call.argument(0), call.site)
        sent = answer(call, next(filter(_is_status, call.arguments), None))
        return Response(sent.status, replied(call.interp, sent.refusal))
    if call.name in ("status", "code", "sendStatus", "writeHead"):
        return Reply(replied(call.interp, answer(call, call.argument(0)).refusal))
    if call.name in ("sendFile", "download") and not call.option("root"):
        call.record(Action.FILE, path=cleaning.at_sink(Action.FILE, call.argument(0)))
    if call.name in ("setHeader", "header", "set"):
        note_header(call.interp, call.argument(0).constant or "", call.argument(1), call.site)
    if call.name == "redirect":
        return Response("redirect", replied(call.interp, redirect(call).refusal))
    return call.receiver


def render(call: Call) -> Value:
    note_body(call.interp, call.arguments[-1] if call.arguments else UNKNOWN, call.site, "page")
    return Response("200")


def throw(call: Call) -> Value:
    note_body(call.interp, call.argument(1), call.site)
    said = (call.method, *refusals.said_by(call.arguments))
    redirects = "redirect" in call.method.lower()
    call.interp.refuse(redirect(call).refusal if redirects else refusals.of_error(said))
    return Response("redirect")

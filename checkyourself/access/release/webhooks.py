"""Why no event of a provider's can ever get through a webhook."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.purpose import is_webhook
from checkyourself.access.release.refused_writes import refused_writes
from checkyourself.dataflow.backward.flows import Value
from checkyourself.dataflow.effects import Action, Effect
from checkyourself.dataflow.shapes import arguments_of, fields_in, name_of
from checkyourself.dataflow.values import Values
from checkyourself.frameworks import catalogue
from checkyourself.frameworks.flows import origins
from checkyourself.frameworks.supabase import edge_function
from checkyourself.languages.bindings import slot_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import named, values_named
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    called_name,
    conditions_of,
    dotted_name,
    is_literal,
    literal_of,
    receiver_of,
)
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON
from checkyourself.project.regex import Regex

_STRIPE_CHECKS = ("constructEvent", "constructEventAsync", "construct_event")
_SYNCHRONOUS = "constructEvent"
# Some of these versions use Node's crypto everywhere.
_OLD_STRIPE = Regex(r"stripe@[v^~]?(?:\d|1[01])(?!\d)")
_CSRF_MIDDLEWARE = Keywords("django.middleware.csrf.CsrfViewMiddleware")
_PARSERS = ("json", "get_json", "parse", "loads", "readBody")
_TAKES_RAW = Regex(rb"(?i)(?:express|parser)\.(?:raw|text)\(|(?<![.\w])(?:get)?raw\w*\(")
_WRITERS = ("stringify", "dumps")


class Fault(Enum):
    SYNCHRONOUS = auto()
    PARSED_BODY = auto()
    BODY_PARSER = auto()
    SIGN_IN = auto()
    GATEWAY = auto()
    CSRF = auto()
    REFUSED_WRITE = auto()


class Failure(NamedTuple):
    fault: Fault
    effect: Effect


def failures(project: Project, handler: Handler) -> Iterator[Failure]:
    if not is_webhook(handler):
        return
    for check in handler.doing(Action.SIGNATURE_TEST):
        call = root_of(project, check.site.path).at(check.site.start, check.site.end)
        if call and called_name(call) in _STRIPE_CHECKS and not check.recovering:
            yield from (Failure(fault, check) for fault in _faults(project, handler, check, call))
            break
    for write in refused_writes(project, handler):
        yield Failure(Fault.REFUSED_WRITE, write)


def _faults(project: Project, handler: Handler, check: Effect, call: Cursor) -> Iterator[Fault]:
    if called_name(call) == _SYNCHRONOUS and _has_only_web_crypto(project, handler, call):
        yield Fault.SYNCHRONOUS
    payload = argument(call, 0, "payload")
    sources = origins(payload, lambda value: _is_parsed(value.code)) if payload else []
    if sources and all(_is_parsed(source.code) for source in sources):
        yield Fault.PARSED_BODY
    elif sources and all(map(_is_body, sources)) and _parses_first(project, handler):
        yield Fault.BODY_PARSER
    if check.guards.signed_in:
        yield Fault.SIGN_IN
    elif _gateway_refuses(project, handler):
        yield Fault.GATEWAY
    elif handler.framework == "Django" and _needs_csrf_token(project, handler):
        yield Fault.CSRF


def _has_only_web_crypto(project: Project, handler: Handler, call: Cursor) -> bool:
    """There Stripe's package gives a provider that cannot hash without `await`."""
    specifiers = (specifier for specifier, _ in module_at(project, call.path).imports.values())
    if any(map(_OLD_STRIPE.search, specifiers)) or any(
        named(project, call.path, ("createNodeCryptoProvider",))
    ):
        return False
    if any(named(project, call.path, ("constructEventAsync",))) and (
        call.around(Op.TRY) or any(condition.encloses for condition in conditions_of(call))
    ):
        return False
    path = handler.site.path
    runtimes = (literal_of(value) for _, value in values_named(project, path, ("runtime",)))
    return (
        bool(edge_function(path))
        or handler.framework.startswith(("Cloudflare", "Deno"))
        or "edge" in runtimes
        or any(named(project, path, ("Deno",)))
    )


def _is_parsed(code: Cursor) -> bool:
    """Stripe signs its own layout of the JSON, which writing it out again does not restore."""
    name = called_name(code)
    if name in _WRITERS:
        return True
    is_attribute = code.op in MEMBERS and dotted_name(code) == "request.json"
    reads = name in _PARSERS and (argument(code, 0) is not None or receiver_of(code) is not None)
    return is_attribute or reads


def _is_body(value: Value) -> bool:
    """An origin that ends at a first parameter is what the framework passes there."""
    slot = slot_of(value.code) if value.code.op is Op.NAME else None
    return bool(slot and slot.owner.op is Op.FUNCTION and slot.keys + value.keys == ("0", "body"))


def _parses_first(project: Project, handler: Handler) -> bool:
    """Whether `req.body` is already an object. The first parser that runs takes the stream."""
    path = handler.site.path
    if "pages/api/" in path:
        settings = values_named(project, path, ("bodyParser",))
        return not any(is_literal(value, "false") for _, value in settings)
    if any(_TAKES_RAW.search(project.text(source), *span) for source, *span in handler.runs):
        return False
    for function in _layers(project, handler) if handler.framework == "Express" else ():
        package, _, parser = name_of(function).rpartition(".")
        if package.startswith(("express", "body-parser")) and parser in ("json", "raw", "text"):
            options = (key for given in arguments_of(function) for key, _ in fields_in(given))
            return parser == "json" and "type" not in options
    return False


def _layers(project: Project, handler: Handler) -> Values:
    entries = catalogue.entries_in(project, handler.site.path)
    entry = next((e for e in entries if e[:4] == handler[:4]), None)
    return tuple(layer.function for layer in entry.layers if layer.is_certain) if entry else ()


def _gateway_refuses(project: Project, handler: Handler) -> bool:
    """With no entry in the config, the check may be switched off at the deploy."""
    root, _, rest = handler.site.path.partition("supabase/functions/")
    config = toml_of(project, f"{root}supabase/config.toml") if rest else None
    return table(config, "functions", rest.partition("/")[0]).get("verify_jwt") is True


def _needs_csrf_token(project: Project, handler: Handler) -> bool:
    settings = shipped(project, project.containing(_CSRF_MIDDLEWARE, PYTHON))
    is_on = any(any(named(project, path, _CSRF_MIDDLEWARE.words)) for path in settings)
    # It may be on the view, on its class or in the URLs, and under a decorator of the project's.
    paths = {handler.site.path, *(path for path, _, _ in handler.runs), *project.named("urls.py")}
    return is_on and not any(b"csrf_exempt" in project.text(path) for path in paths)

"""Names from outside the project, and the look-up of what calling one means."""

import sys

from checkyourself.dataflow import authorisation, comparisons, names
from checkyourself.dataflow.effects import Action, Field, Opacity, Site
from checkyourself.dataflow.guards import GuardKind, guard
from checkyourself.dataflow.models import Attribute, Call
from checkyourself.dataflow.shapes import (
    arguments_of,
    called,
    derived,
    fields_in,
    is_unresolved,
    taints_of,
    wrap,
)
from checkyourself.dataflow.sources import NULLABLE, holds_secret, looked_up, session
from checkyourself.dataflow.state import Mode, Program
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, taint
from checkyourself.dataflow.values import (
    CALLABLE,
    NEXT,
    UNKNOWN,
    Either,
    External,
    Function,
    Next,
    Object,
    Setting,
    Text,
    Value,
    Values,
    replace,
)
from checkyourself.languages.lowered import stars_of
from checkyourself.libraries import loader, requests, wrappers
from checkyourself.libraries.schemas import note_validation
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.accounts import is_sanitiser
from checkyourself.vocabulary.callers import is_bearer, is_signature
from checkyourself.vocabulary.checks import is_validator_name
from checkyourself.vocabulary.ranks import shown
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.words import Words

_REGISTRY = Regex(r"^(?:npm:|jsr:|node:|https?://[^/]+/(?:x/|npm/|v\d+/)?)")
_DECORATION = Regex(r"(?<=.)@[^/?]*|\?.*|(?:/mod)?\.[jt]s$")
# An import that starts so names a file of the project's, though it was not found.
_OWN_FILES = (".", "@/", "~/", "$lib/")
# These may also be a framework's virtual modules.
OWN_PATHS = (*_OWN_FILES, "~", "#", "$")
_runs_its_function = Words(
    r"transaction ^run\w* ^with ^start_(?:as_current_|active_)?span atomic retry"
)
_finds = Words(r"^h?get\w* ^has$ ^exists$ ^sismember$ find look_?up load resolve introspect")
# A server has no reason to resolve the caller's host but to see where it leads.
_resolves_host = Words(r"getaddrinfo$ gethostbyname\w*$ ip_address$ ^dns_\w*(?:lookup|resolve\d?)$")
_verifies = Words("^verify")
_LONGEST_NAME = 160
_OF_A_MAPPING = ("get", "setdefault", "[]")
_FLASK_NAMES = "Flask Blueprint request session g jsonify redirect abort render_template".split()
_RUNTIMES = sys.stdlib_module_names | {"buffer", "crypto", "events", "path", "url", "util"}


def library(ecosystem: str, specifier: str, name: str) -> Value:
    path = _DECORATION.sub("", _REGISTRY.sub("", specifier))
    top = path.partition("/")[0].partition(".")[0]
    package = External(path, package="" if top in _RUNTIMES else specifier)
    return member(ecosystem, package, name) if name else package


def _auto_imported(program: Program, path: str, name: str) -> Value | None:
    """Nuxt gives its server code every export of `server/utils` with no import."""
    root, inside, _ = path.partition("server/")
    if not inside or not program.project.exists(f"{root}nuxt.config.ts"):
        return None
    sources = (p for p in _scripts_in(program.project, f"{root}server/utils/") if p != path)
    return next(filter(None, (names.export_of(program, source, name) for source in sources)), None)


@fact
def _scripts_in(project: Project, folder: str) -> tuple[str, ...]:
    return tuple(path for path in project.with_suffix(".ts", ".js") if path.startswith(folder))


def global_name(program: Program, path: str, name: str) -> Value:
    """A name that nothing defines may come with `from flask import *`."""
    if name in _FLASK_NAMES and "flask" in stars_of(program.project, path):
        return library("pypi", "flask", name)
    return _auto_imported(program, path, name) or External(name)


def member(ecosystem: str, value: External, name: str) -> Value:
    if name == "default":
        return value
    full = f"{value.name}.{name}"
    own = loader.models_of(Attribute, ecosystem, full, bool(value.package))
    if name not in _OF_A_MAPPING and (found := own or loader.shapes_of(Attribute, full)):
        attribute: Attribute = found[0]
        return attribute.meaning(name)
    if len(full) > _LONGEST_NAME:
        full = f"{full[:60]}.{full[-90:]}"
    taints = value.taints
    if taints and is_role_name(name):
        taints |= taint(Source.OPAQUE, name)
    return External(full, value.arguments, None, *client_of(value), taints=taints, size=value.size)


def client_of(value: Value) -> tuple[str, bool]:
    return (value.package, value.has_key) if isinstance(value, External) else ("", False)


def _is_key(value: Value, depth: int = 3) -> bool:
    """Whether it is a secret setting, or a header or options that hold one."""
    if isinstance(value, Setting | Text) or not holds_secret(value.taints):
        return holds_secret(value.taints) and not value.comes_from(*FROM_CALLER, Source.OPAQUE)
    parts = value.choices if isinstance(value, Either) else [v for _, v in fields_in(value)]
    return depth > 0 and any(_is_key(part, depth - 1) for part in parts)


def plain(call: Call) -> Value:
    """A call that has no effect worth the name, such as a look into a cache."""
    return opaque(call, may_act=False)


def harmless(call: Call) -> Value:
    """A logger, a tracer or the like. It runs what it is given, and is no check and no effect."""
    functions = [argument for argument in call.arguments if isinstance(argument, CALLABLE)]
    if functions and call.interp.mode is Mode.SETUP:
        return wrap(call.name, functions[-1])
    quiet = External(call.name, package=client_of(call.receiver)[0])
    if functions and _runs_its_function(call.method):
        return call.apply(functions[-1], quiet)
    for function in functions:
        call.perhaps(function, quiet)
    return quiet


def opaque(call: Call, may_act: bool = True) -> Value:
    interp, name = call.interp, call.method.lstrip("?")
    functions = [argument for argument in call.arguments if isinstance(argument, (*CALLABLE, Next))]
    others = tuple(argument for argument in call.arguments if argument not in functions)
    if functions and interp.mode is Mode.SETUP:
        combined = len(functions) > 1 or any(map(wrappers.is_guard, others))
        label = f"?{name}" if combined else call.name
        wrapped = wrap(label, functions[-1], (*arguments_of(call.receiver), *others))
        return replace(wrapped, site=call.site)
    package, has_key = client_of(call.receiver)
    has_key = has_key or (bool(package) and any(map(_is_key, call.arguments)))
    made = called(call.name, call.arguments, call.site)
    value: Value = replace(made, package=package, has_key=has_key)
    taints = derived((call.receiver, *others))
    if interp.mode is Mode.SETUP:
        return replace(value, taints=taints)
    if NEXT in functions:  # Middleware that is called by hand.
        wrappers.enter(interp, value, call.site)
        return requests.hand_on(interp, (), call.site)
    _note_possible_check(call, name)
    if may_act:
        note_possible_effect(call, has_key)
    if any(t.source is Source.SESSION for t in taints):
        taints |= authorisation.label_taints(authorisation.labels_in(others)[:3])
    value = replace(value, taints=taints | taint(Source.OPAQUE, name))
    if _finds_session(call, others):
        call.record(Action.GUARD)
        return session(NULLABLE)
    if taints and _finds(name):
        value = looked_up(value, others)
    if functions and _runs_its_function(name):
        # A transaction's function is given a client like the one that began it.
        client = f"{call.name.rpartition('.')[0]}.tx"
        return call.apply(functions[-1], External(client, arguments_of(call.receiver)))
    options = (part for one in others for _, part in fields_in(one) if isinstance(part, Function))
    for function in (*functions, *(one for one in options if _is_written_in(one, call.site))):
        answer = call.perhaps(function, value, value)
        if name in ("find", "some") and not call.receiver.comes_from(*FROM_CALLER):
            comparisons.note_test(interp, "look-up", answer, UNKNOWN, call.site)
    return value


def _finds_session(call: Call, keys: Values) -> bool:
    """`sessions.get(token)`, in a map of the project's own. Only a token's holder is found."""
    is_map = call.name in ("Map.get", "dict.get") or call.receiver == Object()
    sent = [taint for taint in taints_of(keys) if taint.source is Source.INPUT]
    return is_map and call.method == "get" and any(is_bearer(taint.last) for taint in sent)


def _is_written_in(function: Function, site: Site) -> bool:
    """A callback among a call's options, unlike a method of some object that it is given."""
    path, start, _, _ = function.closure.site
    return path == site.path and site.start <= start < site.end


def _note_possible_check(call: Call, name: str) -> None:
    interp, taints = call.interp, taints_of(call.arguments)
    wrappers.note_name(interp, call.name, call.site)
    signed = (t for t in taints if t.source in FROM_CALLER and is_signature(t.last))
    verifies = _verifies(name) and interp.dropped == call.site[:3] and any(signed)
    if verifies or wrappers.may_reject(call, name):
        call.record(Action.GUARD, name)
        call.enforce(
            guard(GuardKind.UNCONFIRMED, name, *map(shown, authorisation.labels_in(call.arguments)))
        )
    if is_sanitiser(call.name):
        return  # It takes operators out, and leaves every field.
    if is_validator_name(name):
        note_validation(call)
    vetted = CONTROLLED if is_validator_name(name) else FROM_CALLER * _resolves_host(call.name)
    if any(t.source in vetted for t in taints):
        interp.record(Action.VALUE_TEST, "call", call.site, (Field("", taints),))


def is_lost(value: Value) -> bool:
    """Whether it is the project's own code, whose definition was not found."""
    if not isinstance(value, External):
        return False
    return is_unresolved(value) or value.package.startswith(_OWN_FILES)


def note_possible_effect(call: Call, has_key: bool) -> None:
    """It is given request data, and holds a server's key or is the project's own lost code."""
    taints, callee = taints_of(call.arguments), call.receiver
    if not isinstance(callee, External) or not any(t.source in FROM_CALLER for t in taints):
        return
    if is_lost(callee):
        call.interp.record_opaque(Opacity.UNRESOLVED, call.name.lstrip("?"), call.site, taints)
    elif has_key:
        call.interp.record_opaque(Opacity.NO_MODEL, call.name, call.site, taints)

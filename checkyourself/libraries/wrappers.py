"""Wrappers, decorators and middleware that come from libraries, or could not be read."""

from functools import reduce

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.effects import Action, Site
from checkyourself.dataflow.guards import SIGNED, SIGNED_IN, UNGUARDED, GuardKind, Guards, guard
from checkyourself.dataflow.models import Admits, Call, Middleware
from checkyourself.dataflow.shapes import (
    arguments_of,
    fields_in,
    is_unresolved,
    name_of,
    wrap,
    written,
)
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.values import CALLABLE, External, Instance, Request, Value
from checkyourself.languages.lowered import language_of
from checkyourself.libraries import caching, loader
from checkyourself.vocabulary.checks import is_guard_name, is_limiter_name, is_optional_name
from checkyourself.vocabulary.ranks import shown
from checkyourself.vocabulary.rights import is_admin_name, is_role_name
from checkyourself.vocabulary.words import Words

_LENIENT = (
    ("optional", "true"),
    ("credentialsRequired", "false"),
    ("passthrough", "true"),
    ("authRequired", "false"),
)
_ABOUT_LIMITS = Words("error key state configured ^record ^set ^clear")
_NOT_A_CHECK = Words(
    "^(?:get|set|create|build|make|generate|init|new|sign|encode|decode|send|update|use|to|is) "
    "url uri client headers? error exception provider config ^auth$ ^o_?auth2?$ ^google_auth$ ^jwt$"
)


def admitted_by(name: str, *ecosystems: str) -> Admits | None:
    """What its package says of it, or else its shape, unless that says more."""
    own = (m for one in ecosystems for m in loader.models_of(Middleware, one, name, True))
    said = [model.meaning for model in (*own, *loader.shapes_of(Middleware, name))]
    return min(said, key=lambda admits: admits is Admits.ANYONE_UNLESS_NAMED, default=None)


def is_guard(value: Value) -> bool:
    return (
        isinstance(value, External)
        and admitted_by(value.name, *loader.ECOSYSTEMS) is Admits.SIGNED_IN
    )


def enter(interp: Interpreter, wrapper: Value, site: Site, of_request: bool = True) -> None:
    """Passes through a wrapper or middleware whose code is not in the project."""
    name = name_of(wrapper)
    last = name.rpartition(".")[2].lstrip("?")
    note_name(interp, name, site)
    caching.note_wrapper(interp, wrapper, site)
    admits = admitted_by(name, language_of(site.path).ecosystem)
    site, given = site._replace(name=last), authorisation.labels_in(arguments_of(wrapper))
    labels = [label for label in given if label not in ("true", "false")]
    if last in interp.project.config.guards:
        interp.record(Action.GUARD, last, site, privileged=False)
        interp.enforce(SIGNED_IN.plus(guard(GuardKind.DECLARED, last)), site)
    elif is_limiter_name(last) or _is_optional(wrapper):
        return
    elif admits is Admits.WITHIN_LIMIT:
        interp.record(Action.RATE_LIMIT, name, site)
    elif admits is Admits.SIGNED_IN:
        interp.record(Action.GUARD, last, site, privileged=False)
        rules = [one for one in arguments_of(wrapper) if _is_rule_object(one)]
        asked = map(authorisation.requirement, rules) if rules else [rights_asked(last, labels)]
        interp.enforce(reduce(Guards.plus, asked, SIGNED_IN), site)
    elif admits is Admits.SIGNED:
        interp.record(Action.SIGNATURE_TEST, last, site)
        interp.enforce(SIGNED, site)
    elif admits is not Admits.ANYONE and (is_guard_name(last) or (of_request and admits is None)):
        interp.record(Action.GUARD, last, site)
        interp.enforce(guard(GuardKind.UNCONFIRMED, last, *map(shown, labels)), site)


def _is_rule_object(value: Value) -> bool:
    return isinstance(value, Instance) or GuardKind.PERMISSION in value.if_true.kinds


def rights_asked(name: str, labels: list[str]) -> Guards:
    """What a library's guard asks for beyond a user, as `permission_required("blog.add")` does."""
    if is_admin_name(name):
        return guard(GuardKind.ROLE, name)
    if is_role_name(name) or name.startswith(("user_passes", "UserPasses", "require")):
        asks = is_role_name(name) or labels or "passes" in name.lower()
        labels = labels if is_role_name(name) else list(map(shown, labels))
        return guard(GuardKind.PERMISSION, *(labels or [name])) if asks else UNGUARDED
    return UNGUARDED


def note_name(interp: Interpreter, name: str, site: Site) -> None:
    """Rate limits take too many forms to tell by anything but their names."""
    if is_limiter_name(name) and not _ABOUT_LIMITS(name.rpartition(".")[2]):
        interp.record(Action.RATE_LIMIT, name, site)


def _is_optional(wrapper: Value) -> bool:
    """Whether its options tell it to let strangers on, as in `jwt_required(optional=True)`."""
    options = (field for option in arguments_of(wrapper) for field in fields_in(option))
    return any((key, written(value)) in _LENIENT for key, value in options)


def declared_guard(call: Call) -> Value:
    """A function that the config names as a guard."""
    functions = [argument for argument in call.arguments if isinstance(argument, CALLABLE)]
    if functions and call.interp.mode is Mode.SETUP:
        return wrap(call.name, functions[-1])
    if call.interp.mode is Mode.SETUP:
        return External(f"?{call.name}")
    enter(call.interp, External(call.name), call.site)
    return call.apply(functions[-1], *call.arguments[:1]) if functions else session("user")


def may_reject(call: Call, name: str) -> bool:
    """Whether an opaque call could be a check: by its name, or as it is only shown the request."""
    named = is_guard_name(name) and not is_optional_name(name)
    entrusted = (
        call.interp.dropped == call.site[:3]
        and isinstance(call.receiver, External)
        and bool(call.receiver.package or is_unresolved(call.receiver))
        and any(isinstance(argument, Request) for argument in call.arguments)
        and admitted_by(call.name, call.ecosystem) is None
    )
    if not (named or entrusted) or _NOT_A_CHECK(call.method):
        return False
    return admitted_by(call.name, call.ecosystem) is not Admits.ANYONE

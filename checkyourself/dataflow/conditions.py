"""What the condition of a branch tests, and what it suggests to pass one that denies."""

from checkyourself.dataflow.effects import Action, Field, Site
from checkyourself.dataflow.guards import (
    KNOWS_SECRET,
    SIGNED,
    SIGNED_IN,
    UNCONFIRMED,
    UNGUARDED,
    Guards,
)
from checkyourself.dataflow.lattice import implied, truth
from checkyourself.dataflow.sources import holds_secret
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taints
from checkyourself.dataflow.values import Value
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers, words

_PATHS = tuple(
    f"route.{name}"
    for name in "path pathname route originalUrl endpoint blueprint url_rule resolver_match".split()
)
_is_getter = words.Words("^(?:get|find|fetch|load|read|select|query|json|to)")


def examine(interp: Interpreter, branch: Node, value: Value) -> Guards:
    """Records what a condition tests. Returns what passing it suggests, beyond what it proves."""
    if interp.mode is Mode.SETUP or not (value.taints or branch.text):
        return UNGUARDED
    site = interp.site(branch)
    note_role(interp, value, site)
    if branch.op is Op.IF and any(
        t.source is Source.TYPED and t.last in callers.OF_A_FILE for t in value.taints
    ):
        interp.record(Action.VALUE_TEST, "file type", site, (Field("", value.taints),))
    if value.comes_from(Source.ROW):
        stored = frozenset(t for t in value.taints if t.source is Source.ROW)
        interp.record(Action.STATE_TEST, "", site, (Field("", stored),))
    if truth(value) is not None or not branch.text:
        return UNGUARDED
    unread = [taint.name for taint in value.taints if taint.source is Source.OPAQUE]
    is_verdict = branch.parts[0].op is not Op.COMPARE
    if interp.verified and is_verdict and (not value.taints or not all(map(_is_getter, unread))):
        interp.record(
            Action.ROLE_TEST, "admin", site
        )  # Some permission, of a kind that was not read.
    known = implied(value, branch.text == "else") or UNGUARDED
    return UNGUARDED if known.attempted else _passed(interp, value.taints, site)


def note_role(interp: Interpreter, value: Value, site: Site) -> None:
    """A role matters only if it is the caller's: from the session, or from a row found by it."""
    taints = value.taints
    if not value.comes_from(Source.SESSION) and not (
        interp.verified and value.comes_from(Source.ROW, Source.OPAQUE)
    ):
        return
    named = [t.name for t in taints if t.source in (Source.SESSION, Source.ROW, Source.OPAQUE)]
    if value.comes_from(Source.ADMIN) or any(map(words.is_admin_name, named)):
        interp.record(Action.ROLE_TEST, "admin", site, (Field("", taints),))
    elif any(map(words.is_role_name, named)):
        interp.record(Action.ROLE_TEST, "role", site, (Field("", taints),))


def _passed(interp: Interpreter, taints: Taints, site: Site) -> Guards:
    """A branch turns the caller away, so its condition is meant as a check."""
    sent = sorted(taint.name for taint in taints if taint.source in FROM_CALLER)
    credentials = list(filter(words.is_credential_name, sent))
    sources = {taint.source for taint in taints}
    if sources.issubset(CONTROLLED):
        if credentials:
            interp.record(Action.PRESENCE_TEST, credentials[0], site)
        return UNGUARDED
    if Source.SESSION in sources:
        return SIGNED_IN
    if sent and holds_secret(taints) and Source.REMOTE not in sources:
        return SIGNED if any(map(callers.is_signature, sent)) else KNOWS_SECRET
    if Source.PARTLY_CHECKED in sources:
        return UNCONFIRMED
    if Source.ROW in sources and not credentials:
        return UNGUARDED
    unread = sorted(taint.name for taint in taints if taint.source is Source.OPAQUE)
    if credentials or (unread and sources.isdisjoint((Source.REMOTE, Source.LLM, Source.ERROR))):
        interp.record(Action.GUARD, unread[0] if unread else "", site)
        return UNCONFIRMED
    return UNGUARDED


def allow_for_route_tests(interp: Interpreter, first: int) -> None:
    """Middleware that guards some paths may guard this one, if its test could not be decided."""
    effects = interp.effects[first:]
    tested = {t.name for s in effects if s.action is Action.VALUE_TEST for t in s.keys[0].taints}
    if not tested.isdisjoint(_PATHS) and any(effect.action is Action.GUARD for effect in effects):
        interp.enforce(UNCONFIRMED)

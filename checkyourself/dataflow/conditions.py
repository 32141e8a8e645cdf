"""What it takes to get past a condition whose other branch is a refusal."""

from functools import reduce
from typing import NamedTuple

from checkyourself.dataflow import authorisation
from checkyourself.dataflow.denials import denial
from checkyourself.dataflow.effects import REFUSED, Action, Field, Refusal, Site
from checkyourself.dataflow.guards import (
    KNOWS_SECRET,
    SIGNED,
    SIGNED_IN,
    UNCONFIRMED,
    UNGUARDED,
    GuardKind,
    Guards,
    any_of,
    guard,
    meet_all,
)
from checkyourself.dataflow.lattice import implied, truth
from checkyourself.dataflow.shapes import choices, name_of, primary
from checkyourself.dataflow.sources import holds_secret
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taints
from checkyourself.dataflow.values import Rows, Value
from checkyourself.languages.ir import Node, Op
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.environment import is_address_name
from checkyourself.vocabulary.secrets import is_credential_name

_PATHS = tuple(
    f"route.{name}"
    for name in "path pathname route originalUrl endpoint blueprint url_rule resolver_match".split()
)
# A test that gives one of these has been understood.
_UNDERSTOOD = frozenset(GuardKind) - {GuardKind.SIGN_IN, GuardKind.SKIPPED, GuardKind.ROW_SECURITY}


# A test of a permission also passes those of the owner on its way, which tell nothing of its own.
_TELLING = _UNDERSTOOD - {GuardKind.UNCONFIRMED, GuardKind.OWNER}


class Passage(NamedTuple):
    """The guards of a condition: those on every way through it, and those on some."""

    always: Guards
    sometimes: Guards


def note(interp: Interpreter, branch: Node, value: Value) -> None:
    """Records what a condition looks at, besides the caller."""
    if interp.mode is Mode.SETUP or not value.taints:
        return
    site = interp.site(branch)
    typed = (t for t in value.taints if t.source is Source.TYPED)
    if branch.op is Op.IF and any(t.last in callers.OF_A_FILE for t in typed):
        interp.record(Action.VALUE_TEST, "file type", site, (Field("", value.taints),))
    if value.comes_from(Source.PROVIDER):
        operands = interp.frame.operands.values() if branch.op is Op.IF else ()
        said = (one for one in (value, *operands) if one.comes_from(Source.PROVIDER))
        tested = dict.fromkeys(Field(name_of(primary(one)), one.taints) for one in said)
        interp.record(Action.PAYMENT_TEST, "", site, (), tuple(tested))
    if stored := frozenset(t for t in value.taints if t.source is Source.ROW):
        interp.record(Action.STATE_TEST, "", site, (Field("", stored),))


def note_refusal(interp: Interpreter, value: Value, site: Site) -> None:
    """Records the request values that a refusal compares, beyond asking that they are there."""
    if compared := frozenset(t for t in value.taints if t.source is Source.TYPED):
        interp.record(Action.VALIDATION, REFUSED, site, (), (Field("", compared),))


def passage(
    interp: Interpreter, test: Node, value: Value, outcome: bool, refusal: Refusal, site: Site
) -> Passage:
    """Each operand counts for itself, so that the loss of one can be seen."""
    operands = interp.frame.operands
    if test.op not in (Op.NOT, Op.AND, Op.OR) or id(test.parts[0]) not in operands:
        guards = _of_operand(interp, value, outcome, refusal, site)
        is_told = guards.kinds & _TELLING or truth(value) is not None
        unread = UNGUARDED if is_told else denial(interp, test, value, guards, refusal)
        return Passage(guards, guards.plus(unread))
    inner = outcome != (test.op is Op.NOT)
    found = [(part, operands[id(part)]) for part in test.parts if id(part) in operands]
    parts = [
        passage(interp, part, operand, inner, refusal, site)
        for part, operand in found
        if truth(operand) in (None, inner)
    ]
    sometimes = reduce(Guards.plus, (part.sometimes for part in parts), UNGUARDED)
    if test.op is Op.NOT or (test.op is Op.AND) == outcome or not parts:
        return Passage(reduce(Guards.plus, (part.always for part in parts), UNGUARDED), sometimes)
    always = meet_all(part.always for part in parts)
    return Passage(always, always if always.kinds & _UNDERSTOOD else sometimes)


def _of_operand(
    interp: Interpreter, value: Value, outcome: bool, refusal: Refusal, site: Site
) -> Guards:
    known = implied(value, outcome) or UNGUARDED
    if truth(value) is not None:
        return known
    opaque = (taint.name for taint in value.taints if taint.source is Source.OPAQUE)
    hides = refusal is Refusal.MISSING and any(map(callers.is_about_access, opaque))
    is_read = not value.taints and _is_verdict(value)
    if (refusal is Refusal.DENIED or hides) and not known.attempted and not is_read:
        known = known.plus(_as_check(interp, value.taints, site))
    if not value.comes_from(Source.SESSION) or _adds_to_row(known, value):
        return known
    opposite = (implied(value, not outcome) or UNGUARDED).beyond(known)
    if opposite.kinds & _UNDERSTOOD and refusal <= Refusal.EMPTY:
        return known  # The branch that leaves is the privileged one.
    if excluded := [g for g in opposite.atoms if g.kind is GuardKind.ROLE]:
        negations = (any_of(g.kind, [f"not {g.names[0]}"], g.subject) for g in excluded)
        return reduce(Guards.plus, negations, known)
    about_rows = not any(t.source is Source.SESSION and t.name != "row" for t in value.taints)
    standing = any(map(callers.is_standing, authorisation.attributes_of(value)))
    if about_rows and refusal < Refusal.DENIED and not standing:
        return known  # The state of what the caller owns, such as an order that is already paid.
    return known.plus(authorisation.not_understood(value))


def _adds_to_row(known: Guards, value: Value) -> bool:
    """Whether the test is understood. A column only inherits the guards of its row."""
    if isinstance(value, Rows) and value.column and value.column not in callers.OF_ANY_ROWS:
        return any(value.column in guard.names for guard in known.atoms)
    return bool(known.kinds & _UNDERSTOOD)


def _as_check(interp: Interpreter, taints: Taints, site: Site) -> Guards:
    """The other branch answers 401 or 403, so the condition is meant as a check."""
    sent = sorted(t.name for t in taints if t.source in FROM_CALLER)
    credentials = list(filter(is_credential_name, sent))
    sources = {t.source for t in taints} - {Source.CONSTANT}
    if sources and sources.issubset(CONTROLLED):
        if credentials:
            interp.record(Action.PRESENCE_TEST, credentials[0], site)
        return UNGUARDED
    if Source.SESSION in sources:
        return SIGNED_IN
    if sent and holds_secret(taints) and Source.REMOTE not in sources:
        return SIGNED if any(map(callers.is_signature, sent)) else KNOWS_SECRET
    if Source.PARTLY_CHECKED in sources or _may_be_shared_secret(taints, sent):
        return UNCONFIRMED
    opaque = sorted(t.name for t in taints if t.source is Source.OPAQUE)
    if Source.ROW in sources and not credentials and all(map(callers.is_plain_value, opaque)):
        return UNGUARDED  # The state of a row, such as whether it has expired.
    is_opaque = bool(opaque) or not sources
    if credentials or (is_opaque and sources.isdisjoint((Source.REMOTE, Source.LLM, Source.ERROR))):
        interp.record(Action.GUARD, "".join(opaque[:1]), site)
        return guard(GuardKind.UNCONFIRMED, *opaque[:1])
    return UNGUARDED


def is_unread(interp: Interpreter, value: Value) -> bool:
    """Nothing is known of a condition, not even that the request or a setting decides it."""
    is_opaque = all(taint.source in (Source.OPAQUE, Source.CONSTANT) for taint in value.taints)
    undecided = (one for one in (value, *interp.frame.operands.values()) if truth(one) is None)
    return is_opaque and not any(map(_is_verdict, undecided))


def _is_verdict(value: Value) -> bool:
    """The project's own code has chosen among constants, by tests that were each read."""
    return all(truth(choice) is not None for choice in choices(value))


def note_look_up(interp: Interpreter, value: Value, site: Site) -> None:
    """A refusal follows unless opaque code finds something by a request value."""
    if any(t.source is Source.OPAQUE and callers.looks_up(t.name) for t in value.taints):
        keys = frozenset(t for t in value.taints if t.source is Source.DERIVED)
        if keys and not value.comes_from(*CONTROLLED):
            interp.record(Action.VALUE_TEST, "look-up", site, (Field("", keys),), (Field(""),))


def _may_be_shared_secret(taints: Taints, sent: list[str]) -> bool:
    """A value in the body must equal a setting, whose name does not say that it is secret."""
    settings = [taint.name for taint in taints if taint.source is Source.SETTING]
    is_equal = len(settings) == len(sent) == 1 and len(taints) == 2
    return is_equal and sent[0].startswith("body.") and not is_address_name(settings[0])


def allow_for_route_tests(interp: Interpreter, first: int) -> None:
    """Middleware that guards some paths may guard this one, if its test could not be decided."""
    effects = interp.effects[first:]
    tested = {t.name for e in effects if e.action is Action.VALUE_TEST for t in e.keys[0].taints}
    if tested.isdisjoint(_PATHS):
        return
    checks = (e for e in effects if e.action is Action.ENFORCE and e.refusal)
    if any(effect.enforces.plausible for effect in checks):
        interp.enforce(UNCONFIRMED)

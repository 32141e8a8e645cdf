"""Who the caller is at an effect: a stranger, any user, the owner of its rows, or an admin."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import WRITES, Action, Effect, Field, Refusal
from checkyourself.dataflow.guards import Guard, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.dataflow.values import HOLE
from checkyourself.vocabulary.money import is_entitlement
from checkyourself.vocabulary.people import names_holder
from checkyourself.vocabulary.rights import is_about_rights, is_about_validity, is_admin_name
from checkyourself.vocabulary.tables import is_counter


def is_open(effect: Effect) -> bool:
    return not effect.guards.checked and not effect.recovering


def is_for_admins(guard: Guard) -> bool:
    if guard.kind is GuardKind.ROLE:
        return any(is_admin_name(name) and not name.startswith("not ") for name in guard.names)
    return guard.kind in (GuardKind.PERMISSION, GuardKind.DECLARED)


def is_by_admin(effect: Effect) -> bool:
    """Whether every caller is an admin, or else is known in some other way to be entitled."""
    return any(
        any(map(is_for_admins, clause)) and all(g.kind is not GuardKind.SIGN_IN for g in clause)
        for clause in effect.guards
    )


def is_marked_for_admins(effect: Effect) -> bool:
    """Every caller has passed a test that was not understood, and that names admins alone."""
    return any(
        all(
            guard.kind is GuardKind.NOT_UNDERSTOOD
            and guard.names
            and all(map(is_admin_name, guard.names))
            for guard in clause
        )
        for clause in effect.guards
    )


def may_be_by_admin(handler: Handler, effect: Effect) -> bool:
    """Some paths to it turn away all but admins, and the others are not open to strangers."""
    refusing = (guard for guard, place in handler.enforced(effect) if place.refusal)
    tests = (
        guard for guard in refusing if guard.kind in (GuardKind.ROLE, GuardKind.NOT_UNDERSTOOD)
    )
    roles = (guard._replace(kind=GuardKind.ROLE) for guard in tests)
    return effect.guards.attempted and any(map(is_for_admins, roles))


def may_test_role(handler: Handler) -> bool:
    """Whether it tells one user from another by a role, or in a way that is not understood."""
    return any(
        guard.kind in (GuardKind.ROLE, GuardKind.PERMISSION, GuardKind.DECLARED)
        or (_may_be_role(guard) and place.refusal >= Refusal.MISSING)
        or (guard.kind is GuardKind.UNCONFIRMED and any(map(is_about_rights, guard.names)))
        for guard, place in handler.enforced()
    )


def _may_be_role(guard: Guard) -> bool:
    """A session that has not expired, or a plan that has room, gives no right to any row."""
    names = [name for name in guard.names if name[:1].isalpha()]
    is_quota = bool(names) and all(is_entitlement(name) or is_counter(name) for name in names)
    is_validity = is_quota or any(map(is_about_validity, names))
    is_validity = is_validity and not any(map(is_about_rights, names))
    return guard.kind is GuardKind.NOT_UNDERSTOOD and not is_validity


def is_trusted(effect: Effect) -> bool:
    """Whether the caller is the operator, a provider or an admin, who may name anyone."""
    special = effect.guards.has(GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.DEVELOPMENT)
    machine = effect.guards.checked and not effect.guards.signed_in
    return special or machine or is_by_admin(effect)


def is_tied_to_caller(handler: Handler, effect: Effect) -> bool:
    """Whether a guard relates the caller to what they name. A read may be tested after it."""
    reads = effect.action is Action.READ
    enforced = (guard for guard, _ in handler.enforced(None if reads else effect))
    if any(guard.kind is GuardKind.OWNER for guard in (*effect.guards.atoms, *enforced)):
        return True
    writes = handler.doing(*WRITES) if reads else handler.before(effect, *WRITES)
    return any(other.authorises for other in writes if other is not effect)


def may_be_owner(key: Field) -> bool:
    opaque = key.tainted_by(Source.OPAQUE) and not key.tainted_by(*FROM_CALLER)
    untraced = not key.taints and key.text == HOLE and names_holder(key.column)
    return bool(opaque or untraced or key.tainted_by(Source.SESSION))


def _is_unread_denial(place: Effect) -> bool:
    """It turns a signed-in caller away, by a test that was not understood."""
    is_unread = GuardKind.UNCONFIRMED in place.enforces.kinds
    return place.refusal is Refusal.DENIED and place.guards.signed_in and is_unread


def may_have_unread_role(handler: Handler) -> bool:
    """Middleware that could not be read comes after the sign-in."""
    guards = handler.doing(Action.GUARD)
    return any(guard.privileged and guard.guards.signed_in and not guard.trail for guard in guards)


def is_checked_plainly(handler: Handler, effect: Effect) -> bool:
    """Every check of the caller was understood, and none gives them a right to all rows."""
    if is_trusted(effect) and not effect.guards.has(GuardKind.OWNER):
        return False
    if any(handler.before(effect, Action.CONFIRM)) or may_have_unread_role(handler):
        return False
    if may_test_role(handler) and GuardKind.OWNER not in effect.guards.kinds:
        return False
    return not any(
        _is_unread_denial(other) or (other.opacity and other.tainted_by(Source.SESSION))
        for other in handler.before(effect, *Action)
    )


def may_be_entitled(handler: Handler, effect: Effect) -> bool:
    """A role was tested, or the caller's right was looked up or handed on to an unseen end."""
    others = handler.effects if effect.action is Action.READ else handler.before(effect, *Action)
    return may_test_role(handler) or any(
        other.authorises
        or _is_unread_denial(other)
        or (other.opacity and other.tainted_by(Source.SESSION))
        or (other.tainted_by(*CONTROLLED) and any(map(may_be_owner, other.keys)))
        for other in others
        if other is not effect
    )

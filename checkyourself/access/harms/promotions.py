"""A rank or a place in a team that the server gives a caller who has not earned it."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import is_holder_key
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.sign_ups import (
    confirms_addresses,
    is_signed_in_to,
    lets_anyone_sign_up,
    sign_ups,
)
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import Guard, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import accounts, callers, people, rights
from checkyourself.vocabulary.words import snake


def chosen_ranks(project: Project, handler: Handler) -> Iterator[Harm]:
    """`role: wanted === "admin" ? "admin" : "member"`, or an admin's role for every caller."""
    for effect, field in _promotions(project, handler):
        if _address_test(handler, effect):
            continue
        asked = (t for t in handler.before(effect, Action.VALUE_TEST) if _asks_for_rank(t))
        is_for_all = not field.options and not field.taints and effect.guards.signed_in
        if any(asked) or (is_for_all and _is_unconditional(project, handler, effect)):
            yield Harm(GRAVE, effect, Outcome.SET_COLUMN, field.column)
        elif is_for_all and _is_first_come(handler, effect, field) and lets_anyone_sign_up(project):
            yield Harm(SLIGHT, effect, Outcome.SET_COLUMN, field.column)


def _is_first_come(handler: Handler, effect: Effect, field: Field) -> bool:
    """Callers promote themselves, and all that is asked is whether anyone has that rank yet."""
    asked = [read for read in handler.before(effect, Action.READ) if read.target == effect.target]
    is_vacancy = any(
        [(k.column, k.text) for k in r.keys] == [(field.column, field.text)] for r in asked
    )
    is_own = any(key.tainted_by(Source.SESSION) for key in effect.keys)
    return is_vacancy and is_own and effect.guards.kinds <= {GuardKind.SIGN_IN}


def ranks_by_address(project: Project, handler: Handler) -> Iterator[Harm]:
    """Whoever types in the right address is made an admin."""
    for effect, field in _promotions(project, handler):
        test = _address_test(handler, effect)
        if test and not confirms_addresses(project):
            gravity = SERIOUS if test.target in ("equals", "member") else GRAVE
            yield Harm(gravity, effect, Outcome.RANK_BY_ADDRESS, field.column)


def chosen_tenants(project: Project, handler: Handler) -> Iterator[Harm]:
    """A sign-up puts the new account in an organisation that the caller only has to name."""
    for effect in sign_ups(project, handler):
        if any(map(rights.is_under_review, (text for f in effect.values for text in f.constants))):
            continue
        if any(accounts.awaits_admission(f.column) and f.text == "false" for f in effect.values):
            continue
        for field in (f for f in effect.values if people.is_tenant_column(f.column)):
            reads = flows.feeding(handler, effect._replace(keys=(), values=(field,)))
            is_named = field.tainted_by(*CONTROLLED) or any(map(_is_by_name, reads))
            if is_named and snake(field.column) in _keeps_apart(project):
                yield Harm(GRAVE, effect, Outcome.SET_COLUMN, field.column)


def _is_by_name(read: Effect) -> bool:
    """An invitation's code shows a right to join, and a name or an id does not."""
    sent = [key.column for key in read.keys if key.tainted_by(*CONTROLLED)]
    return bool(sent) and all(name in ("name", "id", "slug") for name in sent)


@lesson
def _keeps_apart(project: Project) -> frozenset[str]:
    """The caller's attributes that pick which rows they are shown."""
    reads = (e for handler in all_handlers(project) for e in handler.doing(Action.READ))
    own = (key for read in reads for key in read.keys if key.tainted_by(Source.SESSION))
    return frozenset(snake(taint.last) for key in own for taint in key.taints)


def admins_by_address(project: Project, handler: Handler) -> list[Effect]:
    """The places where an admin is told by an address that anyone could have signed up with."""
    places = [
        place for guard, place in handler.enforced() if _is_by_address(guard) and place.refusal
    ]
    is_unconfirmed = places and lets_anyone_sign_up(project) and not confirms_addresses(project)
    if not is_unconfirmed:
        return []
    # The address may be compared some way before the refusal.
    tests = (place for guard, place in handler.enforced() if _is_by_address(guard))
    return [place for place in tests if place.site.path == places[0].site.path]


def _is_by_address(guard: Guard) -> bool:
    return guard.kind is GuardKind.ROLE and accounts.is_email(guard.subject)


def _promotions(project: Project, handler: Handler) -> Iterator[tuple[Effect, Field]]:
    if purpose.is_webhook(handler) or ties.may_test_role(handler):
        return
    for effect in handler.doing(Action.INSERT, Action.UPDATE):
        # An admin has no need to promote themselves, so such a route is meant for others.
        is_own = any(key.tainted_by(Source.SESSION) for key in effect.keys)
        if purpose.is_for_admins(handler) and not is_own:
            continue
        doubtful = effect.guards.attempted and not effect.guards.signed_in
        if (
            not effect.privileged
            or ties.is_trusted(effect)
            or doubtful
            or effect.guards.has(GuardKind.TOKEN)
        ):
            continue
        if is_signed_in_to(project, effect.target) or people.holds_standing(effect.target):
            yield from ((effect, field) for field in effect.values if _may_be_admin(field))


def _may_be_admin(field: Field) -> bool:
    if rights.is_admin_flag(field.column):
        is_computed = any(accounts.is_email(t.last) for t in field.tainted_by(Source.TYPED))
        return "true" in field.constants or is_computed
    if snake(field.column) == "is_owner":
        return "true" in field.constants
    is_rank = rights.is_role_column(field.column) or rights.is_kind_column(field.column)
    return is_rank and any(map(callers.is_role_value, field.constants))


def _address_test(handler: Handler, effect: Effect) -> Effect | None:
    """A comparison of the new account's address with one that the code or a setting lists."""
    for test in handler.before(effect, Action.VALUE_TEST):
        against = test.values[0] if test.values else Field("")
        is_listed = "." in against.text.strip(".") or against.tainted_by(Source.SETTING)
        is_address = any(accounts.is_email(t.last) for t in test.keys[0].tainted_by(*FROM_CALLER))
        if is_address and is_listed and test.target not in ("pattern", "range"):
            return test
    return None


def _asks_for_rank(test: Effect) -> bool:
    is_sent = test.target == "equals" and test.keys[0].tainted_by(*CONTROLLED)
    return bool(is_sent) and any(map(rights.is_admin_name, test.values[0].constants))


def _is_unconditional(project: Project, handler: Handler, effect: Effect) -> bool:
    """Not for the first user alone, and not for the founder of a team."""
    # A test on the way to turning a stranger away says nothing of who is promoted.
    tests = (test for test in handler.before(effect, Action.VALUE_TEST) if test.guards.signed_in)
    if flows.tested_rows(handler, effect) or any(tests):
        return False
    others = (
        e for e in handler.doing(Action.INSERT, Action.PROCEDURE) if e.target != effect.target
    )
    keys = (f for f in effect.values if not f.tainted_by(Source.SESSION))
    of_team = any(is_holder_key(project, effect.target, key.column) for key in keys)
    is_admin = any(
        rights.is_admin_name(f.text) or rights.is_admin_flag(f.column) for f in effect.values
    )
    return (
        is_admin and not any(others) and not of_team and effect.guards.kinds <= {GuardKind.SIGN_IN}
    )

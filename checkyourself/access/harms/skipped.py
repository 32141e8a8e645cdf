"""Payments that are verified in one branch only, before a grant that follows either."""

from collections.abc import Iterator

from checkyourself.access import branching, goods, purpose, receipts, ties
from checkyourself.access.goods import Grant
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, Harm, Outcome
from checkyourself.access.harms.unpaid import is_for_staff, spends
from checkyourself.access.wording import words_in
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import Condition, argument, conditions_of, last_name, literal_of
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, routes

_PAYS = (Action.CHARGE, Action.CONFIRM)


def skipped_checks(project: Project, handler: Handler) -> Iterator[tuple[Harm, Site]]:
    """Each comes with the test that decides."""
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) or is_for_staff(project, handler):
        return
    if purpose.is_for_admins(handler) or routes.is_webhook_route(handler.route):
        return
    named = list(goods.grants(project, handler))
    for grant in receipts.bought(project, handler):
        effect = grant.effect
        if ties.is_trusted(effect) or GuardKind.DEVELOPMENT in effect.guards.kinds:
            continue
        choice = _way_round(project, handler, grant)
        if not choice or spends(handler, grant):
            continue
        # An order may also be placed to be paid later, so the write has to say that it is paid.
        is_unexcused = grant in named and not any(map(money.excuses_payment, words_in(choice)))
        if is_unexcused or _is_by_id(handler, effect, choice):
            harm = Harm(SERIOUS, effect, Outcome.SET_COLUMN, grant.field.column)
            yield harm, Site(choice.path, *choice.span)


def grants_without_key(project: Project, handler: Handler) -> Iterator[tuple[Harm, Site]]:
    """A checkout that gives the goods away where the provider is not set up."""
    for grant in goods.grants(project, handler) if handler.doing(*_PAYS) else ():
        effect = grant.effect
        if ties.is_trusted(effect) or GuardKind.DEVELOPMENT in effect.guards.kinds:
            continue
        places = (branching.code_at(project, site) for site in branching.steps_to(effect))
        tests = (one for place in places if place for one in conditions_of(place) if one.encloses)
        if test := next(filter(_lacks_provider, tests), None):
            harm = Harm(SERIOUS, effect, Outcome.SET_COLUMN, grant.field.column)
            yield harm, Site(test.test.path, *test.test.span)


def _lacks_provider(condition: Condition) -> bool:
    test, outcome, _ = condition
    if test.op is Op.NOT:
        return _lacks_provider(Condition(test.part(0), not outcome))
    if test.op is (Op.OR if outcome else Op.AND):
        return any(_lacks_provider(Condition(part, outcome)) for part in test.parts)
    name = last_name(test) or (literal_of(argument(test, 0)) if test.op is Op.CALL else "")
    return not outcome and money.is_provider_set_up(name or "")


def _way_round(project: Project, handler: Handler, grant: Grant) -> Cursor | None:
    effect = grant.effect
    checks = [*handler.before(effect, Action.SIGNATURE_TEST), *goods.confirmations(handler, effect)]
    is_fixed = not grant.field.options and not grant.field.tainted_by(Source.PROVIDER)
    if not checks or not is_fixed or not receipts.follows_payment(handler, effect):
        return None
    others = handler.before(effect, Action.FETCH, Action.OPAQUE, Action.PROCEDURE)
    if any(other.target not in [check.target for check in checks] for other in others):
        return None
    choice, *rest = (branching.way_round(project, check, effect) for check in checks)
    if not choice or any(way != choice for way in rest) or _checks_both_ways(choice, checks):
        return None
    return choice.part(0)


def _checks_both_ways(choice: Cursor, checks: list[Effect]) -> bool:
    """As for two providers."""
    steps = [site for check in checks for site in branching.steps_to(check)]
    spans = (branch.span for branch in choice.parts[1:])
    return all(
        any(site.path == choice.path and start <= site.start < end for site in steps)
        for start, end in spans
    )


def _is_by_id(handler: Handler, effect: Effect, choice: Cursor) -> bool:
    """The test looks for a special id in place of a payment's, and at nothing that is stored."""
    payment, (start, end) = receipts.payment_named(handler, effect), choice.span
    return not any(map(money.is_price, words_in(choice))) and any(
        test.site.path == choice.path and start <= test.site.start < end
        for test in handler.before(effect, Action.VALUE_TEST)
        if test.values and test.values[0].constants
        if any(taint.name in payment for taint in test.keys[0].taints)
    )

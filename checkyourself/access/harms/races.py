"""Money that is tested in one step and moved in another, so that requests side by side all pass."""

from collections.abc import Iterator

from checkyourself.access import branching, flows, goods, ties
from checkyourself.access.goods import Goods
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.credits import repeated_credits
from checkyourself.access.harms.harm import SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.negatives import balance_in, is_debit
from checkyourself.access.receipts import is_captured, payment_named
from checkyourself.access.sign_ups import mentions
from checkyourself.database.columns import may_be_unique
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.languages.shapes import called_name
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, tables
from checkyourself.vocabulary.words import snake


def races(project: Project, handler: Handler) -> Iterator[Harm]:
    if handler.framework == "Convex":
        return  # Each of its mutations is a transaction.
    found = [*_withdrawals(project, handler), *_credits(project, handler)]
    for harm in found or _purchases(project, handler):
        if not ties.is_by_admin(harm.effect) and not _may_be_locked(project, handler, harm):
            yield harm


def _may_be_locked(project: Project, handler: Handler, harm: Harm) -> bool:
    """A transaction that begins after the test does not protect it."""
    if mentions(project, handler, money.LOCKS):
        return True
    tests = list(handler.before(harm.effect, Action.STATE_TEST))
    later = branching.parting(tests[-1], harm.effect)[1][:-1] if tests else ()
    calls = (branching.code_at(project, site) for site in later)
    if any(money.is_transaction(called_name(call)) for call in calls):
        return False
    return mentions(project, handler, money.TRANSACTIONS)


def _purchases(project: Project, handler: Handler) -> Iterator[Harm]:
    """A balance that payments fill is tested, and then lowered whatever it holds by then."""
    for effect in handler.doing(Action.UPDATE) if not _takes_if_enough(handler) else ():
        for field in filter(is_debit, effect.values) if effect.privileged else ():
            name = balance_in(field)
            tested = {snake(taint.last) for taint in flows.tested_rows(handler, effect)}
            is_sold = (table_key(effect.target), snake(name)) in goods.trade(project).columns
            if snake(name) in tested and is_sold and not handler.doing(Action.SIGNATURE_TEST):
                gravity = SERIOUS if money.is_cash(name) else SLIGHT
                yield Harm(gravity, effect, Outcome.OVERDRAW, name)


def _is_tested_again(project: Project, request: Effect) -> bool:
    """It only asks for a payout, and the handler that approves one looks at the balance."""
    return any(
        money.is_funds(taint.last)
        for other in all_handlers(project)
        for write in other.doing(Action.UPDATE)
        if write.target == request.target
        for taint in flows.tested_rows(other, write)
    )


def _withdrawals(project: Project, handler: Handler) -> Iterator[Harm]:
    """The caller's amount is compared with what they have, or is all of it, and is paid out."""
    for effect in handler.doing(Action.INSERT, Action.BILLING):
        if effect.recovering or not effect.privileged or not _pays_out(effect):
            continue
        sent = {
            t.name
            for f in effect.values
            if money.is_sum(f.column)
            for t in f.tainted_by(*FROM_CALLER)
        }
        tests = (
            test for test in handler.before(effect, Action.VALUE_TEST) if test.target == "range"
        )
        is_tested = any(
            not sent.isdisjoint(t.name for t in test.keys[0].taints) and _is_holding(test)
            for test in tests
        )
        is_covered = is_tested or _empties_later(handler, effect)
        if is_covered and not _takes_if_enough(handler) and not _is_tested_again(project, effect):
            yield Harm(SERIOUS, effect, Outcome.WITHDRAW_TWICE)


def _empties_later(handler: Handler, payout: Effect) -> bool:
    """It pays a balance that was read, and only then is that set to zero, whatever it holds."""
    amounts = [t for f in payout.values if money.is_sum(f.column) for t in f.tainted_by(Source.ROW)]
    paid = {
        (read.target, taint.last)
        for read in handler.before(payout, Action.READ)
        if read.tainted_by(Source.SESSION)
        for taint in filter(read.is_source_of, amounts)
    }
    return any(
        (update.target, field.column) in paid and field.constants == ("0",)
        for update in handler.doing(Action.UPDATE)
        if payout in handler.before(update, payout.action)
        for field in update.values
        if all(key.column != field.column for key in update.keys)
    )


def _pays_out(effect: Effect) -> bool:
    if effect.action is Action.BILLING:
        return money.is_cash_out(effect.target)
    kinds = (field.text for field in effect.values if " " not in field.text)
    return any(map(money.is_cash_out, (effect.target, *kinds)))


def _is_holding(test: Effect) -> bool:
    stored = test.values[0].tainted_by(Source.ROW, Source.SESSION)
    return any(taint.name != "row" and not money.is_bound(taint.last) for taint in stored)


def _takes_if_enough(handler: Handler) -> bool:
    """An update that names the balance in its filter tests and takes in one step."""
    keys = (key for effect in handler.doing(Action.UPDATE) for key in effect.keys)
    return bool(handler.doing(Action.PROCEDURE)) or any(money.is_balance(key.name) for key in keys)


def _credits(project: Project, handler: Handler) -> Iterator[Harm]:
    """A payment that the caller names is looked up as used or not, and then credited."""
    if not handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) or any(
        repeated_credits(project, handler)
    ):
        return
    given = [
        grant.effect for grant in goods.grants(project, handler) if grant.goods is Goods.CREDIT
    ]
    given += (e for e in handler.doing(Action.UPDATE) if any(_is_raised(f) for f in e.values))
    for effect in dict.fromkeys(given):
        is_repeatable = payment_named(handler, effect) and not is_captured(handler, effect)
        if (
            is_repeatable
            and flows.tested_rows(handler, effect)
            and not _is_claimed(project, handler, effect)
        ):
            yield Harm(SERIOUS, effect, Outcome.CREDIT_TWICE)


def _is_raised(field: Field) -> bool:
    is_money = money.is_balance(field.column) or money.is_earnings(field.column)
    return is_money and bool(field.tainted_by(Source.SUM))


def _is_claimed(project: Project, handler: Handler, credit: Effect) -> bool:
    """An earlier write can succeed only once, or a database function may see to that."""
    if credit.action is Action.PROCEDURE and any(
        money.is_payment_id(f.name) for f in credit.fields
    ):
        return True
    for write in (*handler.before(credit, Action.UPDATE, Action.INSERT), credit):
        if any(tables.is_state_column(k.column) or money.is_progress(k.column) for k in write.keys):
            return True
        ids = (f.column for f in write.values if money.is_payment_id(f.column))
        if write.action is Action.INSERT and any(
            may_be_unique(project, write.target, id) for id in ids
        ):
            return True
    return False

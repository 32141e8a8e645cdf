"""Payments that are credited twice."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, receipts, ties
from checkyourself.access.columns import holds_people, is_id
from checkyourself.access.goods import Goods
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Harm, Outcome
from checkyourself.database.columns import may_be_unique, unique_names
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, routes
from checkyourself.vocabulary.words import snake


def repeated_credits(project: Project, handler: Handler) -> Iterator[Harm]:
    is_webhook = purpose.is_webhook(handler)
    for effect in handler.doing(Action.UPDATE, Action.PROCEDURE, Action.INSERT):
        of_payments = effect.guards.has(GuardKind.SIGNATURE) or money.is_about_money(handler.route)
        if not (_can_be_asked_again(handler, effect) or (is_webhook and of_payments)):
            continue
        is_presented, named = _is_presented(handler, effect), _balance_raised(project, effect)
        balance = named or (_given_anew(project, handler, effect) if is_presented else "")
        if balance and not _is_recorded(project, handler, effect):
            by_user = effect.guards.signed_in or is_presented or not is_webhook
            gravity = GRAVE if money.is_balance(balance) and by_user else SERIOUS
            yield Harm(gravity, effect, Outcome.CREDIT_AGAIN, balance, is_aside=not named)


def _is_presented(handler: Handler, effect: Effect) -> bool:
    """The buyer names the payment, and can do so again."""
    is_event = routes.is_webhook_route(handler.route)
    is_named = not is_event and bool(receipts.payment_named(handler, effect))
    return is_named and not receipts.is_captured(handler, effect)


def _given_anew(project: Project, handler: Handler, effect: Effect) -> str:
    """What each run adds to: a number of the user's, their time on a plan, or their orders."""
    for grant in (one for one in receipts.bought(project, handler) if one.effect is effect):
        if effect.action is Action.UPDATE or grant.goods is Goods.CREDIT:
            anew = (f for f in effect.values if receipts.grows(f) or receipts.is_term(f))
            is_standing = grant.goods in (Goods.CREDIT, Goods.PLAN)
            return next((field.column for field in anew if is_standing), "")
        ids = [field.column for field in effect.values if _names_payment(field)]
        is_log = money.is_payment_table(effect.target) and grant.goods is Goods.ORDER
        is_once = any(may_be_unique(project, effect.target, id) for id in ids)
        if effect.action is Action.INSERT and not is_log and not is_once:
            return effect.target
    return ""


def repeated_rewards(handler: Handler) -> Iterator[Harm]:
    """A refund or a reward for a row that is then marked as done, and that is never tested."""
    if purpose.is_webhook(handler) or handler.doing(Action.CONFIRM) or ties.may_test_role(handler):
        return
    for credit in handler.doing(Action.UPDATE):
        raised = [
            f for f in credit.values if money.is_spendable(f.column) and f.tainted_by(Source.SUM)
        ]
        if not raised or not credit.privileged or not credit.guards.signed_in:
            continue
        amounts = credit._replace(keys=(), values=tuple(raised))
        reads = (r for r in flows.feeding(handler, amounts) if r.target != credit.target)
        if any(_is_settled_blindly(handler, credit, read) for read in reads):
            yield Harm(SERIOUS, credit, Outcome.CREDIT_AGAIN, raised[0].column)


def _is_settled_blindly(handler: Handler, credit: Effect, read: Effect) -> bool:
    writes = [e for e in handler.doing(Action.UPDATE) if e.target == read.target]
    marks = {
        f.column for e in writes for f in e.values if f.constants and money.is_progress(f.column)
    }
    tested = {t.last for t in flows.tested_rows(handler, credit) if t.table == read.target}
    tested.update(key.column for query in (read, *writes) for key in query.keys)
    is_aimed = read.tainted_by(*FROM_CALLER)
    return bool(marks and is_aimed) and not any(map(money.is_progress, tested))


def _can_be_asked_again(handler: Handler, credit: Effect) -> bool:
    """A payment can be looked up any number of times, but captured only once."""
    asked = (e for e in handler.before(credit, Action.CONFIRM) if not money.is_catalogue(e.target))
    names = (" ".join((effect.target, *(key.text for key in effect.keys))) for effect in asked)
    return any("capture" not in name.lower() for name in names)


def _balance_raised(project: Project, effect: Effect) -> str:
    table = effect.target
    if effect.action is Action.INSERT:
        bought = money.is_purchase(table) and not effect.guards.has(GuardKind.SIGNATURE)
        ids = (field.name for field in effect.values if _names_payment(field))
        counts = money.is_ledger(table) or bought
        return table if counts and not any(may_be_unique(project, table, id) for id in ids) else ""
    if effect.action is Action.PROCEDURE:
        remembers = any(map(_names_payment, effect.fields))
        return table if money.adds(table) and money.is_balance(table) and not remembers else ""
    raised = (field.column for field in effect.values if field.tainted_by(Source.SUM))
    extended = (
        f.name
        for f in effect.values
        if money.is_expiry(f.name) and any(t.last == f.name for t in f.tainted_by(Source.ROW))
    )
    return next(filter(money.is_balance, raised), next(extended, ""))


def _names_payment(field: Field) -> bool:
    return bool(field.tainted_by(Source.PROVIDER, *FROM_CALLER)) and money.is_payment_id(field.name)


def _is_recorded(project: Project, handler: Handler, credit: Effect) -> bool:
    """Whether it first tests a stored status, looks the payment up, or logs it as seen."""
    tested = flows.tested_rows(handler, credit)
    statuses = (taint for taint in tested if "." in taint.name and money.is_progress(taint.last))
    if not all(holds_people(project, taint.table) for taint in statuses):
        return True
    updated = {effect.target for effect in handler.doing(Action.UPDATE)}
    for effect in handler.before(credit, *QUERIES):
        waiting = any(key.constants and money.is_progress(key.column) for key in effect.keys)
        if waiting and effect.target in updated and not holds_people(project, effect.target):
            return True
        ids = (field.column for field in effect.values if _names_payment(field))
        if effect.action is Action.INSERT and any(snake(id) in unique_names(project) for id in ids):
            return True
        in_log = money.is_payment_log(effect.target)
        by_payment = any(
            _names_payment(field) or (in_log and field.taints and is_id(project, effect, field))
            for field in effect.fields
        )
        logs = in_log and effect.action is Action.INSERT
        if by_payment and (logs or any(taint.table == effect.target for taint in tested)):
            return True
    return False

"""Payments that are credited twice."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.columns import holds_people, is_id
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Harm, Outcome
from checkyourself.database.columns import may_be_unique
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money


def repeated_credits(project: Project, handler: Handler) -> Iterator[Harm]:
    is_webhook = purpose.is_webhook(handler)
    for effect in handler.doing(Action.UPDATE, Action.PROCEDURE, Action.INSERT):
        of_payments = effect.guards.has(GuardKind.SIGNATURE) or money.is_about_money(handler.route)
        if not (_can_be_asked_again(handler, effect) or (is_webhook and of_payments)):
            continue
        balance = _balance_raised(project, effect)
        if balance and not _is_recorded(project, handler, effect):
            by_user = effect.guards.signed_in or not is_webhook
            gravity = GRAVE if money.is_balance(balance) and by_user else SERIOUS
            yield Harm(gravity, effect, Outcome.CREDIT_AGAIN, balance)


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
    for effect in handler.before(credit, *QUERIES):
        in_log = money.is_payment_log(effect.target)
        by_payment = any(
            _names_payment(field) or (in_log and field.taints and is_id(project, effect, field))
            for field in effect.fields
        )
        logs = in_log and effect.action is Action.INSERT
        if by_payment and (logs or any(taint.table == effect.target for taint in tested)):
            return True
    return False

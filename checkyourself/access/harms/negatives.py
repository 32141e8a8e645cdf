"""Amounts and quantities from the request that may be below zero."""

import re
from collections.abc import Iterator

from checkyourself.access import goods, purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.harms.prices import own_orders
from checkyourself.access.sign_ups import has_public_users, mentions
from checkyourself.database.files import SQL
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.languages.files import file_info, shipped
from checkyourself.project.facts import Project, fact, lesson
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import money

# How far from a field's name its schema may state a bound.
_NEAR = 120


def negative_amounts(project: Project, handler: Handler) -> Iterator[Harm]:
    if purpose.is_webhook(handler) or purpose.is_for_admins(handler):
        return
    found = (*_debits(project, handler), *_totals(project, handler), *_cart_lines(project, handler))
    for harm, sent in (*found, *_asking_prices(project, handler)):
        if ties.is_trusted(harm.effect) or ties.may_test_role(handler):
            continue
        if not _may_be_bounded(project, handler, sent):
            yield harm._replace(sent=sent.last)


def is_debit(field: Field) -> bool:
    """A balance is set to what was stored, less something."""
    name = balance_in(field)
    if not name or money.is_tally(name) or field.tainted_by(Source.SUM):
        return False
    is_lowered = "decrement" in field.name or field.text.startswith("-")
    return is_lowered or not (field.constants or field.tainted_by(Source.PROVIDER))


def _debits(project: Project, handler: Handler) -> Iterator[tuple[Harm, Taint]]:
    """Taking a negative amount adds to the balance. In a user's own books that harms nobody."""
    writes = handler.doing(Action.UPDATE)
    for effect in (one for one in writes if one.privileged and not one.recovering):
        for field in filter(is_debit, effect.values):
            name = balance_in(field)
            sent = [t for t in field.tainted_by(*CONTROLLED) if money.is_signed_number(t.last)]
            is_held = goods.holds_standing(project, effect) or money.is_wallet_table(effect.target)
            if not sent or not is_held or not _is_relative(handler, effect, field):
                continue
            if goods.sells(project) or _pays_another(writes, effect, sent[0]):
                yield Harm(GRAVE, effect, Outcome.SET_COLUMN, name), sent[0]


def balance_in(field: Field) -> str:
    return next(filter(money.is_funds, field.name.split(".")), "")


def _is_relative(handler: Handler, effect: Effect, field: Field) -> bool:
    """It is no plain setting of the balance, which is another rule's."""
    if "decrement" in field.name or field.text.startswith("-"):
        return True
    tests = handler.before(effect, Action.VALUE_TEST)
    fields = (field, *(one for test in tests for one in test.fields))
    stored = (t for one in fields for t in one.tainted_by(Source.ROW, Source.SESSION))
    return any(money.is_funds(taint.last) for taint in stored)


def _pays_another(writes: list[Effect], debit: Effect, sent: Taint) -> bool:
    return any(
        field.tainted_by(Source.SUM) and sent.name in {taint.name for taint in field.taints}
        for write in writes
        for field in write.values
        if table_key(write.target) == table_key(debit.target) and write.keys != debit.keys
        if not any(key.tainted_by(Source.SESSION) for key in write.keys)
    )


def _totals(project: Project, handler: Handler) -> Iterator[tuple[Harm, Taint]]:
    """A provider refuses a total below zero, but not one that a negative line has only lowered."""
    for effect in handler.doing(Action.CHARGE) or own_orders(project, handler):
        for field in filter(_is_total, effect.values):
            sent = field.tainted_by(*CONTROLLED)
            counts = [t for t in sent if money.is_count(t.last) and t.name.count(".") > 1]
            if counts and not any(money.is_price(taint.last) for taint in sent):
                gravity = SERIOUS if goods.sells(project) else SLIGHT
                yield Harm(gravity, effect, Outcome.SET_PRICE, field.column), counts[0]


def _is_total(field: Field) -> bool:
    is_amount = money.is_amount(field.column) and "items" not in field.name
    return is_amount and bool(field.tainted_by(Source.SUM))


def _cart_lines(project: Project, handler: Handler) -> Iterator[tuple[Harm, Taint]]:
    """The quantity is stored now, and goes into the total at the checkout."""
    for effect in handler.doing(Action.INSERT, Action.UPDATE):
        counts = (f for f in effect.values if money.is_count(f.column) and effect.privileged)
        sent = [t for f in counts for t in f.tainted_by(*CONTROLLED) if money.is_count(t.last)]
        if sent and money.is_cart_table(effect.target) and _charges_for_carts(project):
            yield Harm(SERIOUS, effect, Outcome.SET_PRICE, sent[0].last), sent[0]


@lesson
def _charges_for_carts(project: Project) -> bool:
    return any(
        money.is_cart_table(taint.table) and money.is_count(taint.last)
        for handler in all_handlers(project)
        for charge in handler.doing(Action.CHARGE)
        for field in filter(_is_total, charge.values)
        for taint in field.tainted_by(Source.ROW)
    )


def _asking_prices(project: Project, handler: Handler) -> Iterator[tuple[Harm, Taint]]:
    """A user stores the price now, and it is taken from the balance of whoever buys."""
    for effect in handler.doing(Action.INSERT, Action.UPDATE):
        for field in effect.values if effect.privileged and effect.guards.signed_in else ():
            sent = [t for t in field.tainted_by(*CONTROLLED) if money.is_signed_number(t.last)]
            if not sent or not has_public_users(project):
                continue
            balance = _debited_by(project).get((table_key(effect.target), field.column))
            if balance and not _has_bound(project, field.column):
                yield Harm(SERIOUS, effect, Outcome.SET_COLUMN, balance), sent[0]


@lesson
def _debited_by(project: Project) -> dict[tuple[str, str], str]:
    """The columns whose value is taken from a balance that is worth something, with its name."""
    return {
        (table_key(price.table), price.last): balance_in(field)
        for handler in all_handlers(project)
        for writes in [handler.doing(Action.UPDATE)]
        for debit in writes
        if debit.privileged and debit.tainted_by(Source.SESSION)
        for field in filter(is_debit, debit.values)
        for price in field.tainted_by(Source.ROW)
        if table_key(price.table) != table_key(debit.target) and _is_relative(handler, debit, field)
        if goods.holds_standing(project, debit) or money.is_wallet_table(debit.target)
        if goods.sells(project) or _pays_another(writes, debit, price)
        if not mentions(project, handler, money.CLAMPS)
    }


def _may_be_bounded(project: Project, handler: Handler, sent: Taint) -> bool:
    """It is compared with anything but what is stored, or a schema may hold it in."""
    for test in handler.doing(Action.VALUE_TEST):
        is_of_it = any(f"{sent.name}.".startswith(f"{t.name}.") for t in test.keys[0].taints)
        is_own = any(t.name == sent.name for t in test.keys[0].taints) or test.target == "call"
        is_stored = any(field.tainted_by(Source.ROW, Source.SESSION) for field in test.values)
        if is_of_it and is_own and not is_stored:
            return True
    return mentions(project, handler, money.CLAMPS) or _has_bound(project, sent.last)


@fact
def _has_bound(project: Project, name: str) -> bool:
    word = re.compile(rb"\b" + re.escape(name.encode()) + rb"\b")
    for path in (*shipped(project, project.with_suffix(*CODE)), *project.with_suffix(*SQL)):
        text = project.text(path)
        around = (text[max(0, at.start() - _NEAR) : at.end() + _NEAR] for at in word.finditer(text))
        if any(map(money.LOWER_BOUND.search, around)) and _may_bind_server(project, path):
            return True
    return False


def _may_bind_server(project: Project, path: str) -> bool:
    """A form's own bound holds no caller in, but a schema may be shared with the server."""
    is_page = not path.endswith(SQL) and file_info(project, path).is_in_interface
    return not is_page or "schema" in path or "valid" in path

"""Prices that the buyer sets."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project, fact
from checkyourself.rules.handlers import meaning
from checkyourself.rules.handlers.meaning import P0, P1, P2
from checkyourself.rules.handlers.report import Subject, handler_check, reach
from checkyourself.vocabulary.words import Words

CLIENT_PRICE = Rule(
    id="client-sets-price",
    title="The buyer chooses the price",
    severity=Severity.P0,
    surface="S04",
    risk="The amount to charge comes from the request, and a buyer can change it to one cent "
    "before it is sent.",
    fix="Send only what is being bought, and look up its price on the server.",
    verify="Repeat a checkout request with a lower amount. The charge should be the real price.",
    fires_on="A charge or checkout whose amount is a request value. It is P1 where that value is "
    "only called an amount. Also an order that is saved with the buyer's total: P1, or P2 if no "
    "handler takes payments.",
    quiet_on="Price ids, quantities, donations, tips and top-ups, and an amount that is compared "
    "with a stored one.",
    concept="never trusting the browser with a price",
)

_is_amount = Words(
    "^(?:unit_|total_|transaction_|order_|gross_)?amount(?:_decimal|(?:_in)?_cents)?$ "
    "^(?:unit|total)_price$ ^price_amount$ ^value$ ^(?:grand_)?total$"
)
_is_sale = Words("^(?:orders?|bookings?|reservations?|purchases?)$")
_is_buyer = Words("^(?:user|customer|buyer|guest)(?:_id)?$")
_is_price = Words("price prices cost total subtotal fee precio prix preco")
_is_sum = Words("amount monto montant valor")
_is_bound = Words("min max cap")
_is_identifier = Words("ids? key type name")
_is_voluntary = Words(
    r"donat\w+ tips? top_?up deposit wallet recharge contribut\w+ funds? pledge giving"
)
_is_funds = Words("balance wallet")


@fact
def takes_payments(project: Project) -> bool:
    return any(handler.doing(Action.CHARGE) for handler in all_handlers(project))


@handler_check(CLIENT_PRICE)
def chosen_prices(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    for effect in handler.doing(Action.CHARGE) or _own_orders(handler):
        field = next((f for f in effect.values if _is_amount(f.column) and _sent_price(f)), None)
        if field is None or meaning.is_trusted(handler, effect) or _is_by_choice(handler, effect):
            continue
        tests = meaning.tests_of(handler, effect, field)
        if any(_is_price_test(test) for test in tests if _sent_price(test.keys[0])):
            continue
        name = _sent_price(field)
        if not _is_price(name) and _names_nothing_bought(effect) and _tops_up(subject.project):
            continue
        if effect.action is Action.CHARGE:
            verb, severity = "charges", P0 if _is_price(name) else P1
        else:
            verb, severity = (
                f"saves in `{effect.target}`",
                P1 if takes_payments(subject.project) else P2,
            )
        yield subject.finding(
            CLIENT_PRICE,
            effect,
            f"{verb} whatever `{name}` the buyer sends",
            f"`{name}` from the request becomes `{field.column}`",
            subject=(reach(effect),),
            severity=severity,
        )
        return


def _own_orders(handler: Handler) -> list[Effect]:
    """Orders that buyers place for themselves, as opposed to those that a seller enters."""
    if (
        handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST)
        or meaning.may_test_role(handler)
        or meaning.is_webhook(handler)
    ):
        return []
    return [
        effect
        for effect in handler.doing(Action.INSERT)
        if effect.privileged
        and _is_sale(effect.target)
        and not meaning.is_admin_route(handler.route)
        if not effect.guards.attempted
        or any(
            _is_buyer(f.name.partition(".")[0]) and f.tainted_by(Source.SESSION)
            for f in effect.values
        )
    ]


def _is_price_test(test: Effect) -> bool:
    """A comparison with a list of prices, or with one that is stored."""
    stored = [taint.last for field in test.values for taint in field.tainted_by(Source.ROW)]
    return test.target == "member" or any(not _is_bound(name) for name in stored)


def _sent_price(field: Field) -> str:
    names = (taint.last for taint in field.tainted_by(*CONTROLLED))
    return next((n for n in names if (_is_price(n) or _is_sum(n)) and not _is_identifier(n)), "")


def _is_by_choice(handler: Handler, charge: Effect) -> bool:
    """A donation or a top-up, where the payer is meant to pick the amount."""
    said = (
        text
        for field in charge.values
        for text in (field.name, field.text, meaning.chosen_name(field))
    )
    tables = (effect.target for effect in handler.doing(*QUERIES))
    if _credits_what_is_paid(charge):
        return True
    return any(map(_is_voluntary, (handler.route, *said, *tables)))


def _credits_what_is_paid(charge: Effect) -> bool:
    paid = {_sent_price(field) for field in charge.values if _is_amount(field.column)}
    credited = (field for field in charge.values if meaning.is_balance(field.column))
    return any(meaning.chosen_name(field) in paid - {""} for field in credited)


def _names_nothing_bought(charge: Effect) -> bool:
    sent = (taint.last for taint in charge.tainted_by(*CONTROLLED))
    return all(_is_sum(name) or meaning.is_identity(name) or name == "currency" for name in sent)


@fact
def _tops_up(project: Project) -> bool:
    """Whether some handler adds what was paid to a balance."""
    return any(
        _is_funds(field.column)
        and field.tainted_by(Source.SUM)
        and field.tainted_by(Source.PROVIDER, *CONTROLLED)
        for handler in all_handlers(project)
        if handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST)
        for effect in handler.doing(Action.UPDATE)
        for field in effect.values
    )

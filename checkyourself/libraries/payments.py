"""Payment providers' SDKs."""

from checkyourself.dataflow.effects import Action, Field
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import data, primary
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import External, Object, Value
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.money import costs_money
from checkyourself.vocabulary.words import Words, snake

_asks_to_pay = Words(
    "checkout payment_?intents? charges? orders? payment_links? transactions? preferences? "
    "setup_intents? ^payments?(?:_api)?$"
)
_changes_billing = Words(
    "refunds? transfers? payouts? subscriptions? subscription_items coupons? promotion_codes? "
    "prices? products? invoices? accounts? account_links? payment_methods? balance_transactions?"
)
_is_customer = Words("customers? portal")
_opens_dashboard = Words("portal login_link account_links?")
_reads = Words("^retrieve ^get ^fetch ^list ^search ^verify ^capture ^find ^auto_paging ^status$")
# Some SDKs name the verb and the resource in one method, as in `createTransaction`.
_FLAT = Regex(
    r"(?:pg_?)?(create|get|fetch|verify|cancel)_(\w+?)(?<!_url)(?<!_event)(?<!_signature)"
)


def provider(call: Call) -> Value | None:
    *_, owner, resource, method = ["", "", *call.name.split(".")]
    resource = f"{owner}.{resource}" if snake(resource).startswith("session") else resource
    if not _is_known(resource):
        if not (flat := _FLAT.fullmatch(snake(method))) or not _is_known(flat[2]):
            return None
        method, resource = flat[1], flat[2]
    target = f"{resource}.{method}".lstrip("?")
    fields = _fields(call, resource)
    if _reads(method) or method.endswith(("CaptureRequest", "GetRequest")):
        call.interp.record(Action.CONFIRM, target, call.site, fields)
    elif _opens_dashboard(target):
        call.interp.record(Action.PORTAL, target, call.site, fields)
    elif _asks_to_pay(resource) and not costs_money(method):
        call.interp.record(Action.CHARGE, target, call.site, (), fields)
        if method.endswith("CreateRequest"):  # PayPal's SDK is given the order in a later call.
            return External("paypal.orders")
    elif _changes_billing(resource) or costs_money(method) or method in ("del", "delete"):
        call.interp.record(Action.BILLING, target, call.site, (), fields)
    return data(Source.PROVIDER, snake(resource))


def _is_known(resource: str) -> bool:
    is_other = snake(resource) in ("events", "event", "balance")
    return (
        _asks_to_pay(resource) or _changes_billing(resource) or _is_customer(resource) or is_other
    )


def _fields(call: Call, resource: str) -> tuple[Field, ...]:
    if isinstance(primary(call.argument(0)), Object) or not call.arguments:
        return call.fields()
    return (
        as_field(f"{snake(resource).removesuffix('s')}_id", call.argument(0)),
        *call.fields(1),
    )

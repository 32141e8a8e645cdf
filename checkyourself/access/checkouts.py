"""Whether a checkout can take money: its providers, its waits and its calls that may charge."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.access.browser.actions import (
    Actions,
    actions_of,
    is_request,
    promise_of,
    promise_settled_by,
)
from checkyourself.access.browser.events import captions_of, runners_of, topic_of, triggers_of
from checkyourself.access.browser.writes import is_database_call
from checkyourself.access.wording import (
    is_said_near,
    labels_of,
    own_function,
    says,
    screens_of,
    words_in,
)
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins, uses_of
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.shapes import (
    argument,
    call_given,
    called_name,
    literal_of,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import payments as words

_MAX_USES = 10
_PROVIDERS = (
    "stripe paypal razorpay paystack flutterwave braintree adyen mollie mercadopago lemonsqueezy "
    "paddle squareup midtrans xendit cashfree phonepe paytm payu safaricom daraja sslcommerz "
    "khalti esewa vnpay yookassa iyzico asaas pagseguro revenuecat ethers web3"
).split()
_PROVIDER_WORDS = Keywords(*_PROVIDERS, ignore_case=True)
PROVIDER = Regex(rf"(?i)(?:\b|_)(?:{'|'.join(_PROVIDERS)})(?:\b|_)".encode(), linear=True)


def place_of_pretence(function: Cursor, actions: Actions) -> Cursor:
    """The wait that stands in for the payment or, with none, the function."""
    pause = next(pauses_of(actions), None)
    return pause if pause and pause.text in ("await", "new") else function


def pauses_of(actions: Actions) -> Iterator[Cursor]:
    """Its waits for nothing, each as the function's own call. One in a loop waits for an answer."""
    for call in actions.calls:
        name, steps = called_name(call.code), [call]
        if name not in ("setTimeout", "sleep") or own_function(call.code.part(0)):
            continue
        while frame := steps[-1].frame:
            steps.append(frame.call)
        around = [above for step in steps for above in step.code.ancestors()]
        woken = origins(call.only(argument(call.code, 0) or call.code))
        promises = (*(promise_settled_by(o.code) for o in woken), *map(promise_of, around))
        pause = call.code if name == "sleep" else next(filter(None, promises), None)
        if pause and Op.LOOP not in [above.op for above in (*around, *pause.ancestors())]:
            is_own = actions.functions[0].code.holds(pause)
            yield pause if is_own else steps[-1].code


def is_delayed(code: Cursor) -> bool:
    """Whether it is in a timer's callback, or in a helper that one calls."""
    function = code.around(Op.FUNCTION)
    places = (code, *islice(uses_of(function), _MAX_USES)) if function else (code,)
    around = (above for place in places for above in (place, *place.ancestors()))
    return any(called_name(call_given(above)) == "setTimeout" for above in around)


def may_charge(outward: Value) -> bool:
    call = outward.code
    if call.op is not Op.CALL:
        return call.op is Op.ASSIGN
    if is_database_call(call):
        return False
    address = argument(call, 0)
    named = (package_of(call), *words_in(call.part(0)), *(words_in(address) if address else ()))
    if any(PROVIDER.search(word.encode()) for word in named):
        return True
    is_sent = (
        call.text == "await" or is_request(call) or called_name(call) in ("invoke", "post", "then")
    )
    is_unknown = names_provider(call.project) and not literal_of(address)
    return is_sent and (is_unknown or any(map(words.names_charge, named)))


def is_free_checkout(function: Cursor, settles: bool) -> bool:
    """Whether a customer starts it in order to pay, and nothing that then runs may charge them."""
    handler = next((f for f in runners_of(function.part(1)) if any(triggers_of(f))), None)
    if handler is None or any(map(may_charge, actions_of(handler, whole=True).outward)):
        return False
    if settles:
        return not hears_of_payment(function, by_path=False)
    asks_for_card = is_said_near(handler, words.CARD_FIELDS)
    is_form = any(trigger.is_submission for trigger in triggers_of(handler))
    return any(map(words.is_paying_button, captions_of(handler))) or (
        asks_for_card and is_form and any(map(words.is_paying, topic_of(handler)))
    )


def hears_of_payment(function: Cursor, by_path: bool = True) -> bool:
    """Whether it is a callback, a webhook or a screen for staff."""
    runners = list(runners_of(function.part(1)))
    labels = (label for runner in runners for label in labels_of(runner))
    return any(
        map(words.is_report_of_payment, (*labels, *(screens_of(function) if by_path else ())))
    )


@fact
def names_provider(project: Project) -> bool:
    """Whether the code names one. A package that is only installed takes no money."""
    pages = shipped(project, project.containing(_PROVIDER_WORDS, (".html",)))
    scripts = shipped(project, project.containing(_PROVIDER_WORDS, CODE))
    return any(PROVIDER.search(without_comments(project.text(page))) for page in pages) or any(
        says(project, path, PROVIDER) for path in scripts
    )

"""Payments that reach a server, and still take no money."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.code import is_live, shows, source_showing
from checkyourself.access.browser.nodes import (
    call_of,
    conditions_above,
    depends_on_environment,
    function_around,
    names_around,
    text_of,
    words_in,
)
from checkyourself.access.operations import is_server_code, serves_users
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.files import shipped
from checkyourself.languages.syntax import CODE, Source, parse
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.rules.browser.simulated import SIMULATED_FEATURE_SHIPPED, simulated_payment
from checkyourself.rules.checks import file_check

_PAYMENT_WORDS = Keywords("payment", ignore_case=True)
_MOCK_WORDS = Keywords("await mock", "await fake", "await simulate")
_PROVIDERS = (
    "stripe paypal razorpay paystack flutterwave braintree adyen mollie mercadopago lemonsqueezy "
    "paddle squareup midtrans xendit cashfree phonepe paytm payu safaricom daraja sslcommerz "
    "khalti esewa vnpay yookassa iyzico asaas pagseguro revenuecat ethers web3"
).split()
_PROVIDER_WORDS = Keywords(*_PROVIDERS, ignore_case=True)
_PROVIDER = Regex(rf"(?i)(?:\b|_)(?:{'|'.join(_PROVIDERS)})(?:\b|_)".encode(), linear=True)
_MARKS_PAID = Regex(
    rb"""(?i)status["'\]]* *[:=] *["'](?:paid|success|succeeded|completed)["']""", linear=True
)
_ADMITS = Regex(r"(?i)(?://|#) *(?:\S+ +){0,3}(?:simul|mock|fake)\w* +(?:\w+ +){0,3}payment")
_TELLS_CUSTOMER = Regex(r"(?i)payment (?:was )?successful")
# Such a function hears of a payment that was made elsewhere.
_HEARS = frozenset(
    "success callback verify confirm webhook record admin mark approve return status".split()
)
_CALLS_MOCK = Regex(
    rb"await ((?:mock|fake|simulate)\w*(?:Payment|Checkout|Purchase)\w*)\(", linear=True
)
_ON_PURPOSE = Regex(r"(?i)mock|fake|simul|test|demo|dev|sandbox")


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=(*SCRIPT, *PYTHON), keywords=_PAYMENT_WORDS)
def payments_with_no_provider(project: Project, path: str) -> Iterator[Finding]:
    marks = _MARKS_PAID.finditer(project.text(path)) if serves_users(project, path) else []
    source = parse(project, path) if marks and not _has_provider(project) else None
    if source is None:
        return
    nodes = filter(None, (source.root.named_descendant_for_byte_range(*m.span()) for m in marks))
    for function in dict.fromkeys(filter(None, map(_pretending_function, nodes))):
        if _runs(project, source, function):
            yield simulated_payment(source, function)


@file_check(SIMULATED_FEATURE_SHIPPED, suffixes=SCRIPT, keywords=_MOCK_WORDS)
def calls_of_mock_payments(project: Project, path: str) -> Iterator[Finding]:
    source = source_showing(project, path, _CALLS_MOCK)
    if source is None:
        return
    for match in _CALLS_MOCK.finditer(source.text):
        name = source.root.named_descendant_for_byte_range(*match.span(1))
        call = call_of(name) if name else None
        if call is None or any(conditions_above(call)):
            continue
        if not any(map(_ON_PURPOSE.search, names_around(call))) and is_live(project, source, call):
            yield simulated_payment(source, call)


def _pretending_function(mark: Node) -> Node | None:
    """The function around a paid status, if it says that it has just taken the payment."""
    function = function_around(mark)
    if function is None or mark.type == "comment" or depends_on_environment(mark):
        return None
    code, words = text_of(function), set(words_in(" ".join(names_around(mark))))
    takes_payment = words & {"pay", "payment", "checkout"} and not words & _HEARS
    pretends = _ADMITS.search(code) or (takes_payment and _TELLS_CUSTOMER.search(code))
    return function if pretends else None


def _runs(project: Project, source: Source, function: Node) -> bool:
    """A browser function that sends nothing at all is reported with the other idle handlers."""
    if ships_to_browser(project, source.path):
        return "setTimeout" not in text_of(function) and is_live(project, source, function)
    return is_server_code(project, source.path)


@fact
def _has_provider(project: Project) -> bool:
    """Whether the code names one. A package that is only installed takes no money."""
    mentions = shipped(project, project.containing(_PROVIDER_WORDS, (*CODE, ".html")))
    return any(shows(project, path, _PROVIDER) for path in mentions)

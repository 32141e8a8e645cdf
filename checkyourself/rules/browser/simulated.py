"""Payments, forms and sign-ins that report success and do nothing."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.code import BROWSER_CODE, is_live, shows, source_showing
from checkyourself.access.browser.effects import carries_data
from checkyourself.access.browser.forms import HANDLER_WORDS, IdleHandler, idle_handlers, is_claim
from checkyourself.access.browser.nodes import (
    CALLS,
    callee_of,
    holds,
    last_name,
    names_around,
    parts_of,
    text_of,
    unformatted,
    words_in,
)
from checkyourself.languages.syntax import Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.browser.sign_in import MOCK_AUTH_SHIPPED, accepts_any_password, signs_in
from checkyourself.rules.checks import file_check

SIMULATED_FEATURE_SHIPPED = Rule(
    id="simulated-feature-shipped",
    title="A form reports success and sends nothing",
    severity=Severity.P1,
    surface="S03",
    risk="People are told that it worked, and what they entered is lost.",
    fix="Send the data to a server and report success only when it answers, or remove the form "
    "until it works.",
    verify="Submit the form: the network tab shows a request, and the data arrives. With the "
    "network off, the form shows an error.",
    fires_on="A timer or a mock in place of a payment. Code that marks its own payment as made, in "
    "a project with no payment provider. A handler that says a payment, message, order, upload or "
    "sign-up went through while none of its calls can leave the browser. P2 where it only claims "
    "to have saved something.",
    quiet_on="A handler with any call that may reach a server. Apps that keep their data in the "
    "browser. Random ids, and a comment alone.",
    concept="Telling a prototype's placeholders from working features",
)

_DELIVERED = Regex(
    r"(?i)\bsent\b|sent\(|submitted|subscri|received|confirmed|placed|booked|thank|gracias|obrigad"
    r"|merci|grazie|enviad|envoy|inviat|gesendet|terkirim|account created|registered|get back"
)
_SENT = Regex(r"(?i)\bsent\b|^set(?:Is)?Sent\(")
_REACHING_OUT = frozenset(
    "contact contacto contato newsletter feedback inquiry enquiry booking waitlist rsvp "
    "forgot".split()
)
_CONTACT_FIELDS = Regex(rb"""type=.(?:email|tel)\b|keyboardType=.email|name=.(?:email|phone)\b""")
_FORM_STATE = frozenset("form error errors status message success".split())
_PAYING = frozenset("pay payment checkout purchase donate donation withdraw withdrawal".split())
_PAID = Regex(r"(?i)^set.*success|pa(?:y|id|g[oa]|iement)|order|pedido|purchase|donat|withdraw")
_CARD_FIELDS = Regex(rb"(?i)card_?number|\bcv[vc]\b")
_PAYMENT = "payment|pagamento|pago|paiement|checkout|charge"
_FAKE_WORDS = Keywords("simul", "mock", "fake", ignore_case=True)
_SAID_TO_BE_FAKE = Regex(
    rb"(?i)//[^\n]*\b(?:simul|mock|fake)\w* +(?:\w+ +){0,3}(?:%s|process|delay|API)"
    % _PAYMENT.encode(),
    linear=True,
)
_NAMES_PAYMENT = Regex(f"(?i){_PAYMENT}")
_TAKES_ORDER = Regex(r"(?i)submit|pay|order|checkout")
_ANY_REQUEST = Regex(rb"(?i)fetch\(|axios|invoke\(|api\.|service\.|stripe", linear=True)
_CHARGES = Regex(r"(?i)stripe\.\w+\(|(?:fetch|invoke|post)\(.{0,80}(?:pay|checkout|charge|stk)")


@file_check(
    SIMULATED_FEATURE_SHIPPED, MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=HANDLER_WORDS
)
def simulated_features(project: Project, path: str) -> Iterator[Finding]:
    may_admit = project.contains(path, _FAKE_WORDS)
    source = source_showing(project, path, _SAID_TO_BE_FAKE) if may_admit else None
    stand_ins = list(_payment_stand_ins(project, source)) if source else []
    for node in stand_ins:
        if source and is_live(project, source, node):
            yield simulated_payment(source, node)
    for handler in idle_handlers(project, path):
        if any(holds(handler.node, node) for node in stand_ins):
            continue
        judge = accepts_any_password if signs_in(handler) else _judge
        finding = judge(project, handler)
        if finding and is_live(project, handler.source, handler.node):
            yield finding


def _payment_stand_ins(project: Project, source: Source) -> Iterator[Node]:
    """Each wait or success message that a comment calls a payment, with no charge after it."""
    for match in _SAID_TO_BE_FAKE.finditer(source.text):
        comment = source.root.named_descendant_for_byte_range(*match.span())
        if comment is None or comment.type != "comment":
            continue
        named = _NAMES_PAYMENT.search(text_of(comment))
        if not named and not _drops_card_details(project, source, comment):
            continue
        row = comment.start_point.row
        rest = [node for node in parts_of(comment.parent) if node.end_point.row >= row]
        if (
            rest
            and _waits_or_claims(rest[0])
            and not any(_CHARGES.search(text_of(n)) for n in rest)
        ):
            yield rest[0]


def _drops_card_details(project: Project, source: Source, node: Node) -> bool:
    """Whether a checkout asks for a card's security code, and has nowhere to send it."""
    names = " ".join(names_around(node))
    return (
        bool(_TAKES_ORDER.search(names.partition(" ")[0]))
        and not _PAYING.isdisjoint(words_in(f"{source.path} {names}"))
        and shows(project, source.path, _CARD_FIELDS)
        and not shows(project, source.path, _ANY_REQUEST)
    )


def _waits_or_claims(statement: Node) -> bool:
    if statement.type != "expression_statement":
        return False
    call = statement.named_children[0]
    return "setTimeout(" in text_of(call) or (call.type in CALLS and is_claim(call))


def _judge(project: Project, handler: IdleHandler) -> Finding | None:
    claim, source = " ".join(handler.claims), handler.source
    if not claim or not handler.answers_the_user:
        return None
    takes_money = shows(project, source.path, _CARD_FIELDS) or (
        handler.waits and _PAID.search(claim)
    )
    if takes_money and not _PAYING.isdisjoint(handler.topic) and "save" not in handler.name.lower():
        return simulated_payment(source, handler.node)
    severity = _severity(project, handler, claim)
    if severity is None:
        return None
    return SIMULATED_FEATURE_SHIPPED.finding(
        source.locate(handler.node),
        unformatted(claim),
        severity=severity,
        place=handler.name,
        cause="Their handlers show a success message and make no request.",
    )


def _severity(project: Project, handler: IdleHandler, claim: str) -> Severity | None:
    """P1 where someone waits for an answer. A quiz or a local to-do list loses nothing."""
    only_sets_flags = all(said.startswith("set") for said in handler.claims)
    reaches_out = not _REACHING_OUT.isdisjoint(handler.topic)
    says_sent = _SENT.search(claim)
    if only_sets_flags and not (
        reaches_out or says_sent or handler.waits or handler.discards_input
    ):
        return None
    asks_how_to_answer = shows(project, handler.source.path, _CONTACT_FIELDS)
    signs = (reaches_out, asks_how_to_answer, _DELIVERED.search(claim))
    if any(carries_data(call) and not _is_form_state(call) for call in handler.effects.kept):
        return Severity.P1 if all(signs) else None
    if sum(map(bool, signs)) >= 2 or handler.takes_a_file or (says_sent and not only_sets_flags):
        return Severity.P1
    return None if only_sets_flags and not handler.waits else Severity.P2


def _is_form_state(call: Node) -> bool:
    return not _FORM_STATE.isdisjoint(words_in(last_name(callee_of(call))))


def simulated_payment(source: Source, node: Node) -> Finding:
    return SIMULATED_FEATURE_SHIPPED.finding(
        source.locate(node),
        "payment",
        title="A payment is only simulated",
        risk="Customers are told that they paid, and no money moves.",
        fix="Take the payment through a provider, such as Stripe Checkout, and confirm it from "
        "the provider's webhook. Until then, remove the payment form.",
        cause="No payment provider is called.",
    )

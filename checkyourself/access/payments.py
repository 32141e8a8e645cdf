"""Code that says that a payment was made, and takes no money."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from checkyourself.access.browser.actions import (
    actions_of,
)
from checkyourself.access.browser.events import captions_of, runners_of
from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.checkouts import (
    hears_of_payment,
    is_delayed,
    is_free_checkout,
    names_provider,
    pauses_of,
    place_of_pretence,
)
from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.operations import is_server_code, serves_users
from checkyourself.access.wording import (
    own_function,
    says,
    words_in,
)
from checkyourself.frameworks.flows import origins
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import (
    call_of,
    conditions_of,
    field_of,
    is_literal,
    key_of,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import payments as words
from checkyourself.vocabulary.messages import says_success
from checkyourself.vocabulary.money import is_paid_status
from checkyourself.vocabulary.secrets import is_random

PAYMENT_WORDS = Keywords(
    *("payment", "pagamento", "pago ", "paiement", "checkout", "cvv", "cvc", '"paid"', "'paid'"),
    *("transactionId", "transaction_id"),
    ignore_case=True,
)
# A paid status, a word to the customer, a receipt that is made up, or a wait.
_SIGN = sign(
    r"""(?i)status["'\]]*~[:=]~["'](paid|success|succeeded|completed)["']"""
    rf"|({words.TELLS_PAID})|((?:transaction|payment|txn)_?id)\W{{1,3}}[^\n]*(?:random|now\(|uuid)"
    r"|(setTimeout)\(|await (\w+)\(~[\d_]{3,}~\)"
)
# A hint counts only with such a word within so many bytes, which spares large libraries a parse.
_OF_PAYING = Regex(
    rb"(?i)\bpa(?:y|id|g[oa]|iement)|payment|checkout|cv[vc]|transaction_?id", linear=True
)
_NEAR = 4000
_WAIT = sign(r"setTimeout|await \w+\(~[\d_]{3,}~\)")
_CALLS_MOCK = Regex(
    rb"await ((?:mock|fake|simulate)\w*(?:Payment|Checkout|Purchase)\w*)\(", linear=True
)


class Pretence(NamedTuple):
    location: Location
    # False where only a name or a made-up receipt speaks for it.
    is_sure: bool


def pretended_payments(project: Project, path: str) -> Iterator[Pretence]:
    if not serves_users(project, path):
        return
    found: dict[Cursor, Pretence | None] = {}
    if _is_worth_reading(project, path):
        for hint in near(project, path, _SIGN):
            for function in runners_of(hint) if _is_of_payment(hint) else ():
                if function not in found:
                    found[function] = _judged(function, hint)
                if found[function]:
                    break
    yield from filter(None, found.values())
    yield from _calls_of_mocks(project, path)


def _is_worth_reading(project: Project, path: str) -> bool:
    """Beside a provider, only a wait in the browser shows a payment to be pretended."""
    text = project.text(path)
    hints = _SIGN.finditer(text)
    around = (text[max(0, hint.start() - _NEAR) : hint.end() + _NEAR] for hint in hints)
    if not any(map(_OF_PAYING.search, around)):
        return False
    if names_provider(project):
        return bool(_WAIT.search(text)) and ships_to_browser(project, path)
    return is_server_code(project, path) or ships_to_browser(project, path)


def _is_of_payment(hint: Cursor) -> bool:
    """A wait says nothing by itself, so it is followed up only in the code of a checkout."""
    if hint.op is not Op.NAME or words.is_receipt_field(hint.text):
        return True
    return says(hint.project, hint.path, words.CARD_FIELDS) or any(
        words.is_paying(word)
        for function in islice(runners_of(hint), 2)
        for word in chain(words_in(function), captions_of(function))
    )


def _judged(function: Cursor, hint: Cursor) -> Pretence | None:
    project = function.project
    in_browser = ships_to_browser(project, function.path)
    has_provider = names_provider(project)
    if not in_browser and (has_provider or not is_server_code(project, function.path)):
        return None
    actions = actions_of(function, whole=True)
    code = list(actions.code())
    tells = any(inner.op is Op.TEXT and words.tells_paid(inner.text) for inner in code)
    marks = [inner for inner in code if _marks_paid(inner, tells)]
    receipts = [inner for inner in code if _is_made_up_receipt(inner)]
    successes = (
        c
        for c in code
        if c.op in (Op.TEXT, Op.NAME) and says_success(c.text) and not own_function(c)
    )
    waits = any(pauses_of(actions)) or any(map(is_delayed, (*marks, *receipts, *successes)))
    settles = bool(marks or tells or receipts)
    is_sure = in_browser and waits and is_free_checkout(function, settles)
    if not is_sure:
        settled = marks or [receipt for receipt in receipts if waits and _reports_success(receipt)]
        if has_provider or not settled or all(map(_follows_an_answer, settled)):
            return None
        is_sure = tells or waits or any(map(_is_left_to_chance, settled))
        if not (is_sure or receipts) or hears_of_payment(function):
            return None
    runs = is_live(function) if in_browser else not runs_only_in_development(hint)
    return Pretence(place_of_pretence(function, actions).location, is_sure) if runs else None


def _marks_paid(code: Cursor, is_payment: bool) -> bool:
    status = literal_of(code) or ""
    if not is_paid_status(status) or not key_of(code).lower().endswith("status"):
        return False
    change = code.around(Op.CALL, Op.ASSIGN, Op.DECLARE, Op.RETURN) or code
    return is_payment or status.lower() == "paid" or any(map(words.names_payment, words_in(change)))


def _is_made_up_receipt(code: Cursor) -> bool:
    holder = code.parent
    name = key_of(code) or (
        last_name(holder.part(0)) if holder and code.is_part(Op.DECLARE, 1) else ""
    )
    if not words.is_receipt_field(
        name or (last_name(holder.part(0)) if holder and code.is_part(Op.ASSIGN, 1) else "")
    ):
        return False
    return any(is_random(word) or word == "now" for word in words_in(code))


def _reports_success(receipt: Cursor) -> bool:
    result = receipt.around(Op.OBJECT)
    return result is not None and is_literal(field_of(result, "success"), "true")


def _follows_an_answer(mark: Cursor) -> bool:
    """Whether it depends on an outcome that comes from elsewhere."""
    function = mark.around(Op.FUNCTION)
    tests = (
        c.test for c in conditions_of(mark) if c.encloses and function and function.holds(c.test)
    )
    return any(
        any(map(words.is_outcome, words_in(test))) and not _is_random(test) for test in tests
    )


def _is_left_to_chance(mark: Cursor) -> bool:
    return any(_is_random(condition.test) for condition in conditions_of(mark))


def _is_random(test: Cursor) -> bool:
    values = (origin.code for name in test.walk() if name.op is Op.NAME for origin in origins(name))
    return any("random" in words_in(code) for code in (test, *values) if code.op is not Op.FUNCTION)


def _calls_of_mocks(project: Project, path: str) -> Iterator[Pretence]:
    for name in near(project, path, _CALLS_MOCK) if may_reach_browser(project, path) else ():
        call = call_of(name)
        if call is None or any(condition.encloses for condition in conditions_of(call)):
            continue
        function = own_function(name)
        if is_live(call) and not (function and _judged(function, function.part(1))):
            yield Pretence(call.location, is_sure=False)

"""Payments, refunds and payouts that are recorded beside a real provider, which is never asked."""

from collections.abc import Iterator

from checkyourself.access.browser.actions import actions_of
from checkyourself.access.browser.liveness import is_live
from checkyourself.access.checkouts import PROVIDER, may_charge, names_provider
from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.handlers import entry_files, handlers_in
from checkyourself.access.operations import serves_users
from checkyourself.access.sites import first_line
from checkyourself.access.wording import with_helpers, words_in
from checkyourself.dataflow.effects import Action, Effect, Field
from checkyourself.dataflow.guards import GuardKind
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info
from checkyourself.languages.importers import importers_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import called_name, conditions_of, key_of, string_around
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.vocabulary import payments as words
from checkyourself.vocabulary.secrets import is_random

ID_WORDS = Keywords(*(f"{q}{p}_" for q in "\"'`" for p in (*words.ISSUED_IDS, *words.ANY_IDS)))
SETTLING_WORDS = Keywords("refunded", "released", "paid_out", ignore_case=True)
_MADE_UP_ID = sign(
    rf"""["'`]((?:{"|".join((*words.ISSUED_IDS, *words.ANY_IDS))})_)[a-z_]*(?:\$?\{{|["']~\+)"""
)
_ASKS_ELSEWHERE = (
    *(Action.BILLING, Action.CHARGE, Action.CONFIRM, Action.OPAQUE, Action.PROCEDURE),
    Action.SIGNATURE_TEST,
)


def invented_ids(project: Project, path: str) -> Iterator[Location]:
    """Ids that only a provider can issue, made from the clock or by chance."""
    if not serves_users(project, path) or file_info(project, path).is_for_development:
        return
    judged = set()
    for start in near(project, path, _MADE_UP_ID):
        made = string_around(start).holder(Op.ARITHMETIC) or string_around(start)
        function = made.around(Op.FUNCTION)
        is_made_up = any(is_random(word) or word in ("now", "time") for word in words_in(made))
        if start.op is not Op.TEXT or not is_made_up or not function or function in judged:
            continue
        if _stands_for_the_providers(made, start.text, function) and _always_runs(made, function):
            judged.add(function)
            yield made.location


def _stands_for_the_providers(made: Cursor, text: str, function: Cursor) -> bool:
    """The app may make up a reference of its own, which it then gives to the provider."""
    if words.is_providers_field(key_of(made)):
        return True
    if _is_reported_at_once(made, function):
        return True
    is_issued = text.partition("_")[0] in words.ISSUED_IDS and names_provider(made.project)
    outward = actions_of(function, whole=True).outward if is_issued else ()
    is_only_an_id = made.is_part(Op.RETURN) or made.parent == function
    return is_issued and not is_only_an_id and not any(map(may_charge, outward))


def _is_reported_at_once(made: Cursor, function: Cursor) -> bool:
    """A page that speaks of a provider makes up a payment's id, and goes straight on to success."""
    if not words.is_receipt_field(key_of(made)) or not ships_to_browser(made.project, made.path):
        return False
    if not any(PROVIDER.search(word.encode()) for word in words_in(function)):
        return False
    outward = actions_of(function, whole=True).outward
    names = map(called_name, with_helpers(function, Op.FUNCTION))
    own = set(with_helpers(function))
    is_local = not any(one.code in own and may_charge(one) for one in outward)
    return is_local and any(map(words.is_success_callback, names))


def _always_runs(made: Cursor, function: Cursor) -> bool:
    """A branch for a demo, or one after a failed call, stands beside the real thing."""
    if any(c.encloses for c in conditions_of(made) if function.holds(c.test)):
        return False
    if made.around(Op.CATCH) or made.is_part(Op.OR) or runs_only_in_development(made):
        return False
    is_in_page = ships_to_browser(made.project, made.path)
    if is_in_page:
        return is_live(made)
    is_entry = made.path in entry_files(made.project) and handlers_in(made.project, made.path)
    return bool(is_entry) or any(importers_of(made.project, made.path))


def unsent_money(project: Project, path: str) -> Iterator[tuple[Location, str]]:
    """A handler marks money as sent back or paid out. Staff may record what they did by hand."""
    for handler in handlers_in(project, path):
        calls = (one for one in handler.doing(Action.FETCH) if not _only_notifies(one))
        is_heard_of = words.is_report_of_payment(handler.route) or any(calls)
        if is_heard_of or handler.doing(*_ASKS_ELSEWHERE):
            continue
        writes = handler.doing(Action.UPDATE, Action.INSERT)
        if any(words.is_own_funds(field.column) for write in writes for field in write.values):
            continue
        for write in writes:
            is_staff = write.guards.has(GuardKind.ROLE) or write.guards.has(GuardKind.PERMISSION)
            status = next(filter(None, map(_settled_status, write.values)), "")
            if status and not is_staff and names_provider(project):
                yield first_line(project, write.site), status


def _only_notifies(request: Effect) -> bool:
    return any(map(words.is_notice_address, (request.target, *(key.text for key in request.keys))))


def _settled_status(field: Field) -> str:
    is_of_money = words.names_payment(field.column) or "payout" in field.column.lower()
    wanted = ("refunded", "released", "paid_out") if is_of_money else ("refunded",)
    is_status = field.column.lower().endswith("status")
    return next((one for one in field.constants if is_status and one.lower() in wanted), "")

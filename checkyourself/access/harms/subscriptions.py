"""Subscriptions that never end, and those that a customer cannot end."""

from collections.abc import Iterator

from checkyourself.access import branching, flows, goods, purpose, receipts, ties
from checkyourself.access.callers import calls_of
from checkyourself.access.checkouts import PROVIDER
from checkyourself.access.columns import is_id
from checkyourself.access.goods import Goods, renews
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sign_ups import mentions
from checkyourself.dataflow.effects import WRITES, Action, Effect, Field
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.languages.files import shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE, PAGE
from checkyourself.vocabulary import money, people
from checkyourself.vocabulary import subscriptions as words

_FOLLOWS = Keywords(*words.FOLLOWS, ignore_case=True)
_CANCELS = Keywords(*words.CANCELS, ignore_case=True)
_PROMISES = Keywords(*words.CANCEL, ignore_case=True)
_ON_DELETION = Keywords("user().onDelete", "pre_delete", "post_delete", "before_delete")
_MAY_TELL = (
    *(Action.BILLING, Action.PORTAL, Action.CHARGE, Action.CONFIRM),
    *(Action.OPAQUE, Action.FETCH, Action.PROCEDURE),
)
_UNSEEN = (Action.DELETE, Action.PROCEDURE, Action.OPAQUE, Action.FETCH, Action.ACCOUNT)


def renewing_charges(project: Project) -> list[tuple[Handler, Effect]]:
    return [
        (handler, effect)
        for handler in all_handlers(project)
        for effect in handler.doing(Action.CHARGE, Action.BILLING)
        if renews(effect) and is_called(project, handler)
    ]


def is_called(project: Project, handler: Handler) -> bool:
    """An edge function is called by its name, so one that nothing names is not in use."""
    return handler.framework != "Supabase" or bool(calls_of(project, handler))


def endless_plans(project: Project) -> list[tuple[Handler, Effect]]:
    """The writes that give a subscriber their plan, if nothing takes it away when they stop."""
    handlers = list(all_handlers(project)) if renewing_charges(project) else []
    given = [(one, effect) for one in handlers for effect in _plans_given(project, one)]
    if not given or any(_may_end(project, handler) for handler in handlers):
        return []
    tables = {effect.target for _, effect in given}
    fields = (
        field
        for handler, _ in given
        for effect in handler.doing(*WRITES)
        for field in effect.values
        if effect.target in tables or money.is_billing_table(effect.target)
    )
    if any(money.is_expiry(f.column) or money.is_paid_until(f.column) for f in fields):
        return []
    seen = {path for handler in handlers for path, _, _ in handler.runs}
    others = shipped(project, project.containing(_FOLLOWS, CODE))
    return [] if any(path not in seen for path in others) else given


def _plans_given(project: Project, handler: Handler) -> Iterator[Effect]:
    writes = handler.doing(*WRITES) if handler.doing(Action.CONFIRM, Action.SIGNATURE_TEST) else []
    grants = receipts.bought(project, handler) if writes else ()
    plans = [grant.effect for grant in grants if grant.goods is Goods.PLAN]
    for effect in writes:
        told = (field.column for field in effect.values if field.tainted_by(Source.PROVIDER))
        is_told = goods.holds_standing(project, effect) and any(map(money.is_plan_name, told))
        if (is_told or effect in plans) and receipts.follows_payment(handler, effect):
            yield effect


def _may_end(project: Project, handler: Handler) -> bool:
    """It hears of a subscription's end, or asks, and may act on that."""
    writes = handler.doing(Action.UPDATE, Action.INSERT)
    if purpose.is_webhook(handler):
        if not _hears_of_end(project, handler):
            return False
        return bool(handler.doing(*_UNSEEN)) or any(_may_lapse(f) for e in writes for f in e.values)
    asked = [
        effect
        for effect in handler.doing(Action.CONFIRM)
        if money.is_subscription(" ".join((effect.target, *(key.text for key in effect.keys))))
        if not effect.tainted_by(*FROM_CALLER) or effect.tainted_by(Source.SESSION, Source.ROW)
        if not any(goods.confirmations(handler, effect))
    ]
    if not asked or handler.doing(Action.CHARGE):
        return False
    for_active = all(any(key.text == "active" for key in one.keys) for one in asked)
    if not for_active or not writes or handler.doing(*_UNSEEN):
        return True
    return not all(_needs_subscription(project, handler, write) for write in writes)


def _needs_subscription(project: Project, handler: Handler, write: Effect) -> bool:
    """It is made only if an active one was found."""
    standing = [f for f in write.values if f.constants and money.is_entitlement(f.column)]
    if any(all(map(money.is_lapsed, field.constants)) for field in standing):
        return False
    return any(
        branching.is_under(project, write, test)
        for test in handler.before(write, Action.PAYMENT_TEST)
        if any(money.is_subscription(taint.name) for taint in test.tainted_by(Source.PROVIDER))
    )


def _hears_of_end(project: Project, handler: Handler) -> bool:
    """One that tests for no event by name may treat them all alike, or look them up."""
    tests = handler.doing(Action.PAYMENT_TEST, Action.VALUE_TEST)
    events = [text for test in tests for f in test.values for text in f.constants]
    if not any(map(words.is_payment_event, events)):
        return money.is_about_money(handler.route) or mentions(project, handler, words.OF_BILLING)
    is_named = any(words.ENDING.search(event.encode()) for event in events)
    return is_named or mentions(project, handler, words.ENDING)


def _may_lapse(field: Field) -> bool:
    is_standing = money.is_entitlement(field.column) or money.is_progress(field.column)
    is_open = is_standing and not field.constants
    return is_open or bool(field.options) or any(map(money.is_lapsed, field.constants))


def can_cancel(project: Project) -> bool:
    """Whether any code that is in use opens the provider's portal, or changes a subscription."""
    unused: set[str] = set()
    for handler in all_handlers(project):
        effects = handler.doing(Action.PORTAL, Action.BILLING, Action.CHARGE)
        if any(map(_may_cancel, effects)):
            if is_called(project, handler):
                return True
            unused.update(path for path, _, _ in handler.runs)
    paths = shipped(project, project.containing(_CANCELS, (*CODE, *PAGE)))
    return any(path not in unused for path in paths)


def _may_cancel(effect: Effect) -> bool:
    if effect.action is Action.CHARGE:  # With no SDK, it is known by its address.
        return any(words.manages_subscription(key.text) for key in effect.keys)
    is_change = money.is_subscription(effect.target) and not renews(effect)
    return effect.action is Action.PORTAL or is_change


def left_billing(project: Project, handler: Handler) -> Effect | None:
    """A user ends their plan or their account in the app, and the provider is not told."""
    if handler.doing(*_MAY_TELL) or purpose.is_webhook(handler) or ties.may_test_role(handler):
        return None
    own = (e for e in handler.doing(*WRITES, Action.ACCOUNT) if e.tainted_by(Source.SESSION))
    ending = next((e for e in own if not e.recovering and _ends(project, handler, e)), None)
    if not ending or not renewing_charges(project) or mentions(project, handler, PROVIDER):
        return None
    tested = (
        name for taint in flows.tested_rows(handler, ending) for name in taint.name.split(".")
    )
    is_refused = ending.action is not Action.UPDATE and any(map(money.is_about_plans, tested))
    return None if is_refused or project.containing(_ON_DELETION, CODE) else ending


def _ends(project: Project, handler: Handler, effect: Effect) -> bool:
    if effect.action is Action.ACCOUNT:
        return effect.target.startswith("delete")
    if effect.action is Action.DELETE:
        by_id = any(is_id(project, effect, key) for key in effect.keys)
        return by_id and people.is_user_table(effect.target) and effect.privileged
    is_plan = goods.holds_standing(project, effect) or money.is_subscription(effect.target)
    lapses = any(
        field.constants and all(map(money.is_lapsed, field.constants))
        for field in effect.values
        if money.is_plan_column(field.column) or field.column == "status"
    )
    return is_plan and lapses and words.asks_to_cancel(handler.route)


def promises_of_cancelling(project: Project) -> Iterator[Location]:
    for path in shipped(project, project.containing(_PROMISES, (*CODE, *PAGE))):
        text = project.text(path)
        if found := words.PROMISE.search(without_comments(text)):
            yield locate(path, text, *found.span())

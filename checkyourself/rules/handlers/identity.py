"""Handlers that take the caller's word for who they are."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import QUERIES, Action, Effect
from checkyourself.dataflow.sources import UNVERIFIED
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.model.finding import Finding
from checkyourself.rules.handlers import meaning, purpose
from checkyourself.rules.handlers.access_rules import SUPPLIED_IDENTITY
from checkyourself.rules.handlers.callers import is_unused_action
from checkyourself.rules.handlers.meaning import P0, P1, P2, Harm
from checkyourself.rules.handlers.report import Subject, reach
from checkyourself.vocabulary.words import Words

_is_user_table = Words("^(?:auth_|user_)?(?:users?|profiles?)$")
# Naming another user is the point of these tables, and of these request values.
_is_social = Words(r"follow\w* friends? blocks? blocked invit\w+ likes? shares? mentions? reports?")
_is_another = Words("target other recipient receiver to friend invited blocked assigned member")
_is_customer_link = Words("customer_id")
_is_author = Words("^(?:user|owner|author|sender)_?id$ ^uid$")
_is_funds = Words("credits? balance")
_is_signed_work = Words("(?:posts?|comments?|reviews?|messages?|orders?)$")
_is_look_up = Words("^(?:get|list|is|has|check)")
# What people record about themselves, and no profile page shows.
_is_own_record = Words(
    "(?:readings?|measurements?|vitals|symptoms?|moods?|diary|diaries|budgets?)$ "
    "(?:mood|journal|diary)_(?:entry|entries)$"
)
_is_private_flag = Words("^(?:is_)?private$")
_AIMED = (*QUERIES, Action.ACCOUNT, Action.PORTAL, Action.BILLING, Action.CONFIRM)


class Claim(NamedTuple):
    """A request value that says whose data an effect works on."""

    harm: Harm
    taint: Taint


def claimed_by_stranger(subject: Subject) -> Finding | None:
    """An open handler whose only idea of the caller is an id in the request."""
    handler = subject.handler

    def stands_for_caller(claim: Claim) -> bool:
        effect, name = claim.harm.effect, claim.taint.last
        confirmed = effect.action in QUERIES and any(handler.before(effect, Action.CONFIRM))
        named = (meaning.is_identity(name) and name not in handler.route) or (
            effect.action is Action.READ
            and (claim.taint.name == "body.id" or _is_for_owner_only(effect))
        )
        return named and not confirmed and not effect.guards.attempted

    return _worst(subject, list(filter(stands_for_caller, _claims(subject))))


def supplied_by_user(subject: Subject) -> Finding | None:
    """A signed-in caller names a user, and nothing ties the two together."""
    handler, claims = subject.handler, []
    for harm, taint in _claims(subject):
        if harm.effect.guards.signed_in and not meaning.is_tied_to_caller(handler, harm.effect):
            unsure = meaning.may_test_role(handler) or meaning.may_be_tied(handler, harm.effect)
            may_be_meant = unsure or _is_another(taint.last)
            claims.append(Claim(harm._replace(severity=P2) if may_be_meant else harm, taint))
    return _worst(subject, claims)


def _claims(subject: Subject) -> Iterator[Claim]:
    handler = subject.handler
    for effect in handler.doing(*_AIMED) if not meaning.is_admin_route(handler.route) else ():
        if effect.recovering or not effect.privileged or meaning.is_trusted(handler, effect):
            continue
        feeding = [] if effect.tainted_by(Source.SESSION) else meaning.feeding(handler, effect)
        tested = _tested_user(handler, effect)
        taint = next(filter(None, map(_named_user, (effect, *feeding))), tested or _author(effect))
        if taint is None:
            continue
        private = bool(tested) or _is_login(taint) or _picks_own_rows(handler, effect, taint)
        if harm := _harm(subject, effect, private):
            yield Claim(harm, taint)


def _author(effect: Effect) -> Taint | None:
    """The user in whose name a row is added, if the session has no part in that row."""
    if (
        effect.action is not Action.INSERT
        or effect.tainted_by(Source.SESSION)
        or meaning.is_people(effect.target)
    ):
        return None
    owners = (field for field in effect.values if field.raw and _is_author(field.column))
    sent = (taint for field in owners for taint in field.tainted_by(*CONTROLLED))
    return next((t for t in sent if _is_author(t.last) and UNVERIFIED not in t.name), None)


def _picks_own_rows(handler: Handler, effect: Effect, taint: Taint) -> bool:
    """`/notes?userId=` stands in for a session too, where the rows are not made to be shown."""
    shown = any(map(meaning.is_published, (effect.target, handler.route)))
    if shown or meaning.is_people(effect.target):
        return False
    return _is_author(taint.last) and all(key.taints for key in effect.keys)


def _is_for_owner_only(read: Effect) -> bool:
    """No public page would show these rows, so even an id in the path stands in for a session."""
    return _asks_for_private_rows(read) or _is_own_record(read.target)


def _asks_for_private_rows(read: Effect) -> bool:
    flags = (key for key in read.keys if _is_private_flag(key.name) and "." not in key.name)
    return any(flag.text.lower() == "true" for flag in flags)


def _named_user(effect: Effect) -> Taint | None:
    fields = effect.fields if effect.action in (Action.ACCOUNT, Action.BILLING) else effect.keys
    if not effect.privileged or any(
        f.tainted_by(Source.SESSION) and not f.tainted_by(*CONTROLLED) for f in fields
    ):
        return None
    for field in fields:
        is_key = meaning.is_id(field) and _is_user_table(effect.target)
        for taint in field.tainted_by(*CONTROLLED):
            names = field.column, taint.last
            if (is_key or any(map(meaning.is_identity, names))) and UNVERIFIED not in taint.name:
                return taint
    return None


def _tested_user(handler: Handler, effect: Effect) -> Taint | None:
    """An ownership test, by comparison or by look-up, against an id that came with the request."""
    for test in handler.before(effect, Action.VALUE_TEST):
        sent = [
            taint
            for taint in test.keys[0].tainted_by(*CONTROLLED)
            if meaning.is_identity(taint.last)
        ]
        if sent and test.target == "equals" and test.values[0].tainted_by(Source.ROW):
            return sent[0]
    tested = {taint.table for taint in meaning.tested_rows(handler, effect)} - {effect.target}
    for read in handler.before(effect, Action.READ) if not effect.guards.attempted else ():
        taint = _named_user(read) if read.target in tested and len(read.keys) > 1 else None
        if taint and _is_login(taint):
            return taint
    return None


def _is_login(taint: Taint) -> bool:
    """An id in a body or a header stands in for a session. One in a URL may name a public page."""
    return taint.name.startswith(("body", "headers", "cookies"))


def _harm(subject: Subject, effect: Effect, private: bool) -> Harm | None:
    """`private` says that the id stands in for a session, so the rows are that user's own."""
    handler, table = subject.handler, effect.target
    if effect.action in (Action.PORTAL, Action.BILLING):
        return Harm(P0, effect, "manage another user's billing")
    if effect.action is Action.CONFIRM:
        shown = any(reply.tainted_by(Source.PROVIDER) for reply in handler.doing(Action.RESPOND))
        leaks = shown and not handler.doing(Action.CHARGE)
        return Harm(P1, effect, "see another user's billing") if leaks else None
    if _is_social(table) or meaning.is_casual(table):
        return None
    if effect.action is Action.READ or _is_look_up(table):
        return _read(subject, effect, private)
    return None if meaning.is_bookkeeping(table) else _write(handler, effect, private)


def _read(subject: Subject, effect: Effect, private: bool) -> Harm | None:
    columns = meaning.returns(subject.handler, effect)
    guards = (guard for guard, _ in subject.handler.enforced())
    if meaning.is_people(effect.target) and any(map(meaning.is_for_admins, guards)):
        return None  # The row is loaded first, and others' rows are then kept for admins.
    outcome = f"read another user's `{effect.target}`"
    contents = [name for name in columns if not meaning.is_counter(name)]
    if contents and _asks_for_private_rows(effect) and not meaning.is_people(effect.target):
        return Harm(P0, effect, f"read another user's private rows of `{effect.target}`")
    whole = private and "" in columns
    if whole or meaning.holds_personal_data(subject.project, effect, columns):
        return Harm(P2 if meaning.is_people(effect.target) and not private else P0, effect, outcome)
    paid_for = meaning.is_private(effect.target) or any(map(_is_funds, columns))
    return Harm(P1, effect, outcome) if private and columns and paid_for else None


def _write(handler: Handler, effect: Effect, private: bool) -> Harm | None:
    if effect.action is Action.INSERT:
        if not private or purpose.is_expected(handler, effect):
            return None
        # A user may be meant to add a row for someone else, such as a task or a notice.
        certain = not effect.guards.attempted or _is_signed_work(effect.target)
        return Harm(P0 if certain else P2, effect, f"add to `{effect.target}` as another user")
    rest = tuple(field for field in effect.values if not _is_customer_link(field.name))
    tallies = all(meaning.is_casual(f.column) or meaning.is_counter(f.column) for f in rest)
    if effect.values and tallies:
        return None
    what = "account" if effect.action is Action.ACCOUNT else f"`{effect.target}`"
    return Harm(
        P1 if meaning.is_sign_in(handler.route) else P0, effect, f"change another user's {what}"
    )


def _worst(subject: Subject, claims: list[Claim]) -> Finding | None:
    if not claims:
        return None
    (severity, effect, outcome), taint = min(claims, key=lambda claim: claim.harm.severity)
    name, signed_in = taint.last, effect.guards.signed_in
    who = "any user" if signed_in else "anyone"
    fix = f"Use the id of the signed-in user in place of `{name}`."
    return subject.finding(
        SUPPLIED_IDENTITY,
        effect,
        f"trusts `{name}` from the request, so {who} can {outcome}",
        f"`{name}` from the request decides whose `{effect.target}` is used",
        subject=(reach(effect), who),
        severity=P2 if is_unused_action(subject) else severity,
        fix=fix if signed_in else f"First {subject.how_to_check()}. {fix}",
        at_entry=not signed_in,
    )

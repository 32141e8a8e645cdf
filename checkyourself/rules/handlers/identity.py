"""Handlers that take the caller's word for who they are."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.effects import (
    CHOSEN,
    QUERIES,
    Act,
    Handler,
    Origin,
    Proof,
    Source,
    Step,
)
from checkyourself.libraries.sessions import UNVERIFIED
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
_AIMED = (*QUERIES, Act.ACCOUNT, Act.PORTAL, Act.BILLING, Act.CONFIRM)


class Claim(NamedTuple):
    """A request value that says whose data a step works on."""

    harm: Harm
    origin: Origin


def claimed_by_stranger(subject: Subject) -> Finding | None:
    """An open handler whose only idea of the caller is an id in the request."""
    handler = subject.handler

    def stands_for_caller(claim: Claim) -> bool:
        step, name = claim.harm.step, claim.origin.last
        confirmed = step.act in QUERIES and any(handler.before(step, Act.CONFIRM))
        named = (meaning.is_identity(name) and name not in handler.route) or (
            step.act is Act.READ and (claim.origin.name == "body.id" or _is_for_owner_only(step))
        )
        return named and not confirmed and Proof.OPTIONAL not in step.proofs

    return _worst(subject, list(filter(stands_for_caller, _claims(subject))))


def supplied_by_user(subject: Subject) -> Finding | None:
    """A signed-in caller names a user, and nothing ties the two together."""
    handler, claims = subject.handler, []
    for harm, origin in _claims(subject):
        if Proof.USER in harm.step.proofs and not meaning.is_tied_to_caller(handler, harm.step):
            may_be_meant = handler.doing(Act.ROLE_TEST) or _is_another(origin.last)
            claims.append(Claim(harm._replace(severity=P2) if may_be_meant else harm, origin))
    return _worst(subject, claims)


def _claims(subject: Subject) -> Iterator[Claim]:
    handler = subject.handler
    for step in handler.doing(*_AIMED) if not meaning.is_admin_route(handler.route) else ():
        if step.recovering or not step.privileged or meaning.is_trusted(handler, step):
            continue
        feeding = [] if step.origins(Source.SESSION) else meaning.feeding(handler, step)
        tested = _tested_user(handler, step)
        origin = next(filter(None, map(_named_user, (step, *feeding))), tested or _author(step))
        if origin is None:
            continue
        private = bool(tested) or _is_login(origin) or _picks_own_rows(handler, step, origin)
        if harm := _harm(subject, step, private):
            yield Claim(harm, origin)


def _author(step: Step) -> Origin | None:
    """The user in whose name a row is added, if the session has no part in that row."""
    if step.act is not Act.INSERT or step.origins(Source.SESSION) or meaning.is_people(step.target):
        return None
    owners = (field for field in step.values if field.raw and _is_author(meaning.column(field)))
    sent = (origin for field in owners for origin in field.named(*CHOSEN))
    return next((o for o in sent if _is_author(o.last) and UNVERIFIED not in o.name), None)


def _picks_own_rows(handler: Handler, step: Step, origin: Origin) -> bool:
    """`/notes?userId=` stands in for a session too, where the rows are not made to be shown."""
    shown = any(map(meaning.is_published, (step.target, handler.route)))
    if shown or meaning.is_people(step.target):
        return False
    return _is_author(origin.last) and all(key.origins for key in step.keys)


def _is_for_owner_only(read: Step) -> bool:
    """No public page would show these rows, so even an id in the path stands in for a session."""
    return _asks_for_private_rows(read) or _is_own_record(read.target)


def _asks_for_private_rows(read: Step) -> bool:
    flags = (key for key in read.keys if _is_private_flag(key.name) and "." not in key.name)
    return any(flag.text.lower() == "true" for flag in flags)


def _named_user(step: Step) -> Origin | None:
    fields = step.fields if step.act in (Act.ACCOUNT, Act.BILLING) else step.keys
    if not step.privileged or any(f.named(Source.SESSION) and not f.named(*CHOSEN) for f in fields):
        return None
    for field in fields:
        is_key = meaning.is_id(field) and _is_user_table(step.target)
        for origin in field.named(*CHOSEN):
            names = meaning.column(field), origin.last
            if (is_key or any(map(meaning.is_identity, names))) and UNVERIFIED not in origin.name:
                return origin
    return None


def _tested_user(handler: Handler, step: Step) -> Origin | None:
    """An ownership test, by comparison or by look-up, against an id that came with the request."""
    for test in handler.before(step, Act.VALUE_TEST):
        sent = [
            origin for origin in test.keys[0].named(*CHOSEN) if meaning.is_identity(origin.last)
        ]
        if sent and test.target == "equals" and test.values[0].named(Source.ROW):
            return sent[0]
    tested = {origin.table for origin in meaning.tested_rows(handler, step)} - {step.target}
    for read in handler.before(step, Act.READ) if Proof.OPTIONAL not in step.proofs else ():
        origin = _named_user(read) if read.target in tested and len(read.keys) > 1 else None
        if origin and _is_login(origin):
            return origin
    return None


def _is_login(origin: Origin) -> bool:
    """An id in a body or a header stands in for a session. One in a URL may name a public page."""
    return origin.name.startswith(("body", "headers", "cookies"))


def _harm(subject: Subject, step: Step, private: bool) -> Harm | None:
    """`private` says that the id stands in for a session, so the rows are that user's own."""
    handler, table = subject.handler, step.target
    if step.act in (Act.PORTAL, Act.BILLING):
        return Harm(P0, step, "manage another user's billing")
    if step.act is Act.CONFIRM:
        shown = any(reply.origins(Source.PROVIDER) for reply in handler.doing(Act.RESPOND))
        leaks = shown and not handler.doing(Act.CHARGE)
        return Harm(P1, step, "see another user's billing") if leaks else None
    if _is_social(table) or meaning.is_casual(table):
        return None
    if step.act is Act.READ or _is_look_up(table):
        return _read(subject, step, private)
    return None if meaning.is_bookkeeping(table) else _write(handler, step, private)


def _read(subject: Subject, step: Step, private: bool) -> Harm | None:
    columns = meaning.returns(subject.handler, step)
    tests = subject.handler.doing(Act.ROLE_TEST)
    if meaning.is_people(step.target) and any(test.target == "admin" for test in tests):
        return None  # The row is loaded first, and others' rows are then kept for admins.
    deed = f"read another user's `{step.target}`"
    contents = [name for name in columns if not meaning.is_counter(name)]
    if contents and _asks_for_private_rows(step) and not meaning.is_people(step.target):
        return Harm(P0, step, f"read another user's private rows of `{step.target}`")
    whole = private and "" in columns
    if whole or meaning.holds_personal_data(subject.project, step, columns):
        return Harm(P2 if meaning.is_people(step.target) and not private else P0, step, deed)
    paid_for = meaning.is_private(step.target) or any(map(_is_funds, columns))
    return Harm(P1, step, deed) if private and columns and paid_for else None


def _write(handler: Handler, step: Step, private: bool) -> Harm | None:
    if step.act is Act.INSERT:
        if not private or purpose.is_expected(handler, step):
            return None
        # A user may be meant to add a row for someone else, such as a task or a notice.
        certain = Proof.OPTIONAL not in step.proofs or _is_signed_work(step.target)
        return Harm(P0 if certain else P2, step, f"add to `{step.target}` as another user")
    rest = tuple(field for field in step.values if not _is_customer_link(field.name))
    if step.values and (not rest or meaning.only_counts(step._replace(values=rest))):
        return None
    what = "account" if step.act is Act.ACCOUNT else f"`{step.target}`"
    return Harm(
        P1 if meaning.is_sign_in(handler.route) else P0, step, f"change another user's {what}"
    )


def _worst(subject: Subject, claims: list[Claim]) -> Finding | None:
    if not claims:
        return None
    (severity, step, deed), origin = min(claims, key=lambda claim: claim.harm.severity)
    name, signed_in = origin.last, Proof.USER in step.proofs
    who = "any user" if signed_in else "anyone"
    fix = f"Use the id of the signed-in user in place of `{name}`."
    return subject.finding(
        SUPPLIED_IDENTITY,
        step,
        f"trusts `{name}` from the request, so {who} can {deed}",
        f"`{name}` from the request decides whose `{step.target}` is used",
        subject=(reach(step), who),
        severity=P2 if is_unused_action(subject) else severity,
        fix=fix if signed_in else f"First {subject.how_to_check()}. {fix}",
        at_entry=not signed_in,
    )

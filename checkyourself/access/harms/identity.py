"""What callers can do where a handler takes their word for who they are."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import (
    bypasses,
    flows,
    owners,
    privacy,
    public_writes,
    purpose,
    ties,
    vouching,
)
from checkyourself.access.columns import (
    holds_accounts,
    holds_people,
    is_id,
    is_user_key,
    routes_to_tenants,
)
from checkyourself.access.handler import Handler
from checkyourself.access.harms.handovers import is_taken_out
from checkyourself.access.harms.harm import GRAVE, SERIOUS, SLIGHT, Harm, Outcome
from checkyourself.access.privacy import Privacy
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect
from checkyourself.dataflow.sources import UNVERIFIED
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money, people, routes, tables
from checkyourself.vocabulary.secrets import is_token_column

_AIMED = (*QUERIES, Action.ACCOUNT, Action.PORTAL, Action.BILLING, Action.CONFIRM)


class _Claim(NamedTuple):
    """A request value that says whose data an effect works on."""

    taint: Taint
    # The schema shows that it goes into the key to a row's user, whatever either is called.
    is_key: bool = False


def claimed_by_strangers(project: Project, handler: Handler) -> list[Harm]:
    """An open handler whose only idea of the caller is an id in the request."""

    def stands_for_caller(effect: Effect, claim: _Claim) -> bool:
        name = claim.taint.last
        confirmed = effect.action in QUERIES and any(handler.before(effect, Action.CONFIRM))
        named = ((claim.is_key or people.is_identity(name)) and name not in handler.route) or (
            effect.action is Action.READ
            and (claim.taint.name == "body.id" or _is_for_owner_only(effect))
        )
        return named and not confirmed and not effect.guards.attempted

    claims = _claims(project, handler)
    return [harm for harm, claim in claims if stands_for_caller(harm.effect, claim)]


def supplied_by_users(project: Project, handler: Handler) -> list[Harm]:
    """A signed-in caller names a user, and nothing ties the two together."""
    found = _supplied(project, handler)
    if not found and (weakest := bypasses.with_weakest_filters(handler)) is not handler:
        return [harm._replace(is_aside=True) for harm in _supplied(project, weakest)]
    return found


def _supplied(project: Project, handler: Handler) -> list[Harm]:
    found = []
    for harm, _ in _claims(project, handler):
        effect = harm.effect
        is_untested = vouching.is_only_fallback(handler, effect)
        if effect.guards.signed_in and (is_untested or not ties.is_tied_to_caller(handler, effect)):
            entitled = (
                ties.may_test_role(handler)
                if is_untested
                else ties.may_be_entitled(handler, effect)
            )
            is_doubtful = entitled or people.is_another(harm.sent)
            found.append(harm._replace(gravity=SLIGHT) if is_doubtful else harm)
    return found


def _claims(project: Project, handler: Handler) -> Iterator[tuple[Harm, _Claim]]:
    for effect in handler.doing(*_AIMED) if not purpose.is_for_admins(handler) else ():
        if effect.recovering or not effect.privileged or ties.is_trusted(effect):
            continue
        feeding = [] if effect.tainted_by(Source.SESSION) else flows.feeding(handler, effect)
        tested = _tested_user(project, handler, effect)
        named = (_named_user(project, one) for one in (effect, *feeding))
        claim = next(filter(None, named), tested or _author(project, handler, effect))
        if claim is None:
            continue
        private = tested or _is_login(claim) or _picks_own_rows(project, handler, effect, claim)
        if harm := _harm(project, handler, effect, bool(private)):
            yield harm._replace(sent=claim.taint.last), claim


def _author(project: Project, handler: Handler, effect: Effect) -> _Claim | None:
    """The user in whose name a row is added, if the session has no part in that row."""
    own = (field for field in effect.fields if not field.tainted_by(*CONTROLLED))
    if effect.action is not Action.INSERT or any(f.tainted_by(Source.SESSION) for f in own):
        return None
    if people.may_sign_up(effect.target) or holds_accounts(project, effect.target):
        return None
    for field in (field for field in effect.values if field.raw):
        is_key = is_user_key(project, effect.target, field.column)
        for taint in field.tainted_by(*CONTROLLED):
            is_named = people.is_author_id(field.column) and people.is_author_id(taint.last)
            if (is_key or is_named) and UNVERIFIED not in taint.name:
                is_mixed = field.tainted_by(Source.SESSION)
                is_dropped = is_mixed and (
                    not people.is_author(field.column)
                    or is_taken_out(project, handler, field.column)
                )
                return None if is_dropped else _Claim(taint, is_key)
    return None


def _picks_own_rows(project: Project, handler: Handler, effect: Effect, claim: _Claim) -> bool:
    """`/notes?userId=` stands in for a session too, where the rows are not made to be shown."""
    shown = any(map(tables.is_published, (effect.target, handler.route)))
    if shown or holds_people(project, effect.target):
        return False
    is_author = claim.is_key or people.is_author_id(claim.taint.last)
    return is_author and all(key.taints for key in effect.keys)


def _is_for_owner_only(read: Effect) -> bool:
    """No public page would show these rows, so even an id in the path stands in for a session."""
    return _asks_for_private_rows(read) or tables.is_own_record(read.target)


def _asks_for_private_rows(read: Effect) -> bool:
    flags = (key for key in read.keys if tables.is_private_flag(key.name) and "." not in key.name)
    return any(flag.text.lower() == "true" for flag in flags)


def _named_user(project: Project, effect: Effect) -> _Claim | None:
    fields = effect.fields if effect.action in (Action.ACCOUNT, Action.BILLING) else effect.keys
    if not effect.privileged or any(
        f.tainted_by(Source.SESSION) and not f.tainted_by(*CONTROLLED) for f in fields
    ):
        return None
    for field in fields:
        for taint in (t for t in field.tainted_by(*CONTROLLED) if UNVERIFIED not in t.name):
            is_key = is_user_key(project, effect.target, field.column)
            is_account = is_id(project, effect, field) and holds_accounts(project, effect.target)
            if is_key or is_account or any(map(people.is_identity, (field.column, taint.last))):
                return _Claim(taint, is_key)
    return None


def _tested_user(project: Project, handler: Handler, effect: Effect) -> _Claim | None:
    """An ownership test, by comparison or by look-up, against an id that came with the request."""
    for test in handler.before(effect, Action.VALUE_TEST):
        sent = [t for t in test.keys[0].tainted_by(*CONTROLLED) if people.is_identity(t.last)]
        if sent and test.target == "equals" and test.values[0].tainted_by(Source.ROW):
            return _Claim(sent[0])
    tested = {taint.table for taint in flows.tested_rows(handler, effect)} - {effect.target}
    for read in handler.before(effect, Action.READ) if not effect.guards.attempted else ():
        claim = _named_user(project, read) if read.target in tested and read.keys[1:] else None
        if claim and _is_login(claim):
            return claim
    return None


def _is_login(claim: _Claim) -> bool:
    """An id in a body or a header stands in for a session. One in a URL may name a public page."""
    return claim.taint.name.startswith(("body", "headers", "cookies"))


def _harm(project: Project, handler: Handler, effect: Effect, private: bool) -> Harm | None:
    """`private` says that the id stands in for a session, so the rows are that user's own."""
    table = effect.target
    if effect.action in (Action.PORTAL, Action.BILLING):
        return Harm(GRAVE, effect, Outcome.MANAGE_THEIR_BILLING)
    if effect.action is Action.CONFIRM:
        shown = any(reply.tainted_by(Source.PROVIDER) for reply in handler.doing(Action.RESPOND))
        leaks = shown and not handler.doing(Action.CHARGE)
        return Harm(SERIOUS, effect, Outcome.SEE_THEIR_BILLING) if leaks else None
    if tables.is_social(table) or tables.is_casual(table):
        return None
    if effect.action is Action.READ or routes.only_asks(table):
        return _read(project, handler, effect, private)
    return None if tables.is_bookkeeping(table) else _write(project, handler, effect, private)


def _read(project: Project, handler: Handler, effect: Effect, private: bool) -> Harm | None:
    columns = flows.returns(handler, effect) or flows.prompted(handler, effect)
    of_people = holds_people(project, effect.target)
    if of_people and any(ties.is_for_admins(guard) for guard, _ in handler.enforced()):
        return None  # The row is loaded first, and others' rows are then kept for admins.
    contents = [name for name in columns if not tables.is_counter(name)]
    if contents and _asks_for_private_rows(effect) and not of_people:
        return Harm(GRAVE, effect, Outcome.READ_THEIR_PRIVATE)
    if (private and "" in columns) or privacy.holds_personal_data(project, effect, columns):
        return Harm(SLIGHT if of_people and not private else GRAVE, effect, Outcome.READ_THEIRS)
    paid_for = tables.is_private(effect.target) or any(map(money.is_funds, columns))
    is_kept = flows.is_content(contents) and (
        privacy.privacy_of(project, effect.target) >= Privacy.HABIT
    )
    is_private = private and columns and (paid_for or is_kept)
    return Harm(SERIOUS, effect, Outcome.READ_THEIRS) if is_private else None


def _is_ones_own_work(project: Project, table: str) -> bool:
    """Users add such rows for themselves, outside any team, and see no one else's."""
    if routes_to_tenants(project, table) or tables.is_correspondence(table):
        return False
    is_stamped = table_key(table) in owners.habits(project).stamped
    return is_stamped and privacy.privacy_of(project, table) >= Privacy.HABIT


def _sends_code(handler: Handler, insert: Effect) -> bool:
    """A sign-in by mail starts so. Only that user gets the code."""
    is_code = public_writes.issues_code(insert) or is_token_column(insert.target)
    return is_code and not any(handler.doing(Action.HAND_OVER))


def _write(project: Project, handler: Handler, effect: Effect, private: bool) -> Harm | None:
    if effect.action is Action.INSERT:
        if not private or purpose.is_expected(handler, effect) or _sends_code(handler, effect):
            return None
        # A user may be meant to add a row for someone else, such as a task or a notice.
        certain = not effect.guards.attempted or tables.is_signed_work(effect.target)
        lesser = SERIOUS if _is_ones_own_work(project, effect.target) else SLIGHT
        return Harm(GRAVE if certain else lesser, effect, Outcome.ADD_AS_THEM)
    rest = (field.column for field in effect.values if not money.is_customer_link(field.name))
    if effect.values and all(tables.is_casual(name) or tables.is_counter(name) for name in rest):
        return None
    of_account = effect.action is Action.ACCOUNT
    outcome = Outcome.CHANGE_THEIR_ACCOUNT if of_account else Outcome.CHANGE_THEIRS
    return Harm(SERIOUS if routes.is_entrance(handler.route) else GRAVE, effect, outcome)

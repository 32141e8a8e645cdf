"""What routes, tables and columns are for, as far as their names tell, and how effects relate."""

from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.database.columns import columns_of
from checkyourself.dataflow.effects import WRITES, Action, Effect, Field, Refusal
from checkyourself.dataflow.guards import AUTHORISING, Guard, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taint
from checkyourself.model.finding import Severity
from checkyourself.project.facts import Project
from checkyourself.vocabulary import words
from checkyourself.vocabulary.words import Words, snake

P0, P1, P2 = Severity.P0, Severity.P1, Severity.P2

is_people = Words(
    "users? profiles? accounts? customers? members? memberships? patients? employees? students? "
    "clients? people admins? subscribers? usuarios? clientes? utilisateurs?"
)
is_private = Words(
    "orders? payments? invoices? transactions? subscriptions? bookings? appointments? "
    "reservations? contacts? leads? donations? payouts? wallets? addresses applications? "
    "tickets? tokens? secrets? keys credentials? purchases? expenses? sales medical "
    "earnings billing"
)
# Private when they are between people, and often public otherwise.
is_correspondence = Words("messages? conversations? chats? notifications? submissions? documents?")
_is_addressed = Words("recipient receiver to conversation sender email chat_id is_read read")
# What visitors do without an account on many sites.
is_casual = Words(
    r"(?:un|up|down)?votes? (?:un)?likes? reactions? carts? ratings? viewers? visitors? scores?"
)
is_identity = Words(
    r"(?:user|owner|customer|student|instructor|patient|buyer)_?(?:id|uid)$ "
    r"^(?:uid|profile_id|customer|user_email)$"
)
_is_personal = Words(
    "ip e_?mail phone mobile address password ssn birth dob iban token secret salary full_name "
    "last_name customer_id"
)
# `email_verified` and `show_phone` hold no address and no number.
_is_switch = Words(
    "^(?:is|has|show|hide|allow|enable|requires?) (?:verified|protected|authenticated|enabled"
    "|required|notifications?|count)$"
)
_is_answer = Words("^has exists$")
# Private in a table of any name.
_is_sensitive = Words(
    "medical_(?:history|conditions?|records?) medications diagnosis ssn passport_(?:number|no) "
    "national_id aadhaa?r card_number health_(?:reports?|records?) prescriptions? kyc"
)
# What users write for others to see.
is_published = Words(
    "posts? articles? blogs? products? listings? reviews? comments? videos? photos? recipes? "
    "courses? jobs? events? propert(?:y|ies) portfolios? stor(?:y|ies) tweets? podcasts? "
    "questions? answers? threads? badges? achievements? services? shops? stores? public"
)
# Strangers are meant to add rows to these.
is_inbox = Words(
    "contacts? inquir(?:y|ies) enquir(?:y|ies) leads? waitlist newsletters? subscribers? "
    "feedbacks? submissions? applications? requests? reports? tickets? testimonials? reviews? "
    "comments? rsvps? messages? bookings? appointments? reservations? orders? carts? donations? "
    "votes? responses? registrations? signups? quotes? surveys?"
)
is_bookkeeping = Words(
    r"logs? scans? events? analytics metrics views? visits? clicks? impressions? stats tracking "
    r"cache\w* audits? activity activities attempts? rate_limits? otps? verifications? "
    r"verification_\w+ reset_\w+ \w+_resets? nonces? states?"
)
is_counter = Words(
    "views? reads? seen downloads? plays? clicks? count counter hits visits? impressions? "
    "last_\\w+ updated_at ^num"
)
is_password = Words("password(?:_hash|_digest)?$ pass_hash")
is_entitlement = Words(
    "credits? balance tokens coins points plan tier premium pro paid subscription vip quota wallet"
)
is_balance = Words(
    r"credits? balance tokens? coins points minutes quota wallet gems left remaining available"
)
is_privilege = Words(
    "^(?:user_)?roles?$ ^role_id$ ^(?:is_)?(?:admin|staff|superuser|super_admin)$ ^permissions$"
)
is_sign_in = Words(
    "log_?in sign_?in sign_?up register registration log_?out sign_?out forgot reset recover "
    "verify verification confirm activate otp magic o_?auth2? sso saml callback refresh "
    "authenticate authori[sz]e passkeys? webauthn auth$ token unsubscribe resend"
)
is_public_form = Words(
    "contact newsletter subscribe waitlist feedback inquiry enquiry lead apply track analytics "
    "collect health$ health_?check healthz ping public guest donate donation rsvp checkout quote "
    "sitemap rss feed"
)
is_webhook_route = Words("web_?hooks? hooks? ipn")
_is_tool = Words("debug seed fixtures? (?:sample|demo|dummy)_data reset_(?:db|database|data)")
_is_trial = Words("test testing dev")
_is_tried_out = Words(
    "^(?:test|testing|dev)$ db database e?mail data users? auth connection webhook payment stripe "
    "mock fake simulate supabase admin setup login insert account notification sms env"
)
is_admin_route = Words("admin superadmin backoffice")
is_money = Words(
    "stripe pay\\w* \\w+pay checkout billing subscriptions? orders? invoices? credits? paddle "
    "lemon\\w* mercado\\w* flutterwave mpesa purchases? donations? transactions? wallets? balance "
    "ledger"
)


class Harm(NamedTuple):
    severity: Severity
    effect: Effect
    # What a caller can do, as a verb phrase: "delete from `orders`".
    outcome: str


def is_debug_route(route: str) -> bool:
    """`test-email` is a tool, and `test-drives` a feature."""
    return any(
        _is_tool(part) or (_is_trial(part) and _is_tried_out(part)) for part in route.split("/")
    )


def is_open(effect: Effect) -> bool:
    return not effect.guards.checked and not effect.recovering


def is_for_admins(guard: Guard) -> bool:
    if guard.kind is GuardKind.ROLE:
        return any(words.is_admin_name(n) and not n.startswith("not ") for n in guard.names)
    return guard.kind in (GuardKind.PERMISSION, GuardKind.DECLARED)


def is_by_admin(effect: Effect) -> bool:
    """Whether every caller is an admin, or else is known in some other way to be entitled."""
    return any(
        any(map(is_for_admins, clause)) and all(g.kind is not GuardKind.SIGN_IN for g in clause)
        for clause in effect.guards
    )


def may_test_role(handler: Handler) -> bool:
    """Whether it tells one user from another by a role, or in a way that is not understood."""
    return any(
        guard.kind in (GuardKind.ROLE, GuardKind.PERMISSION, GuardKind.DECLARED)
        or (guard.kind is GuardKind.NOT_UNDERSTOOD and place.refusal >= Refusal.MISSING)
        or (guard.kind is GuardKind.UNCONFIRMED and any(map(_is_about_rights, guard.names)))
        for guard, place in handler.enforced()
    )


_is_about_rights = Words(
    "^requires$ admins? permissions? roles? polic(?:y|ies) abilit(?:y|ies) acl can authori[sz]e"
)


def is_trusted(handler: Handler, effect: Effect) -> bool:
    """Whether the caller is the operator, a provider or an admin, who may name anyone."""
    special = effect.guards.has(GuardKind.SECRET, GuardKind.SIGNATURE, GuardKind.DEVELOPMENT)
    machine = effect.guards.checked and not effect.guards.signed_in
    return special or machine or is_by_admin(effect)


def is_webhook(handler: Handler) -> bool:
    """Whether a provider calls it. A route that manages webhooks is not one."""
    if handler.doing(Action.SIGNATURE_TEST):
        return True
    last = [part for part in handler.route.split("/") if part][-2:]
    named = any(map(is_webhook_route, last)) or (
        is_money(handler.route) and _is_callback(handler.route)
    )
    return named and not _manages(last[-1]) and handler.method in ("", "POST")


_manages = Words("^(?:set|setup|create|register|update|delete|list|get|configure|add|test|send)")
_is_callback = Words("callback notify notification")


def is_of_payment(look_up: Effect) -> bool:
    """Asking a provider for a customer or a price says nothing about a payment."""
    return not _is_catalogue(look_up.target)


_is_catalogue = Words("^(?:customers?|prices?|products?|coupons?|accounts?)")


def is_id(field: Field) -> bool:
    return field.column in ("id", "pk", "_id")


def only_counts(effect: Effect) -> bool:
    """Whether all that it writes is counters and timestamps."""
    return bool(effect.values) and all(is_counter(field.column) for field in effect.values)


def tested_rows(handler: Handler, effect: Effect) -> list[Taint]:
    """The stored values that conditions have looked at before an effect."""
    return [
        t for test in handler.before(effect, Action.STATE_TEST) for t in test.tainted_by(Source.ROW)
    ]


def chosen_name(field: Field) -> str:
    """The request value that a field holds, as the user's code names it."""
    return next((taint.last for taint in field.tainted_by(*CONTROLLED)), "")


def tests_of(handler: Handler, effect: Effect, field: Field) -> list[Effect]:
    """The earlier tests of the request values in a field, or of parts of them."""
    names = [taint.name for taint in field.tainted_by(*CONTROLLED)]
    return [
        test
        for test in handler.before(effect, Action.VALUE_TEST)
        if any(f"{t.name}.".startswith(f"{name}.") for t in test.keys[0].taints for name in names)
    ]


def returns(handler: Handler, read: Effect) -> list[str]:
    """The columns of this query that reach a response no better guarded. "" is the whole row."""
    return [
        taint.name.partition(".")[2]
        for response in handler.doing(Action.RESPOND)
        if not _is_better_guarded(response, read) or read.guards.signed_in
        for field in response.fields
        if not _is_answer(field.name)
        for taint in field.tainted_by(Source.ROW)
        if read.is_source_of(taint)
    ]


def _is_better_guarded(effect: Effect, other: Effect) -> bool:
    return not effect.guards.beyond(other.guards).kinds <= AUTHORISING


def holds_personal_data(project: Project, read: Effect, columns: list[str]) -> bool:
    """Whether these columns of a query's rows say something private about people."""
    table = snake(read.target).rpartition("_")[2]
    if "" in columns and _is_sensitive(read.target):
        return True
    if "" in columns and not is_private(table):
        declared = columns_of(project, read.target)
        if not declared:
            return is_people(table) or is_correspondence(table)
        columns = [*columns, *declared]
    if any(map(_is_sensitive, columns)):
        return True
    personal = {snake(name) for name in columns if _is_personal(name) and not _is_switch(name)}
    if is_private(table) or is_people(table):
        return bool(personal) or ("" in columns and is_private(table))
    if is_correspondence(table):
        return "" in columns and any(map(_is_addressed, columns))
    return len(personal) > 1 and (is_inbox(table) or any(map(is_password, personal)))


def feeding(handler: Handler, effect: Effect) -> list[Effect]:
    """The earlier reads whose rows decide what this effect acts on, nearest first."""
    taints, found = effect.tainted_by(Source.ROW), []
    for read in reversed(list(handler.before(effect, Action.READ))) if taints else ():
        if any(map(read.is_source_of, taints)):
            found.append(read)
            taints += read.tainted_by(Source.ROW)
    return found


def is_tied_to_caller(handler: Handler, effect: Effect) -> bool:
    """Whether a guard relates the caller to what they name. A read may be tested after it."""
    reads = effect.action is Action.READ
    enforced = (guard for guard, _ in handler.enforced(None if reads else effect))
    if any(guard.kind is GuardKind.OWNER for guard in (*effect.guards.atoms, *enforced)):
        return True
    writes = handler.doing(*WRITES) if reads else handler.before(effect, *WRITES)
    return any(other.authorises for other in writes if other is not effect)


def may_be_owner(key: Field) -> bool:
    opaque = key.tainted_by(Source.OPAQUE) and not key.tainted_by(*FROM_CALLER)
    return bool(opaque or key.tainted_by(Source.SESSION))


def may_be_tied(handler: Handler, effect: Effect) -> bool:
    """The caller's right was looked up or handed on, and what came of that could not be seen."""
    others = handler.effects if effect.action is Action.READ else handler.before(effect, *Action)
    return any(
        other.authorises
        or (other.opacity and other.tainted_by(Source.SESSION))
        or (other.tainted_by(*CONTROLLED) and any(map(may_be_owner, other.keys)))
        for other in others
        if other is not effect
    )

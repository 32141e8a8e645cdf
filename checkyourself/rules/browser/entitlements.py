"""Balances, plans and roles that the browser writes for itself."""

from collections.abc import Iterator

from checkyourself.access.browser.code import BROWSER_CODE, is_live, shows, source_showing
from checkyourself.access.browser.nodes import (
    callee_of,
    last_name,
    literal_of,
    names_around,
    text_of,
    words_in,
)
from checkyourself.access.browser.values import Value, origins
from checkyourself.access.browser.writes import Write, writes_in
from checkyourself.database.access import client_can_write
from checkyourself.languages.syntax import Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check

CLIENT_WRITES_ENTITLEMENT = Rule(
    id="client-writes-entitlement",
    title="The browser sets its own balance, plan or role",
    severity=Severity.P0,
    surface="S04",
    risk="Users can send the same write with any value, and give themselves money, a paid plan "
    "or admin rights.",
    fix="Make this change in a server function or a payment webhook, and stop clients from "
    "writing the column.",
    verify="Signed in as an ordinary user, send the same write with another value: it is refused.",
    fires_on="Browser code that writes a balance, credits, a paid plan, a paid status or an admin "
    "role to Supabase or Firestore, where the database's rules allow it or the "
    "repository does not hold them.",
    quiet_on="A write that the database's rules refuse. Admin screens, moving to a free plan, and "
    "the figures of a bookkeeping app.",
    concept="The server decides what a user is entitled to",
)

_KEYWORDS = Keywords(".from(", "updateDoc(", "setDoc(", "addDoc(", "firestore")
_SIGN = Regex(
    rb"(?s)(?:\.from\([^()]*\)\s*\.(?:update|upsert|insert)|(?:update|set|add)Doc|(?:batch|transaction|\.doc\([^()]*\))\s*\.(?:update|set))\(",
    linear=True,
)
_ACCOUNTS = Regex(
    r"(?:^|_)(?:users?|profiles?|wallets?|credits?|balances?|subscri[bp]\w+|roles|usuarios|perfis)$"
)
_PURCHASES = Regex(
    r"(?:^|_)(?:orders|payments|purchases|bookings|enrollments|transactions|donations)$"
)
_BALANCE = Regex(
    r"(?:^|_)(?:balance|saldo|credits?|creditos|tokens)(?:_(?:remaining|left|used|available))?$"
)
_PLAN = Regex(
    r"(?:(?:subscription|current|membership|user|account)_)?(?:plan|tier|plano)(?:_(?:id|type|name))?"
    r"|subscription(?:_status|_type)?|(?:is_|has_)?(?:premium|pro|paid|subscribed|vip)"
)
_ROLE = Regex(r"(?:user_)?(?:role|type)|is_(?:super_)?admin")
_NOT_A_BALANCE = Regex(r"fcm|push|device|auth|access|refresh|leave|opening|initial|max")
_NOTHING_GAINED = Regex(
    r"(?i)free|gratis|gratuito|basic|starter|trial\w*|cancel\w*|inactive|expired|none|pending|false|null|undefined|0|"
)
_PAID_PLANS = frozenset(("pro", "premium", "plus", "business", "enterprise", "paid", "vip"))
_PAID = frozenset(("paid", "completed", "succeeded", "success"))
_ADMIN_SCREEN = Regex(r"(?i)admin|manage|staff|backoffice|moderat")
_OWN_ROW = Regex(r"(?:session|data|auth)\??\.user\b|currentUser|(?:credential|result)\.user\b")
_BILLING = Regex(
    rb"(?i)subscri|premium|upgrade|pric(?:e|ing)|billing|pay|paid|is_?pro|vip|assinatura"
)
_BOOKKEEPING = Regex(rb"(?i)\bexpense|\bbudget|\bincome\b")
_AFTER_PAYING = Regex(r"(?i)checkout|success|callback")
_PAYS = Regex(rb"(?i)checkout|razorpay|paystack|flutterwave|paypal|stripe", linear=True)


@file_check(CLIENT_WRITES_ENTITLEMENT, suffixes=BROWSER_CODE, keywords=_KEYWORDS)
def entitlement_writes(project: Project, path: str) -> Iterator[Finding]:
    source = source_showing(project, path, _SIGN)
    if source is None:
        return
    for write in writes_in(project, source):
        if _is_for_another_user(source, write):
            continue
        for column, value in write.fields:
            gain = _gain(project, source, write, column, value)
            allowed = _is_allowed(project, write, column) if gain else False
            if allowed is not False and is_live(project, source, write.call):
                yield _finding(source, write, column, gain, allowed)
                break


def _is_allowed(project: Project, write: Write, column: str) -> bool | None:
    """Whether the database takes the write. None where the repository does not say."""
    updates = last_name(callee_of(write.call)) in ("update", "updateDoc")
    only = "insert" if write.creates else "update" if updates else ""
    return client_can_write(project, write.table, column, only)


def _is_for_another_user(source: Source, write: Write) -> bool:
    on_admin_screen = _ADMIN_SCREEN.search(" ".join((source.path, *names_around(write.call))))
    return bool(on_admin_screen) and not _OWN_ROW.search(write.target)


def _gain(project: Project, source: Source, write: Write, column: str, value: Value) -> str:
    """What users can give themselves through this field, or ""."""
    table, name = ("_".join(words_in(text)) for text in (write.table, column))
    if _PURCHASES.search(table) and name in ("payment_status", "status"):
        paid = _PAID if name == "payment_status" or "payment" in table else {"paid"}
        pays = _AFTER_PAYING.search(source.path) or shows(project, source.path, _PAYS)
        return "a purchase without paying" if pays and literal_of(value.node) in paid else ""
    if not _ACCOUNTS.search(table):
        return ""
    if _BALANCE.search(name) and not _NOT_A_BALANCE.search(name):
        computed = not write.creates and any(
            o.node.type != "number" for o in origins(project, value)
        )
        return "any balance" if computed and not shows(project, source.path, _BOOKKEEPING) else ""
    if _PLAN.fullmatch(name) and not _returns_to_free(project, write):
        # A plan may also be a meal plan, and a tier a league's.
        is_sold = shows(project, source.path, _BILLING) or _written(project, value) & _PAID_PLANS
        return "a paid plan" if is_sold else ""
    if _ROLE.fullmatch(name):
        grants = _written(project, value) & {"admin", "super_admin", "superadmin", "true"}
        return "admin rights" if grants else ""
    return ""


def _written(project: Project, value: Value) -> set[str]:
    nodes = (origin.node for origin in origins(project, value))
    return {text_of(node) if (text := literal_of(node)) is None else text for node in nodes}


def _returns_to_free(project: Project, write: Write) -> bool:
    plans = (value for name, value in write.fields if _PLAN.fullmatch("_".join(words_in(name))))
    return any(all(map(_NOTHING_GAINED.fullmatch, _written(project, plan))) for plan in plans)


def _finding(source: Source, write: Write, column: str, gain: str, allowed: bool | None) -> Finding:
    field = f"{write.table}.{column}"
    unless = "" if allowed else " The repository holds no database rule that would stop it."
    return CLIENT_WRITES_ENTITLEMENT.finding(
        source.locate(write.call),
        field,
        title=f"The browser sets `{field}` by itself",
        risk=f"Users can send the same write themselves and get {gain}.{unless}",
        fix=f"Change `{column}` in a server function or a payment webhook, and stop clients from "
        f"writing it in `{write.table}`.",
        place=field,
        cause=f"The browser is trusted with `{field}`.",
    )

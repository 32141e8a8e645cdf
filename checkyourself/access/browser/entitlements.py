"""The balances, plans and roles that browser code writes for its own user."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.browser.writes import Write, writes_in
from checkyourself.access.checkouts import PROVIDER
from checkyourself.access.wording import is_said_near, labels_of, screens_of, words_in
from checkyourself.database.access import client_can_write
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import ANY
from checkyourself.languages.ir import Op
from checkyourself.languages.search import sign
from checkyourself.languages.shapes import literal_of
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import payments as words
from checkyourself.vocabulary.money import (
    holds_entitlements,
    is_paid_plan,
    is_paid_status,
    is_plan_column,
    is_purchase_table,
    is_spendable,
)
from checkyourself.vocabulary.rights import is_admin_flag, is_kind_column, is_role_column
from checkyourself.vocabulary.words import snake

WRITE_WORDS = Keywords(".from(", "updateDoc(", "setDoc(", "addDoc(", "firestore")
_WRITES = sign(
    r"\.from\((?:~[^()])*\)~\.(?:update|upsert|insert)\(|(?:update|set|add)Doc\("
    r"|(?:batch|transaction|Ref|\.(?:doc|collection)\([^()]*\))~\.(?:update|set|add)\("
)
_CHECKOUT = Regex(b"(?i)checkout|" + PROVIDER.pattern, linear=True)


class Gain(Enum):
    PURCHASE = auto()
    BALANCE = auto()
    PLAN = auto()
    ADMIN = auto()


class Entitlement(NamedTuple):
    column: str
    gain: Gain
    # False where the repository holds no rule that says whether the database takes the write.
    is_allowed: bool


class OwnWrite(NamedTuple):
    location: Location
    table: str
    entitlements: tuple[Entitlement, ...]


def entitlement_writes(project: Project, path: str) -> Iterator[OwnWrite]:
    if not may_reach_browser(project, path) or not _WRITES.search(project.text(path)):
        return
    for write in writes_in(project, path):
        found = tuple(dict.fromkeys(_entitlements(project, write)))
        if found and not _is_for_another_user(write) and is_live(write.call):
            yield OwnWrite(write.call.location, write.table, found)


def _entitlements(project: Project, write: Write) -> Iterator[Entitlement]:
    for column, value in write.fields:
        if gain := _gain(write, column, value):
            allowed = client_can_write(project, write.table, column, write.command)
            if allowed is not False:
                yield Entitlement(column, gain, bool(allowed))


def _is_for_another_user(write: Write) -> bool:
    """Whether the row is one of a list of users, or is changed from a screen for staff."""
    named = (*write.keys, *(value.code for _, value in write.fields))
    if any(words.is_own_account(" ".join(reversed(list(words_in(code))))) for code in named):
        return False
    sources = [origin for key in write.keys if key.op is not Op.TEXT for origin in origins(key)]
    if any(ANY in origin.keys and origin.keys[-1] in ("id", "uid") for origin in sources):
        return True
    functions = (above for above in write.call.ancestors() if above.op is Op.FUNCTION)
    labels = (label for function in functions for label in labels_of(function))
    return any(map(words.is_staff_screen, (*screens_of(write.call), *labels)))


def _gain(write: Write, column: str, value: Value) -> Gain | None:
    """What users can give themselves through this field."""
    call = write.call
    if is_purchase_table(write.table) and snake(column) in ("payment_status", "status"):
        status = literal_of(value.code) or ""
        is_of_payment = words.names_payment(f"{write.table} {column}") or status == "paid"
        if not (is_of_payment and is_paid_status(status)):
            return None
        pays = is_said_near(call, _CHECKOUT) or any(map(words.is_after_paying, screens_of(call)))
        return Gain.PURCHASE if pays else None
    if not holds_entitlements(write.table):
        return None
    if is_spendable(column):
        is_computed = write.command != "insert" and any(
            o.code.op is not Op.LITERAL for o in origins(value)
        )
        return Gain.BALANCE if is_computed and not is_said_near(call, words.BOOKKEEPING) else None
    if is_plan_column(column) and not _is_of_a_trial(column) and not _returns_to_free(write):
        # A plan may also be a meal plan, and a tier a league's.
        is_sold = any(map(is_paid_plan, _written(value))) or is_said_near(call, words.BILLING)
        return Gain.PLAN if is_sold else None
    kinds = (is_role_column, is_kind_column, is_admin_flag)
    is_role = any(kind(column) for kind in kinds)
    return Gain.ADMIN if is_role and any(map(words.is_admin_grant, _written(value))) else None


def _is_of_a_trial(column: str) -> bool:
    """Apps start a trial from the browser, whose plan says whether anything is gained."""
    return snake(column).startswith("trial_")


def _written(value: Value) -> set[str]:
    """The fixed values that it may be, and "?" for any other."""
    codes = (origin.code for origin in origins(value))
    return {
        c.text if c.op is Op.LITERAL else "?" if (t := literal_of(c)) is None else t for c in codes
    }


def _returns_to_free(write: Write) -> bool:
    plans = (value for name, value in write.fields if is_plan_column(name))
    return any(all(map(words.is_nothing_gained, _written(plan))) for plan in plans)

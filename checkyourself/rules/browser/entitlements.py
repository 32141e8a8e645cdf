"""Balances, plans and roles that the browser writes for itself."""

from collections.abc import Iterator

from checkyourself.access.browser.entitlements import WRITE_WORDS, Gain, entitlement_writes
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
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


_GAINS = {
    Gain.PURCHASE: "a purchase without paying",
    Gain.BALANCE: "any balance",
    Gain.PLAN: "a paid plan",
    Gain.ADMIN: "admin rights",
}


@file_check(CLIENT_WRITES_ENTITLEMENT, suffixes=BROWSER_CODE, keywords=WRITE_WORDS)
def own_entitlements(project: Project, path: str) -> Iterator[Finding]:
    for location, table, entitlements in entitlement_writes(project, path):
        column, gain, is_allowed = entitlements[0]
        field, *others = (f"{table}.{entitlement.column}" for entitlement in entitlements)
        unless = "" if is_allowed else " The repository holds no database rule that would stop it."
        yield CLIENT_WRITES_ENTITLEMENT.finding(
            location,
            field,
            title=f"The browser sets `{field}` by itself",
            risk=f"Users can send the same write themselves and get {_GAINS[gain]}.{unless}",
            fix=f"Change `{column}` in a server function or a payment webhook, and stop clients "
            f"from writing it in `{table}`.",
            place=field,
            cause=f"The browser is trusted with `{field}`.",
            root=CLIENT_WRITES_ENTITLEMENT.finding(
                None, f"trusted with {field}", title=f"The browser is trusted with `{field}`"
            ),
            members=(CLIENT_WRITES_ENTITLEMENT.member(one, one) for one in (field, *others)),
        )

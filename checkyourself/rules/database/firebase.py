"""Firebase rules that let in more than they seem to."""

from collections.abc import Iterator

from checkyourself.access.tables.documents import personal_fields
from checkyourself.database.firebase.conditions import Way, ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.owners import owner_fields
from checkyourself.database.firebase.paths import place_of
from checkyourself.database.firebase.rulesets import Ruleset, collection_of, rulesets
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project
from checkyourself.rules.checks import Outcome, project_check
from checkyourself.rules.database.wording import in_code, with_code
from checkyourself.vocabulary.money import is_billing_table
from checkyourself.vocabulary.people import names_profile
from checkyourself.vocabulary.rights import is_role_table
from checkyourself.vocabulary.scripts import USER_WILDCARD
from checkyourself.vocabulary.tables import is_confidential, is_log_table, is_private_collection

FIREBASE_OPEN = Rule(
    id="firebase-rules-open",
    title="A Firebase rule lets strangers at other people's data",
    severity=Severity.P0,
    surface="S07",
    risk="The Firebase config is public and anyone can sign up, so a rule that asks for nothing, "
    "or only for an account, lets a stranger in. A stricter rule elsewhere does not cancel it.",
    fix="Allow each path only to its owner, by comparing `request.auth.uid` with the path or "
    "with a field of the stored document.",
    verify="In the Rules Playground or the emulator, write another user's document as a new "
    "user. It should be denied.",
    fires_on="Firestore, Storage or Realtime Database rules that let anyone, or any signed-in "
    "user, change what is not theirs or read private collections. Test-mode date rules. An email's "
    "domain, tested without `email_verified`. `hasAny` as the only limit on an update. Users who "
    "can write the role that the rules look up, or their own subscription. Contact details "
    "that the app stores where any user can list them. An order whose price, or a request whose "
    "approval, its creator can set.",
    quiet_on="A wildcard that denies, public listings, create-only forms, owner comparisons, "
    "`hasOnly` updates, comments, and files that `firebase.json` does not deploy.",
    concept="Rules are the only server",
)

_VERBS = {"list": "read", "get": "read", "create": "create", "update": "change", "delete": "delete"}


@project_check(FIREBASE_OPEN)
def open_firebase_rules(project: Project) -> Iterator[Outcome]:
    for ruleset in rulesets(project):
        if ruleset.broken_at:
            reason = f"not understood: line {ruleset.broken_at} is not valid in Firebase rules"
            yield Skipped(ruleset.path, reason, ("S07",))
        by_path: dict[str, list[Allow]] = {}
        for allow in ruleset.allows:
            by_path.setdefault(allow.path, []).append(allow)
        yield from filter(None, (_opened(project, ruleset, allows) for allows in by_path.values()))


def _opened(project: Project, ruleset: Ruleset, allows: list[Allow]) -> Finding | None:
    """The worst that the rules of one path let a stranger do."""
    harms, personal = [], []
    for signed_in in (False, True):
        for allow in allows:
            ways = {m: _open_ways(allow, signed_in, m) for m in _VERBS if m in allow.methods}
            methods = [method for method in ways if ways[method]]
            marks = (
                frozenset.intersection(*(w.marks for w in ways[methods[-1]])) if methods else None
            )
            severity = _severity(ruleset.service, allow, signed_in, set(methods))
            if "list" in methods and ruleset.service == "Firestore":
                personal = personal_fields(project, collection_of(allow))
                severity = min(severity or Severity.P1, Severity.P1) if personal else severity
            if marks and "domain" in marks:
                # It was meant for staff alone, so reading is a harm too.
                severity = min(severity or Severity.P1, Severity.P1)
            if severity and marks is not None:
                harms.append((severity, signed_in, allow, methods, marks))
    if not harms:
        return None
    severity, signed_in, allow, _, marks = min(harms, key=lambda harm: harm[:2])
    alike = [harm for harm in harms if harm[1] == signed_in]
    who = "Any signed-in user" if signed_in else "Anyone"
    verbs = (_VERBS[method] for method in _VERBS if any(method in harm[3] for harm in alike))
    can = listed(list(dict.fromkeys(verbs)))
    what = f"anything under `{allow.path}`" if collection_of(allow) else "everything"
    place, top = place_of(ruleset, allow), allow.path.lstrip("/").partition("/")[0]
    return FIREBASE_OPEN.finding(
        Location.of_line(ruleset.path, allow.line),
        f"{place} {signed_in} {can}",
        title=f"{who} can {can} {what} in {ruleset.service}",
        severity=severity,
        risk=f"{_why(marks, signed_in)} {who} can {can} {what}, straight through the Firebase API."
        + f" The app stores {in_code(personal)} there." * bool(personal),
        fix=_fix(ruleset, allow, marks),
        evidence=dict.fromkeys(f"{ruleset.path}:{a.line}" for a in (allow, *(h[2] for h in alike))),
        place=place,
        members=dict.fromkeys(
            FIREBASE_OPEN.member(f"{user} {method}", f"{user} can {method}", None, harm[0])
            for harm in sorted(harms, key=lambda harm: harm[0], reverse=True)
            for user in ["any signed-in user" if harm[1] else "anyone"]
            for method in harm[3]
        ),
        cause=f"{ruleset.service} rules under `/{top}` test no owner.",
        root=_unverified_domain(ruleset, allow) if "domain" in marks else None,
    )


def _unverified_domain(ruleset: Ruleset, allow: Allow) -> Finding | None:
    """The helper that several paths leave their decision to."""
    for helper in allow.helpers:
        if any(term.dotted.endswith("token.email") for term in helper.result.walk()):
            return FIREBASE_OPEN.finding(
                Location.of_line(ruleset.path, helper.line),
                f"{ruleset.service} helper {helper.name}",
                title=f"`{helper.name}()` trusts an email address that nobody has verified",
                risk=_why(frozenset({"domain"}), True),
                fix=_fix(ruleset, allow, frozenset({"domain"})),
            )
    return None


def _open_ways(allow: Allow, signed_in: bool, method: str) -> list[Way]:
    ways = ways_through(allow.condition, signed_in, method)
    return [w for w in ways if w.is_open and not (method == "create" and "claimed" in w.marks)]


def _severity(service: str, allow: Allow, signed_in: bool, methods: set[str]) -> Severity | None:
    name = collection_of(allow)
    changes = not methods.isdisjoint(("update", "delete"))
    if not name:
        if changes or (methods - {"create"} and not signed_in and service != "Storage"):
            return Severity.P0
        if service == "Storage" and "create" not in methods:
            return Severity.P2 if methods else None
        return Severity.P1 if methods else None
    is_valuable = is_role_table(name) or is_billing_table(name)
    is_private = is_valuable or is_private_collection(name)
    if changes and is_log_table(allow.path):
        return Severity.P2
    if changes:
        return (
            Severity.P0 if service != "Storage" and (is_private or not signed_in) else Severity.P1
        )
    if "create" in methods and is_role_table(name):
        return Severity.P0
    if "create" in methods and service == "Storage" and not signed_in:
        return Severity.P2
    if "list" in methods and is_private and not names_profile(name):
        is_directory = signed_in and not is_confidential(name)
        return Severity.P2 if is_directory or service == "Storage" else Severity.P1
    return None


def _why(marks: frozenset[str], signed_in: bool) -> str:
    if "dated" in marks:
        return "This is a test-mode rule: open until its date, and closed to the app after it."
    if "any-of" in marks:
        return "`hasAny` passes if one listed field changes, whatever else changes with it."
    if "domain" in marks:
        return (
            "The rule tests the email's domain, and anyone can sign up with an unverified address."
        )
    if "claimed" in marks:
        return "The rule tests the owner in the new data, which the caller writes."
    return "The rule asks only for an account." if signed_in else "The rule asks for no account."


def _fix(ruleset: Ruleset, allow: Allow, marks: frozenset[str]) -> str:
    service = ruleset.service
    if "any-of" in marks:
        return "Use `hasOnly` in place of `hasAny`, so that no other field can change."
    if "domain" in marks:
        token = "auth.token" if service == "Realtime Database" else "request.auth.token"
        return with_code(
            "Also test that the address is theirs.", f"&& {token}.email_verified == true"
        )
    if not collection_of(allow):
        return "Remove this rule, and write one for each path that compares the caller's id."
    variable = USER_WILDCARD.search(allow.path)
    owners = [variable[1]] if variable else owner_fields(ruleset, allow.path)
    if len(owners) != 1:
        known = f"It may be {in_code(owners)}" if owners else "No rule says"
        return (
            f"Whose is each of these? {known}. "
            "Compare the caller's id with the stored field that holds the owner's, or allow "
            "nobody where only server code needs it."
        )
    if service == "Realtime Database":
        key = ".read" if "list" in allow.methods else ".write"
        return with_code(
            "Allow only the owner.", f'"{key}": "auth != null && auth.uid === {owners[0]}"'
        )
    methods = [method for method in allow.methods if variable or method != "create"]
    return with_code(
        "Allow only the owner, or `if false` where only server code needs it.",
        f"allow {', '.join(methods) or 'create'}: if request.auth != null",
        f"  && request.auth.uid == {owners[0]};",
    )

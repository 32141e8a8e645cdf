"""Firebase rules that let users write their own role, plan or balance."""

from collections.abc import Iterator

from checkyourself.database.firebase.conditions import Way, trusted_fields, ways_through
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.paths import place_of
from checkyourself.database.firebase.rulesets import Ruleset, collection_of, covers, rulesets
from checkyourself.database.firebase.server_fields import server_written_fields
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database.firebase import FIREBASE_OPEN
from checkyourself.rules.database.wording import in_code, with_code
from checkyourself.vocabulary.money import (
    is_billing_table,
    is_credit_column,
    is_not_billing,
    is_plan_column,
)
from checkyourself.vocabulary.people import is_account_table, is_tenant_column
from checkyourself.vocabulary.rights import (
    is_admin_flag,
    is_approval_column,
    is_high_rank,
    is_kind_column,
    is_role_column,
)

# For each collection, the fields that its owner must not write, and how bad it is if they can.
_Guarded = dict[str, dict[str, Severity]]


@project_check(FIREBASE_OPEN)
def firebase_escalation(project: Project) -> Iterator[Finding]:
    stores = [ruleset for ruleset in rulesets(project) if ruleset.service != "Storage"]
    guarded = _guarded_fields(project) if stores else {}
    for ruleset in stores:
        by_path: dict[str, tuple[Allow, list[Way]]] = {}
        for allow in ruleset.allows:
            methods = {"create", "update"}.intersection(allow.methods)
            ways = [way for m in methods for way in ways_through(allow.condition, True, m)]
            own = [way for way in ways if not way.marks.isdisjoint(("own", "claimed"))]
            if any(_own_write(ruleset, allow, own, guarded)):
                by_path.setdefault(allow.path, (allow, []))[1].extend(own)
        for allow, own in by_path.values():
            yield from _own_write(ruleset, allow, own, guarded)


def _guarded_fields(project: Project) -> _Guarded:
    """What the rules look up in the caller's document, and what server code keeps there."""
    guarded: _Guarded = {}
    for collection, field in sorted(server_written_fields(project)):
        if is_account_table(collection) and _is_paid_for(field):
            guarded.setdefault(collection, {})[field] = Severity.P1
    for condition in (allow.condition for r in rulesets(project) for allow in r.allows):
        finds_admin = any(map(is_high_rank, condition.strings()))
        for collection, field in sorted(trusted_fields(condition)):
            if severity := _severity(field, finds_admin):
                fields = guarded.setdefault(collection, {})
                fields[field] = min(severity, fields.get(field, severity))
    return guarded


def _is_paid_for(field: str) -> bool:
    return is_plan_column(field) or is_credit_column(field)


def _severity(field: str, finds_admin: bool) -> Severity | None:
    if is_role_column(field) or is_kind_column(field):
        return Severity.P0 if finds_admin else Severity.P2
    if is_admin_flag(field) or is_tenant_column(field):
        return Severity.P0
    return Severity.P1 if _is_paid_for(field) or is_approval_column(field) else None


def _own_write(
    ruleset: Ruleset, allow: Allow, ways: list[Way], guarded: _Guarded
) -> Iterator[Finding]:
    collection, location = collection_of(allow), Location.of_line(ruleset.path, allow.line)
    place = f"{place_of(ruleset, allow)} own"
    known = guarded.get(collection, {}) if covers(allow, collection) else {}
    fields = sorted(
        (f for f in known if any(way.can_set(f) for way in ways)), key=known.__getitem__
    )
    if fields:
        names = ", ".join(f"'{field}'" for field in fields)
        yield FIREBASE_OPEN.finding(
            location,
            f"{place} {known[fields[0]]}",
            title=f"Users can set their own {in_code(fields)} in `{allow.path}`",
            severity=known[fields[0]],
            risk=f"Other rules or server code decide by {in_code(fields)}, and this rule lets "
            "users write their own with one request.",
            fix=_fix(ruleset.service, names),
            place=place,
            members=(FIREBASE_OPEN.member(field, field, None, known[field]) for field in fields),
        )
    elif _is_unlimited_ledger(collection, ways):
        yield FIREBASE_OPEN.finding(
            location,
            place,
            title=f"Users can write their own record under `{allow.path}`",
            severity=Severity.P1,
            risk="It holds what a user has paid for, and the rule lets them set all of it.",
            fix="Allow its owner only to read it, and write it from server code.",
            place=place,
        )


def _is_unlimited_ledger(collection: str, ways: list[Way]) -> bool:
    is_ledger = is_billing_table(collection) and not is_not_billing(collection)
    return is_ledger and any(
        way.marks - {"verified"} == {"own"} and not way.guarded for way in ways
    )


def _fix(service: str, names: str) -> str:
    if service != "Firestore":
        return f"Move {names} to a path that only server code writes."
    return with_code(
        "Set these fields from server code only. Add the first test to `create`, and the second "
        "to `update`:",
        f"&& !request.resource.data.keys().hasAny([{names}])",
        f"&& !request.resource.data.diff(resource.data).affectedKeys().hasAny([{names}])",
    )

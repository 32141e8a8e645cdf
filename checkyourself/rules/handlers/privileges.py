"""Roles and paid flags that the caller can write, and admin routes that any user can call."""

from collections.abc import Iterator

from checkyourself.access.harms.admin_routes import admin_work
from checkyourself.access.harms.handovers import chosen_owners
from checkyourself.access.harms.privileges import chosen_privileges
from checkyourself.access.harms.promotions import chosen_ranks, chosen_tenants
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.access_rules import NO_ROLE_CHECK
from checkyourself.rules.handlers.outcomes import SEVERITIES, outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, handler_check, reach, reaches

PRIVILEGE_FIELD = Rule(
    id="privilege-field-from-request",
    title="Users can give themselves a role or a paid plan",
    severity=Severity.P0,
    surface="S04",
    risk="The request decides a field that only you should set. A caller can add it to the "
    "request, whatever your form shows.",
    fix="Copy only the fields that users may edit, and set roles, plans and balances on "
    "the server.",
    verify="Send the request with that field set to its highest value. The stored row should not "
    "have it.",
    fires_on="A role from the request that is stored on a user (P0), a plan, balance or paid "
    "flag that is (P1), and a whole body stored in a table that has such columns. Also an "
    "admin's role that a branch picks or any user gets, and a sign-up that joins whichever "
    "organisation it names, and a NextAuth `jwt` callback that copies the browser's update (P0). "
    "A change that lets the caller choose a private row's owner is P1.",
    quiet_on="Admin-only handlers, a role tested against a list, bodies that a schema filters, and "
    "plans set after a confirmed payment. An owner's choice of role in their own tenant. It is P2 "
    "where the schema lists the roles, and no handler tests any.",
    concept="mass assignment",
)


@handler_check(PRIVILEGE_FIELD)
def privilege_fields(subject: Subject) -> Iterator[Finding]:
    if found := [*chosen_privileges(*subject), *chosen_ranks(*subject), *chosen_tenants(*subject)]:
        harm = worst_of(found)
        yield subject.finding(
            PRIVILEGE_FIELD,
            harm.effect,
            f"lets the caller {outcome_of(harm)}",
            f"stores `{harm.column}` as the request gives it",
            subject=(reach(found[0].effect), found[0].column),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
        )


_ANY_OWNER = PRIVILEGE_FIELD.finding(
    None,
    "owner",
    title="Users can move their rows into another's account",
    severity=Severity.P1,
    fix="Copy only the fields that users may edit from the request, and never a row's owner.",
)


@handler_check(PRIVILEGE_FIELD)
def owner_fields(subject: Subject) -> Iterator[Finding]:
    if found := list(chosen_owners(*subject)):
        harm = worst_of(found)
        yield subject.finding(
            PRIVILEGE_FIELD,
            harm.effect,
            f"lets the caller {outcome_of(harm)}",
            f"stores `{harm.column}` as the request gives it",
            subject=(reach(found[0].effect), "owner"),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
            fix=_ANY_OWNER.fix,
            root=_ANY_OWNER,
        )


@handler_check(NO_ROLE_CHECK)
def admin_routes(subject: Subject) -> Iterator[Finding]:
    if found := admin_work(*subject):
        effect, gravity = min(found, key=lambda one: one[1])
        yield subject.finding(
            NO_ROLE_CHECK,
            effect,
            "is for admins, but accepts any signed-in user",
            f"reaches `{effect.target}` with no test of the caller's role",
            subject=reaches(effect for effect, _ in found),
            hits=(Hit(effect, SEVERITIES[gravity]) for effect, gravity in found),
            severity=SEVERITIES[gravity],
            at_entry=True,
            root=NO_ROLE_CHECK.finding(None, "several", title="Admin routes accept any user"),
        )

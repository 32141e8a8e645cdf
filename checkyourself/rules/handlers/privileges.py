"""Roles and paid flags that the caller can write, and admin routes that any user can call."""

from collections.abc import Iterator

from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Field
from checkyourself.dataflow.guards import AUTHORISING, GuardKind
from checkyourself.dataflow.taint import CONTROLLED, Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers import meaning, owners
from checkyourself.rules.handlers.access_rules import NO_ROLE_CHECK
from checkyourself.rules.handlers.meaning import P0, P1, P2
from checkyourself.rules.handlers.prices import takes_payments
from checkyourself.rules.handlers.report import Subject, handler_check, reach, reaches
from checkyourself.vocabulary.words import Words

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
    fires_on="A role from the request that is stored on a user (P0), a plan, balance or paid flag "
    "that is (P1), and a whole body stored in a table that has such columns.",
    quiet_on="Admin-only handlers, a role tested against a list, bodies that a schema filters, and "
    "plans set after a confirmed payment.",
    concept="mass assignment",
)

_is_account_table = Words(
    "^(?:custom_|app_|auth_)?(?:users?|profiles?|user_profiles?|user_roles?|accounts?|members?|usuarios?)$"
)
_is_purchase = Words("^(?:orders?|purchases?|subscriptions?)$")
_is_whole = Words("^body$ data$ updates? changes fields values input payload ^user$ ^profile$")
_is_paid_flag = Words(
    "^(?:is|has)_(?:paid|premium|pro|vip|subscribed|featured|verified|approved)$ "
    "^(?:paid|premium|credits|balance|plan|tier)$ ^subscription_(?:status|tier|plan)$ "
    "^payment_status$ _paid$ ^(?:credit|token)_balance$"
)


@handler_check(PRIVILEGE_FIELD)
def chosen_privileges(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    if meaning.is_webhook(handler) or meaning.is_admin_route(handler.route):
        return
    for effect in handler.doing(Action.INSERT, Action.UPDATE, Action.ACCOUNT):
        if (
            not effect.privileged
            or meaning.is_trusted(handler, effect)
            or (effect.guards.attempted and not effect.guards.signed_in)
        ):
            continue
        found = [pair for field in effect.values for pair in _privileges(subject, effect, field)]
        if found:
            severity, name = min(found)
            yield subject.finding(
                PRIVILEGE_FIELD,
                effect,
                f"lets the caller set `{name}` in `{effect.target}`",
                f"stores `{name}` as the request gives it",
                subject=(reach(effect), name),
                severity=severity,
            )
            return


def _columns_set(subject: Subject, effect: Effect, field: Field) -> list[str]:
    """The columns whose values the caller chooses through this field."""
    name, sent = field.column, field.tainted_by(*CONTROLLED)
    if not sent or field.tainted_by(Source.ROW) or _is_restricted(subject, effect, field):
        return []
    if name not in ("*", "[]"):
        nested = field.name.removeprefix("$set.").partition(".")[0] != name  # Inside a JSON column.
        return [] if nested and effect.action is not Action.ACCOUNT else [name]
    if not (field.raw and any(_is_whole(taint.last) for taint in field.tainted_by(Source.INPUT))):
        return [taint.last for taint in sent]
    fixed = {other.column for other in effect.values}
    return [name for name in columns_of(subject.project, effect.target) if name not in fixed]


def _privileges(subject: Subject, effect: Effect, field: Field) -> Iterator[tuple[Severity, str]]:
    handler, names = subject.handler, _columns_set(subject, effect, field)
    of_account = _is_account_table(effect.target) or (
        effect.action is Action.ACCOUNT and ("app_meta" in field.name or "claims" in effect.target)
    )
    for name in names:
        if name == "balance" and table_key(effect.target) == "account":
            continue  # Users of a budgeting app enter what their own bank accounts hold.
        if of_account and meaning.is_privilege(name):
            yield P0, name
        elif (
            _is_paid_flag(name)
            and (of_account or name.startswith(("is", "has")))
            and not handler.doing(Action.CONFIRM, Action.CHARGE)
        ) or (
            name == "status"
            and _is_purchase(effect.target)
            and not meaning.may_test_role(handler)
            and takes_payments(subject.project)
        ):
            yield P1, name


def _is_restricted(subject: Subject, effect: Effect, field: Field) -> bool:
    """Tested against a list that leaves admins out, or against anything else."""
    tests = meaning.tests_of(subject.handler, effect, field)
    return any(
        not (t.target == "member" and t.values and "admin" in t.values[0].text.lower())
        for t in tests
    )


@handler_check(NO_ROLE_CHECK)
def admin_routes(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    if not meaning.is_admin_route(handler.route) or any(
        guard.kind in AUTHORISING or guard.kind is GuardKind.DECLARED
        for guard, _ in handler.enforced()
    ):
        return
    effects = [
        effect
        for effect in handler.doing(*QUERIES, Action.ACCOUNT, Action.BILLING)
        if effect.privileged
        and effect.guards.signed_in
        and not any(f.tainted_by(Source.SESSION) for f in effect.keys)
    ]
    # Where each admin has rows of their own, every user is an admin.
    own = owners.habits(subject.project).limited_for_admins
    effects = [effect for effect in effects if table_key(effect.target) not in own]
    if effects and not any(
        guard.privileged and guard.guards.signed_in and not guard.trail
        for guard in handler.doing(Action.GUARD)
    ):
        yield subject.finding(
            NO_ROLE_CHECK,
            effects[0],
            "is for admins, but accepts any signed-in user",
            f"reaches `{effects[0].target}` with no test of the caller's role",
            subject=reaches(effects),
            severity=P2,
            at_entry=True,
        )

"""Roles and paid flags that the caller can write, and admin routes that any user can call."""

from collections.abc import Iterator

from checkyourself.database.columns import columns_of, table_key
from checkyourself.dataflow.effects import CHOSEN, QUERIES, Act, Field, Proof, Source, Step
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers import meaning, owners
from checkyourself.rules.handlers.access_rules import NO_ROLE_CHECK
from checkyourself.rules.handlers.meaning import P0, P1, P2
from checkyourself.rules.handlers.prices import takes_payments
from checkyourself.rules.handlers.report import Subject, handler_check, reach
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
    for step in handler.doing(Act.INSERT, Act.UPDATE, Act.ACCOUNT):
        if (
            not step.privileged
            or meaning.is_trusted(handler, step)
            or (Proof.OPTIONAL in step.proofs and Proof.USER not in step.proofs)
        ):
            continue
        found = [pair for field in step.values for pair in _privileges(subject, step, field)]
        if found:
            severity, name = min(found)
            yield subject.finding(
                PRIVILEGE_FIELD,
                step,
                f"lets the caller set `{name}` in `{step.target}`",
                f"stores `{name}` as the request gives it",
                subject=(reach(step), name),
                severity=severity,
            )
            return


def _columns_set(subject: Subject, step: Step, field: Field) -> list[str]:
    """The columns whose values the caller chooses through this field."""
    name, sent = meaning.column(field), field.named(*CHOSEN)
    if not sent or field.named(Source.ROW) or _is_restricted(subject, step, field):
        return []
    if name not in ("*", "[]"):
        nested = field.name.removeprefix("$set.").partition(".")[0] != name  # Inside a JSON column.
        return [] if nested and step.act is not Act.ACCOUNT else [name]
    if not (field.raw and any(_is_whole(origin.last) for origin in field.named(Source.INPUT))):
        return [origin.last for origin in sent]
    fixed = {meaning.column(other) for other in step.values}
    return [name for name in columns_of(subject.project, step.target) if name not in fixed]


def _privileges(subject: Subject, step: Step, field: Field) -> Iterator[tuple[Severity, str]]:
    handler, names = subject.handler, _columns_set(subject, step, field)
    of_account = _is_account_table(step.target) or (
        step.act is Act.ACCOUNT and ("app_meta" in field.name or "claims" in step.target)
    )
    for name in names:
        if name == "balance" and table_key(step.target) == "account":
            continue  # Users of a budgeting app enter what their own bank accounts hold.
        if of_account and meaning.is_privilege(name):
            yield P0, name
        elif (
            _is_paid_flag(name)
            and (of_account or name.startswith(("is", "has")))
            and not handler.doing(Act.CONFIRM, Act.CHARGE)
        ) or (
            name == "status"
            and _is_purchase(step.target)
            and not handler.doing(Act.ROLE_TEST)
            and takes_payments(subject.project)
        ):
            yield P1, name


def _is_restricted(subject: Subject, step: Step, field: Field) -> bool:
    """Tested against a list that leaves admins out, or against anything else."""
    tests = meaning.tests_of(subject.handler, step, field)
    return any(
        not (t.target == "member" and t.values and "admin" in t.values[0].text.lower())
        for t in tests
    )


@handler_check(NO_ROLE_CHECK)
def admin_routes(subject: Subject) -> Iterator[Finding]:
    handler = subject.handler
    if not meaning.is_admin_route(handler.route) or handler.doing(Act.ROLE_TEST, Act.OWNER_TEST):
        return
    steps = [
        step
        for step in handler.doing(*QUERIES, Act.ACCOUNT, Act.BILLING)
        if step.privileged
        and Proof.USER in step.proofs
        and not any(f.named(Source.SESSION) for f in step.keys)
    ]
    # Where each admin has rows of their own, every user is an admin.
    own = owners.habits(subject.project).limited_for_admins
    steps = [step for step in steps if table_key(step.target) not in own]
    if steps and not any(
        guard.privileged and Proof.USER in guard.proofs and not guard.trail
        for guard in handler.doing(Act.GUARD)
    ):
        yield subject.finding(
            NO_ROLE_CHECK,
            steps[0],
            "is for admins, but accepts any signed-in user",
            f"reaches `{steps[0].target}` with no test of the caller's role",
            subject=map(reach, steps),
            severity=P2,
            at_entry=True,
        )

"""What a table's columns are for: personal data, a privilege, something that is paid for."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from checkyourself.database.approvals import can_be_approved, feeds_balance, is_reviewed
from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import Catalog, Column, Relation
from checkyourself.database.lineage import ACCOUNTS
from checkyourself.database.sales import buys, decides_payment, is_sold, is_spent_elsewhere
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr, Query
from checkyourself.vocabulary.accounts import is_email
from checkyourself.vocabulary.money import (
    is_billing_column,
    is_billing_table,
    is_credit_column,
    is_credits_column,
    is_payout,
    is_perk_table,
    is_plan_column,
    is_term_column,
    is_waiting,
)
from checkyourself.vocabulary.people import (
    is_account_table,
    is_contact_column,
    is_member_table,
    is_name_column,
    is_owner_column,
    is_person_column,
    is_plain_member_table,
    is_sensitive_column,
    is_tenant_column,
    is_tenant_table,
    is_user_detail_table,
)
from checkyourself.vocabulary.rights import (
    MEMBER_RANK,
    is_admin_flag,
    is_approval_column,
    is_high_rank,
    is_kind_column,
    is_role_column,
    is_role_table,
    is_standing_column,
    says_admin,
)
from checkyourself.vocabulary.secrets import is_secret_column
from checkyourself.vocabulary.tables import is_about_people, is_listing, is_status_column
from checkyourself.vocabulary.words import snake

_NOT_DATA = ("boolean", "timestamp with time zone", "timestamp without time zone", "integer")
NUMBERS = ("integer", "bigint", "smallint", "numeric", "real", "double precision", "")
# For each table, the columns that policies look up, and whether they look for an administrator.
Trusted = dict[Name, dict[str, bool]]


class Entitlement(NamedTuple):
    column: Column
    # "role", "tenant", "group", "plan", "credit", "payment", "purchase", "approval",
    # "review" for that of a request, "standing", or "gate" for any other column of a user's row
    # that policies test.
    kind: str


def owner_columns(table: Relation) -> list[str]:
    """The columns that say whose row it is. Who created it is only a record."""
    return [
        name
        for name, column in table.columns.items()
        if is_owner_column(name)
        or (column.references == ACCOUNTS and not snake(name).endswith("_by"))
        or (name == "id" and is_account_table(table.name.name))
    ]


def personal_columns(table: Relation | None, name: Name, columns: Iterable[str]) -> list[str]:
    """Those of the columns that hold a secret or a person's private details."""
    known = table.columns if table else {}
    about_people = name == ACCOUNTS or any(is_person_column(column) for column in known)
    about_people = about_people or is_about_people(name.name)
    if is_listing(name.name) and not is_about_people(name.name):
        about_people = False
    return [
        column
        for column in columns
        if (column not in known or known[column].type not in _NOT_DATA)
        and (
            is_secret_column(column)
            or is_sensitive_column(column)
            or (about_people and is_contact_column(column))
            or (about_people and is_billing_column(column))
        )
    ]


def entitlements(catalog: Catalog, table: Relation, trusted: Trusted) -> list[Entitlement]:
    """The columns that decide what a user may do or has paid for."""
    looked_up = trusted.get(table.name, {})
    kinds = ((c, _kind(catalog, table, c, looked_up)) for c in table.columns.values())
    return [Entitlement(column, kind) for column, kind in kinds if kind]


def _kind(catalog: Catalog, table: Relation, column: Column, looked_up: dict[str, bool]) -> str:
    name, subject = column.name, table.name.name
    is_account = holds_users(table)
    is_member = is_member_table(subject)
    if _is_role(catalog, table, column, looked_up.get(name), is_account):
        return "role"
    if name in looked_up and is_tenant_column(name) and (is_account or is_member):
        return "tenant"
    if name in looked_up and is_account and _picks_rows_elsewhere(catalog, table, column):
        return "group"
    is_billing = is_billing_table(subject)
    # A `balance` in `accounts` may be the user's own bookkeeping.
    is_detail = _is_user_detail(table) and (is_credits_column(name) or is_plan_column(name))
    if is_account or is_billing or is_detail or is_tenant_table(subject):
        if is_plan_column(name) and column.type not in ("json", "jsonb"):
            return "plan"
        if is_billing and is_status_column(name) and is_sold(table):
            return "plan"
        if is_credit_column(name) and column.type in NUMBERS:
            return "credit"
    if column.type in NUMBERS and is_spent_elsewhere(catalog, table, name, is_account):
        return "credit"
    if buys(catalog, table, column, bool(looked_up)):
        return "purchase"
    if is_perk_table(subject) and is_term_column(name):
        return "plan"
    if decides_payment(catalog, table, name):
        return "payment"
    if column.type in NUMBERS and table.triggers and feeds_balance(catalog, table, name):
        return "credit"
    if is_account and is_approval_column(name):
        return "approval"
    if is_reviewed(catalog, table, column):
        return "approval"
    if is_payout(subject) and is_status_column(name) and is_waiting(column.default):
        return "approval"
    if can_be_approved(catalog, column):
        return "approval" if is_account else "review"
    if is_account and is_standing_column(name):
        return "standing"
    if not (is_account and name in looked_up and _is_gate(catalog, table, name)):
        return ""
    # Where policies tell an admin by the address in their profile, that is their role.
    return "role" if is_email(name) else "gate"


def _picks_rows_elsewhere(catalog: Catalog, table: Relation, column: Column) -> bool:
    """Whether policies let users at the rows that have the same key as their own row."""
    parent = catalog.relation(column.references) if column.references else None
    if not parent or parent.name == ACCOUNTS or column.name in owner_columns(table):
        return False
    return any(
        f"{key.name} = " in text or f"= {key.name}" in text
        for other in catalog.relations.values()
        for key in other.columns.values()
        if other is not table and key.references == column.references
        for policy in other.policies.values()
        for text in [policy.using.replace(f"{other.name.name}.", "")]
        if column.name in _own_row_lookups(catalog, table, policy.using)
    )


def _own_row_lookups(catalog: Catalog, table: Relation, condition: str) -> set[str]:
    """The columns that a condition reads in queries of this table alone."""
    steps = (step for f in functions_called(catalog, condition) for step in steps_of(f) or ())
    exprs = [expression(condition), *map(expr_of, steps)] if condition else []
    queries = (query for expr in exprs for query in expr.queries())
    own = (
        q for q in queries if [s.table and catalog.relation(s.table) for s in q.sources] == [table]
    )
    return {name for query in own for name in query.as_expr.names()}


def _is_gate(catalog: Catalog, table: Relation, column: str) -> bool:
    """Whether a policy asks for one value of it in the caller's own row, whatever it is called."""
    policies = (p for other in catalog.relations.values() for p in other.policies.values())
    conditions = sorted({text for p in policies for text in (p.using, p.check) if text})
    bodies = (steps_of(f) or () for f in functions_called(catalog, " ".join(conditions)))
    exprs = [*map(expression, conditions), *(expr_of(step) for body in bodies for step in body)]
    for query in (query for expr in exprs for query in expr.queries()):
        reads = [catalog.relation(s.table) for s in query.sources if s.table] == [table]
        tests = (*query.where.conjuncts(), *(target.expr for target in query.targets))
        keys = {
            name for test in query.where.conjuncts() if test.is_op("=") for name in test.names()
        }
        if (
            reads
            and not keys.isdisjoint(owner_columns(table))
            and any(test.names() == {column} and _is_fixed(test, table) for test in tests)
        ):
            return True
    return False


def _is_fixed(test: Expr, table: Relation) -> bool:
    """A flag, or a comparison with constants."""
    if test.kind == "name":
        return table.columns[test.last_name].type == "boolean"
    return test.kind == "op" and all(e.kind not in ("call", "query") for e in test.walk())


def _is_role(
    catalog: Catalog, table: Relation, column: Column, finds_admin: bool | None, is_account: bool
) -> bool:
    name, subject = column.name, table.name.name
    is_named = is_role_column(name)
    is_flag = is_admin_flag(name)
    if is_flag and finds_admin is not None:
        return True
    values = catalog.values_of(column)
    has_admin = any(map(is_high_rank, values))
    if finds_admin and (is_named or is_kind_column(name)):
        return has_admin or not values
    if is_account or is_role_table(subject):
        is_kind = is_kind_column(name) and any(map(says_admin, values))
        return is_flag or is_kind or (is_named and (has_admin or not values))
    is_member = is_member_table(subject)
    has_ranks = has_admin or any(map(MEMBER_RANK.fullmatch, (*values, column.default)))
    has_ranks = has_ranks or (not values and is_membership(table))
    if is_flag:
        return is_member or _is_user_detail(table)
    return is_member and is_named and has_ranks


def is_membership(table: Relation) -> bool:
    """Whether it ties users to an organisation. A list of people has their names instead."""
    name, columns = table.name.name, set(map(snake, table.columns))
    has_tenant = is_plain_member_table(name) or any(is_tenant_column(c) for c in columns)
    is_link = "user_id" in columns and not any(is_name_column(c) for c in columns)
    return is_member_table(name) and has_tenant and is_link


def _is_user_detail(table: Relation) -> bool:
    return is_user_detail_table(table.name.name) and "user_id" in table.columns


def holds_users(table: Relation) -> bool:
    """One row for each user."""
    return is_account_table(table.name.name) or any(
        column.unique and (column.references == ACCOUNTS or column.name == "user_id")
        for column in table.columns.values()
    )


def trusted_columns(catalog: Catalog) -> Trusted:
    """What policies read from other rows to decide, directly or in the functions that they call."""
    policies = (p for table in catalog.relations.values() for p in table.policies.values())
    conditions = {text for policy in policies for text in (policy.using, policy.check) if text}
    trusted: Trusted = {}
    for text in conditions:
        if "select" in text.lower():
            _note_lookups(catalog, [expression(text)], text, trusted)
    for function in functions_called(catalog, " ".join(sorted(conditions))):
        callers = " ".join(text for text in conditions if function.name.name in text.lower())
        body = [expr_of(step) for step in steps_of(function) or ()]
        _note_lookups(catalog, body, f"{function.body} {callers}", trusted)
    return trusted


def _note_lookups(catalog: Catalog, body: list[Expr], context: str, trusted: Trusted) -> None:
    finds_admin = bool(says_admin(context))
    for query in (query for expr in body for query in expr.queries()):
        for table, column in _columns_read(catalog, query):
            found = trusted.setdefault(table, {})
            found[column] = found.get(column, False) or finds_admin


def _columns_read(catalog: Catalog, query: Query) -> Iterator[tuple[Name, str]]:
    names = {e.value for e in query.as_expr.walk() if e.kind == "name"}
    for source in query.sources:
        table = catalog.relation(source.table) if source.table else None
        for column in table.columns if table else ():
            if table and (column in names or f"{source.alias}.{column}" in names):
                yield table.name, column

"""The policies by which a user can set a column that is not theirs to decide."""

from checkyourself.database.approvals import admits_any_member
from checkyourself.database.catalog import SIGNED_IN, Catalog, Policy, Relation
from checkyourself.database.databases import Database
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.meaning import Entitlement, holds_users
from checkyourself.database.parties import authors_of
from checkyourself.database.reach import existing_rows, policies_setting, through
from checkyourself.database.signup import rows_made_at_signup
from checkyourself.vocabulary.money import is_billing_table, is_money_table, is_price_column
from checkyourself.vocabulary.people import is_payer, is_sole_owner, is_tenant_table

# Each is a command, with the policy that allows it.
Routes = list[tuple[str, Policy]]


def routes_to(
    database: Database, table: Relation, entitlement: Entitlement, is_decided: bool
) -> Routes:
    """The policies that leave the column free. `is_decided` if others are seen to decide it."""
    catalog, name, kind = database.catalog, entitlement.column.name, entitlement.kind
    is_joint = is_tenant_table(table.name.name) or kind == "payment"
    # Whoever places an order names its price, which checkout is there to test.
    is_price = kind == "payment" and is_price_column(name) and not is_decided
    is_minor = kind == "review" and not is_decided
    routes = [
        (command, policy)
        for command in (("update",) if is_price or is_minor else ("update", "insert"))
        for policy in policies_setting(database, table, name, command, is_joint)
        if EVERY_ROW not in through(catalog, table, policy, SIGNED_IN, command)
        or (policy.command == "insert" and (kind == "role" or (is_decided and _is_form(table))))
    ]
    if kind in ("approval", "review") and not holds_users(table):
        routes = [r for r in routes if _is_for_author(catalog, table, *r, is_decided)]
    if kind == "payment" and is_decided:
        routes = [route for route in routes if not _is_for_seller(catalog, table, *route)]
    if kind == "role":
        colleagues = policies_setting(database, table, name, "update", linked=True)
        routes += (("update", p) for p in colleagues if admits_any_member(catalog, table, p, name))
    return routes


def _is_form(table: Relation) -> bool:
    """Strangers may be meant to add rows. For other tables, that is a finding of its own."""
    return not is_money_table(table.name.name) and not is_billing_table(table.name.name)


def _is_for_author(
    catalog: Catalog, table: Relation, command: str, policy: Policy, is_decided: bool
) -> bool:
    """Whether it is for those who add such rows. One for their reviewer names another column."""
    if is_decided and command == "insert":
        return True
    owners = {o for way in through(catalog, table, policy, SIGNED_IN, command) for o in way.owners}
    return not owners.isdisjoint(
        authors_of(catalog, table) or {o for o in owners if is_sole_owner(o)}
    )


def _is_for_seller(catalog: Catalog, table: Relation, command: str, policy: Policy) -> bool:
    """The row names its buyer, and the policy is for someone else."""
    buyers = authors_of(catalog, table) or set(filter(is_payer, table.columns))
    ways = through(catalog, table, policy, SIGNED_IN, command)
    return command == "update" and bool(buyers) and all(w.owners.isdisjoint(buyers) for w in ways)


def can_delete(catalog: Catalog, table: Relation) -> bool:
    return any(not way.gated for way in existing_rows(catalog, table, SIGNED_IN, "delete"))


def can_start_anew(catalog: Catalog, table: Relation) -> bool:
    """Sign-up may already have made the user's only row, so that an insert fails."""
    keys = (column.name for column in table.columns.values() if column.unique)
    return (
        authors_of(catalog, table).isdisjoint(keys)
        or can_delete(catalog, table)
        or table.name not in rows_made_at_signup(catalog)
    )

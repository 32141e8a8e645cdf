"""The columns that say what a user has paid for, or can spend."""

from checkyourself.database.catalog import Catalog, Column, Relation
from checkyourself.vocabulary.money import (
    is_admission,
    is_allowance,
    is_bill,
    is_billing_table,
    is_cart_table,
    is_list_price,
    is_money_table,
    is_order_table,
    is_paid_column,
    is_payment_table,
    is_plan_column,
    is_price_column,
    is_provider_column,
    is_redeemable,
    is_redemption,
    is_usage_table,
    is_waiting,
    says_paid,
)
from checkyourself.vocabulary.tables import is_status_column


def is_spent_elsewhere(catalog: Catalog, table: Relation, column: str, is_account: bool) -> bool:
    """Points that another table redeems, or a count of uses that a plan limits."""
    others = catalog.relations.values()
    if is_usage_table(table.name.name) and is_allowance(column):
        return any(is_plan_column(name) for other in others for name in other.columns)
    is_own = is_account or is_billing_table(table.name.name)
    return is_own and is_redeemable(column) and any(is_redemption(o.name.name) for o in others)


def buys(catalog: Catalog, table: Relation, column: Column, is_trusted: bool) -> bool:
    """It is the key to something with a price, and policies take the row for its purchase."""
    parent = catalog.relation(column.references) if column.references else None
    if not parent or not is_trusted or not is_admission(table.name.name):
        return False
    waits = any(is_waiting(other.default) for other in table.columns.values())
    return not waits and any(map(is_list_price, parent.columns))


def is_sold(table: Relation) -> bool:
    """Whether a payment provider is behind it. Otherwise it may be a user's own bookkeeping."""
    return any(is_provider_column(column) for column in table.columns)


def decides_payment(catalog: Catalog, table: Relation, column: str) -> bool:
    is_paid = is_paid_column(column)
    if is_payment_table(table.name.name):
        return (is_paid or is_status_column(column)) and is_sold(table)
    values = catalog.values_of(table.columns[column])
    is_paid = is_paid or (is_status_column(column) and any(map(says_paid, values)))
    if not is_order_table(table.name.name):
        return is_paid and is_sold(table) and not is_bill(table.name.name)
    if not is_paid and not is_price_column(column):
        return False
    is_shop = any(is_cart_table(other.name) for other in catalog.relations)
    return (
        is_shop
        or is_sold(table)
        or any(
            is_sold(other) and is_money_table(other.name.name)
            for other in catalog.relations.values()
            for key in other.columns.values()
            if key.references and key.references.name == table.name.name
        )
    )

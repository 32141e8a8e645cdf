"""Columns that a row's author is not meant to decide, told by who else writes and reads them."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.clients.stored import constants_stored, fields_from_browser
from checkyourself.access.tables.server_columns import Use, server_columns
from checkyourself.database.catalog import SIGNED_IN, Catalog, Column, Relation
from checkyourself.database.meaning import NUMBERS, holds_users, owner_columns
from checkyourself.database.parties import has_price_list, policy_for_others
from checkyourself.database.reach import existing_rows
from checkyourself.database.sales import is_sold
from checkyourself.database.sql.expressions import expression
from checkyourself.database.upkeep import upkeep_of
from checkyourself.project.facts import Project
from checkyourself.vocabulary import decisions as words
from checkyourself.vocabulary import money
from checkyourself.vocabulary.tables import is_state_column, is_status_column


class Decision(NamedTuple):
    # One of the kinds of `Entitlement`, or "usage".
    kind: str
    # A sentence that says who else decides it.
    reason: str


def decisions(project: Project, catalog: Catalog, table: Relation) -> dict[str, Decision]:
    """By column."""
    found = {}
    for name, column in table.columns.items():
        judges = (_reviewed, _bought, _rationed, _lasting, _owed)
        answers = (answer for judge in judges for answer in judge(project, catalog, table, column))
        if answer := next(answers, None):
            found[name] = answer
    return found


def _bought(project: Project, _: Catalog, table: Relation, column: Column) -> Iterator[Decision]:
    for use in server_columns(project).after_payment.get((table.name.name, column.name), ()):
        reason = f"`{use.by}` sets `{column.name}` once a payment is confirmed."
        if _is_gain(table, column, use):
            is_state = is_state_column(column.name) or money.is_paid_column(column.name)
            yield Decision("payment" if is_state and not holds_users(table) else "purchase", reason)
        elif use.is_insert and column.references and money.is_delivery(table.name.name):
            yield from [Decision("purchase", reason)] * (column.name not in owner_columns(table))


def _is_gain(table: Relation, column: Column, use: Use) -> bool:
    if not words.may_be_bought(column.name):
        return False
    if column.type in NUMBERS:
        return use.is_adjusted
    if column.type == "boolean":
        return "true" in use.constants and column.default.lower() != "true"
    if column.type.startswith(("timestamp", "date")):
        return words.is_term(column.name) and not _is_an_order(table)
    return any(map(words.is_paid_for, set(use.constants) - _starting(column)))


def _rationed(
    project: Project, catalog: Catalog, table: Relation, column: Column
) -> Iterator[Decision]:
    """A count for each user, which the server both keeps and tests."""
    name, subject = column.name, table.name.name
    is_log_of_use = money.is_allowance(subject) and bool(owner_columns(table))
    is_named = is_log_of_use or (holds_users(table) and words.may_be_rationed(name))
    if column.type not in NUMBERS or not is_named:
        return
    server, upkeep = server_columns(project), upkeep_of(catalog)
    is_counted = (table.name, name) in upkeep.counted
    if (use := server.tested.get((subject, name))) and (
        is_counted or (subject, name) in server.kept
    ):
        yield Decision("usage", f"`{use.by}` limits each user by `{name}`.")
    at = upkeep.compared.get((table.name, name))
    if at and is_counted and (is_log_of_use or money.is_allowance(name)):
        yield Decision("usage", f"The function at `{at}` limits each user by `{name}`.")


def _lasting(_: Project, catalog: Catalog, table: Relation, column: Column) -> Iterator[Decision]:
    """When something that has a price runs out, such as a licence."""
    if not words.is_term(column.name) or money.is_cart_table(table.name.name):
        return
    parents = (catalog.relation(c.references) for c in table.columns.values() if c.references)
    is_priced = any(parent and any(map(money.is_list_price, parent.columns)) for parent in parents)
    at = upkeep_of(catalog).compared.get((table.name, column.name))
    # The dates of a stay are the guest's to choose.
    if at and is_priced and has_price_list(catalog) and not _is_an_order(table):
        yield Decision("purchase", f"The function at `{at}` honours a row until `{column.name}`.")


def _owed(
    project: Project, catalog: Catalog, table: Relation, column: Column
) -> Iterator[Decision]:
    """What a buyer owes or has paid, in a row that the seller goes by."""
    name, subject = column.name, table.name.name
    kinds = (money.is_paid_column, money.is_price_column, is_status_column)
    if not _is_an_order(table) or not any(kind(name) for kind in kinds):
        return
    if is_status_column(name) and is_sold(table):
        yield Decision("payment", f"`{name}` says how far the provider's payment has got.")
    seller = policy_for_others(catalog, table, "select")
    if not seller or not has_price_list(catalog):
        return
    reason = f'Staff go by these rows, through the policy "{seller.name}".'
    if money.is_price_column(name):
        is_repriced = any(tables - {subject} for tables in server_columns(project).charged_from)
        sent = None if is_repriced else fields_from_browser(project, subject, True).get(name)
        if sent:
            yield Decision("payment", f"The browser works out `{name}`, at `{sent}`. {reason}")
        elif not is_repriced:
            changing = existing_rows(catalog, table, SIGNED_IN, "update")
            yield from [Decision("payment", reason)] * any(way.owners for way in changing)
    elif money.is_paid_column(name) or any(
        map(money.says_paid, _values(project, catalog, table, column))
    ):
        yield Decision("payment", reason)


def _is_an_order(table: Relation) -> bool:
    name = table.name.name
    return money.is_sale(name) or money.is_order_table(name) or words.is_signing_up_for(name)


def _reviewed(
    project: Project, catalog: Catalog, table: Relation, column: Column
) -> Iterator[Decision]:
    """It starts out waiting, and another party has the right to say yes."""
    is_waiting = is_state_column(column.name) and any(map(words.awaits_answer, _starting(column)))
    is_waiting = is_waiting and not money.is_paid_column(column.name)
    if not is_waiting or holds_users(table) or words.is_invitation(table.name.name):
        return
    reviewer = policy_for_others(catalog, table, "update")
    values = _values(project, catalog, table, column) if reviewer else ()
    if reviewer and (yes := next(filter(words.is_yes, values), "")):
        reason = f'The policy "{reviewer.name}" leaves it to someone else to say `{yes}`.'
        yield Decision("review", reason)


def _starting(column: Column) -> set[str]:
    return expression(column.default).strings() if column.default else set()


def _values(project: Project, catalog: Catalog, table: Relation, column: Column) -> tuple[str, ...]:
    stored = catalog.values_of(column)
    return stored or tuple(sorted(constants_stored(project, table.name.name, column.name)))

"""Charges that go by a stored price, which the buyer had stored."""

from collections.abc import Iterator

from checkyourself.access import flows, purpose, ties
from checkyourself.access.clients.stored import writes_to
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.harms.harm import GRAVE, SERIOUS, Gravity, Harm, Outcome
from checkyourself.access.refusals.intent import is_open_to_customers
from checkyourself.database.catalog import Relation
from checkyourself.database.databases import Database, client_databases
from checkyourself.database.firebase.rulesets import rulesets
from checkyourself.database.reach import policies_setting, served
from checkyourself.database.sales import decides_payment
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import CONTROLLED, Source, Taint
from checkyourself.languages.files import file_info
from checkyourself.project.facts import Project, lesson
from checkyourself.vocabulary import money


def planted_prices(project: Project, handler: Handler) -> Iterator[Harm]:
    for charge in handler.doing(Action.CHARGE):
        for field in (f for f in charge.values if money.is_amount(f.column)):
            prices = [t for t in field.tainted_by(Source.ROW) if _is_price(t.last)]
            reads = [read.target for read in handler.before(charge, Action.READ)]
            if not prices or ties.is_trusted(charge) or any(map(money.is_price_list, reads)):
                continue
            # It may be compared with a price from elsewhere.
            tested = (t for t in flows.tested_rows(handler, charge) if _is_price(t.last))
            if {t.name for t in tested} - {t.name for t in prices}:
                continue
            found = [_planted(project, price) for price in prices]
            if None not in found:
                gravity = max(one for one in found if one is not None)
                yield Harm(gravity, charge, Outcome.SET_PRICE, field.column, prices[0].last)


def _is_price(name: str) -> bool:
    return (money.is_price(name) or money.is_sum(name)) and not money.is_label(name)


def _planted(project: Project, price: Taint) -> Gravity | None:
    if not money.is_buyers_own(price.table):
        return None
    if (price.table, price.last) in _put_in_carts(project):
        return GRAVE
    for database in client_databases(project):
        if tables := _holders(database, price):
            is_open = all(_is_left_open(project, database, one, price.last) for one in tables)
            return GRAVE if is_open else None
    # Rules that are not seen may compare it, though few do.
    is_sent = not rulesets(project) and _page_sends(project, price.table, price.last)
    return SERIOUS if is_sent else None


def _holders(database: Database, price: Taint) -> list[Relation]:
    """The table itself or, since embedded rows go by its name, those of its lines."""
    tables = [table for table in served(database) if price.last in table.columns]
    return [table for table in tables if table.name.name == price.table] or [
        table
        for table in tables
        for key in table.columns.values()
        if key.references and key.references.name == price.table
    ]


def _is_left_open(project: Project, database: Database, table: Relation, column: str) -> bool:
    catalog, name = database.catalog, table.name.name
    # A policy that lets buyers write an order's own total is reported where it is.
    if not money.is_buyers_own(name) or decides_payment(catalog, table, column):
        return False
    functions = (f for overloads in catalog.functions.values() for f in overloads.values())
    if any(f.returns.lower() == "trigger" and column in f.body.lower() for f in functions):
        return False
    is_open = policies_setting(database, table, column, "insert", linked=True)
    return bool(is_open) and _page_sends(project, name, column)


def _page_sends(project: Project, table: str, column: str) -> bool:
    return any(
        write.command != "update"
        and (not write.fields or column in dict(write.fields))
        and is_open_to_customers(write.call)
        and file_info(project, write.call.path).runs_in_browser(write.call.start)
        for write in writes_to(project, table)
    )


@lesson
def _put_in_carts(project: Project) -> frozenset[tuple[str, str]]:
    """The columns of carts that a handler fills with a price from the request, untested."""
    return frozenset(
        (effect.target, field.column)
        for handler in all_handlers(project)
        if not ties.may_test_role(handler) and not purpose.is_for_admins(handler)
        for effect in handler.doing(Action.INSERT, Action.UPDATE)
        if money.is_cart_table(effect.target)
        for field in effect.values
        if any(_is_price(taint.last) for taint in field.tainted_by(*CONTROLLED))
        if not field.tainted_by(Source.ROW) and not flows.tests_of(handler, effect, field)
    )

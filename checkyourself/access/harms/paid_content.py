"""The address of something that is for sale, shown to those who have not bought it."""

from collections.abc import Iterable, Iterator

from checkyourself.access import flows, goods, purpose, ties
from checkyourself.access.handler import Handler
from checkyourself.access.harms.harm import SERIOUS, Harm, Outcome
from checkyourself.access.harms.privileges import known_columns
from checkyourself.database.catalog import ANON, SIGNED_IN, Relation, holds
from checkyourself.database.databases import Database
from checkyourself.database.reach import existing_rows, is_served
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from checkyourself.project.facts import Project
from checkyourself.vocabulary import money


def _deliveries(columns: Iterable[str]) -> list[str]:
    columns = list(columns)
    has_price = any(map(money.is_list_price, columns))
    return list(filter(money.is_download, columns)) if has_price else []


def listed_downloads(project: Project, handler: Handler) -> Iterator[Harm]:
    """A catalogue that sends its rows as they are."""
    reads = handler.doing(Action.READ)
    if handler.anywhere.checked or purpose.is_for_admins(handler) or ties.may_test_role(handler):
        return
    if any(
        money.is_purchase_table(read.target) or money.is_delivery(read.target) for read in reads
    ):
        return  # It may show each only to those who have bought it.
    for read in reads:
        if not read.privileged or read.guards.attempted or read.tainted_by(Source.SESSION):
            continue
        # A page shows only the columns that it names.
        is_page = all(response.target == "page" for response in handler.doing(Action.RESPOND))
        shown = [name for name in flows.returns(handler, read) if name or not is_page]
        names = _deliveries(known_columns(project, read.target)) if shown else []
        is_free = any(money.is_price(key.name) or money.is_free_flag(key.name) for key in read.keys)
        name = next((name for name in names if name in shown or "" in shown), "")
        if name and not is_free and goods.sells(project):
            yield Harm(SERIOUS, read, Outcome.READ_PAID, name)


def readable_downloads(database: Database, table: Relation) -> list[str]:
    """The columns that a visitor, or any user, may select from rows that have a price."""
    names = _deliveries(table.columns) if table.row_security else []
    for role in (ANON, SIGNED_IN) if names else ():
        ways = existing_rows(database.catalog, table, role, "select")
        for_all = (way for way in ways if way.needs_no_identity)
        is_open = any(
            not any(
                money.is_price(c) or money.is_free_flag(c) or money.is_paid_flag(c)
                for c in way.tested
            )
            for way in for_all
        )
        if is_open and is_served(database, table.name, role):
            return [name for name in names if holds(table.grants, role, "select", name)]
    return []

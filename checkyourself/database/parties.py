"""Who adds a table's rows, and who else has a say in them."""

from checkyourself.database.catalog import SIGNED_IN, Catalog, Policy, Relation
from checkyourself.database.reach import new_rows, through
from checkyourself.vocabulary.money import is_list_price


def authors_of(catalog: Catalog, table: Relation) -> set[str]:
    """The columns that must name whoever adds a row."""
    return {owner for way in new_rows(catalog, table, SIGNED_IN, "insert") for owner in way.owners}


def policy_for_others(catalog: Catalog, table: Relation, command: str) -> Policy | None:
    """One for a role, or for those whom a row names or leads to, apart from its author."""
    authors = authors_of(catalog, table)
    for policy in table.policies.values():
        ways = through(catalog, table, policy, SIGNED_IN, command)
        if any(not way.needs_no_identity and way.owners.isdisjoint(authors) for way in ways):
            return policy
    return None


def has_price_list(catalog: Catalog) -> bool:
    """Whether there are prices that users cannot set, so that it is the app that sells."""
    priced = (t for t in catalog.relations.values() if any(map(is_list_price, t.columns)))
    return any(
        all(way.gated for way in new_rows(catalog, table, SIGNED_IN, "insert"))
        for table in priced
        if table.policies
    )

"""Whether a database keeps its users apart at all, and its tenants."""

from collections.abc import Iterator

from checkyourself.database.bodies import expr_of, functions_called, steps_of
from checkyourself.database.catalog import SIGNED_IN, STORAGE_OBJECTS, Catalog, Policy, Relation
from checkyourself.database.databases import Database
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.sql.expressions import expression
from checkyourself.vocabulary.people import is_account_table, is_tenant_column
from checkyourself.vocabulary.rights import is_role_table


def is_shared_workspace(database: Database) -> bool:
    """Whether no policy on the app's own data tells one signed-in user from another.

    That is how a tool for one team is built. Anywhere else, a stranger can sign up.
    """
    catalog, has_policies = database.catalog, False
    for table in catalog.relations.values():
        name = table.name.name
        if table.name == STORAGE_OBJECTS or is_account_table(name) or is_role_table(name):
            continue
        for policy in table.policies.values():
            ways = ways_through(catalog, SIGNED_IN, policy.using or policy.check)
            if not all(way.needs_no_identity for way in ways):
                return False
            has_policies = True
    return has_policies or not database.settings.open_signup


def policies_across_tenants(database: Database) -> Iterator[tuple[Relation, Policy]]:
    """Those that find the caller in a table of tenants' members, and ignore the row's tenant."""
    catalog = database.catalog
    for table in catalog.relations.values():
        keys = {name for name in table.columns if is_tenant_column(name)}
        for policy in table.policies.values() if keys and table.row_security else ():
            text = policy.using or policy.check
            if not policy.permissive or {SIGNED_IN, "public"}.isdisjoint(policy.roles):
                continue
            ways = ways_through(catalog, SIGNED_IN, text)
            is_role_alone = bool(ways) and all(way.gated for way in ways)
            if is_role_alone and _ignores_tenant(catalog, text, keys):
                yield table, policy


def _ignores_tenant(catalog: Catalog, condition: str, keys: set[str]) -> bool:
    steps = (step for f in functions_called(catalog, condition) for step in steps_of(f) or ())
    exprs = [expression(condition), *map(expr_of, steps)]
    read = (catalog.relation(name) for expr in exprs for name in expr.tables())
    is_scoped = any(table and not keys.isdisjoint(table.columns) for table in read)
    return is_scoped and all(keys.isdisjoint(expr.names()) for expr in exprs)

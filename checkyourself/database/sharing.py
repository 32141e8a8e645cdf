"""Whether a database keeps its users apart at all."""

from checkyourself.database.catalog import SIGNED_IN, STORAGE_OBJECTS
from checkyourself.database.conditions import Asker
from checkyourself.database.databases import Database
from checkyourself.vocabulary.data import ACCOUNT_TABLE, ROLE_TABLE, is_a


def is_shared_workspace(database: Database) -> bool:
    """Whether no policy on the app's own data tells one signed-in user from another.

    That is how a tool for one team is built. Anywhere else, a stranger can sign up.
    """
    catalog, has_policies = database.catalog, False
    for table in catalog.relations.values():
        name = table.name.name
        if table.name == STORAGE_OBJECTS or is_a(ACCOUNT_TABLE, name) or is_a(ROLE_TABLE, name):
            continue
        asker = Asker(catalog, table, SIGNED_IN)
        for policy in table.policies.values():
            ways = asker.ways(policy.using or policy.check)
            if not all(way.needs_no_identity for way in ways):
                return False
            has_policies = True
    return has_policies or not database.settings.open_signup

"""What a visitor, any user and an owner may do with the data that browsers reach directly."""

from checkyourself.access.tables.collections import collection_rights
from checkyourself.access.tables.relations import database_rights
from checkyourself.model.access import Standing, TableRights
from checkyourself.project.facts import Project, fact


@fact
def table_rights(project: Project) -> list[TableRights]:
    """Open and doubtful ones come first."""
    order, found = list(Standing), (*database_rights(project), *collection_rights(project))
    return sorted(found, key=lambda r: (order.index(r.standing), r.kind == "function", r.name))

"""A changed table as a remedy, or the reason why there is none."""

from collections.abc import Collection, Iterable

from checkyourself.access.clients.query import Query
from checkyourself.access.clients.usage import has_client_code
from checkyourself.access.remedies.intent import Usage
from checkyourself.access.remedies.statements import changes
from checkyourself.database.catalog import Relation
from checkyourself.database.recursion import recurses
from checkyourself.model.finding import Remedy
from checkyourself.model.wording import listed
from checkyourself.project.facts import Project


def remedy_for(usage: Usage, after: Relation, summary: str, *caveats: str) -> Remedy:
    if recurses(usage.catalog, after):
        return Remedy(
            obstacle=f"The policies of `{after.name}` would read the table itself, which the "
            "server refuses. Move that test into a `security definer` function first."
        )
    return Remedy(
        summary,
        tuple(changes(usage.table, after)),
        tuple(changes(after, usage.table)),
        sentences(*caveats, unseen_app(usage.project)),
    )


def unseen_app(project: Project) -> str:
    if has_client_code(project):
        return ""
    return "No code here queries the database with a user's rights, so check any app that does."


def sentences(*parts: str) -> str:
    return " ".join(dict.fromkeys(filter(None, parts)))


def places(queries: Iterable[Query]) -> str:
    """All of them, since each may need an edit. The app's own code comes before SQL."""
    ordered = sorted(queries, key=lambda query: (query.offset < 0, query.location))
    found = list(dict.fromkeys(f"`{query.location}`" for query in ordered))
    return listed(found, len(found))


def in_code(names: Collection[str]) -> str:
    return listed([f"`{name}`" for name in names])

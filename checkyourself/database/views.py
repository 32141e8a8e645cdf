"""Whose rows a view shows, and whether it can be written through."""

from checkyourself.database.bodies import knows_caller
from checkyourself.database.catalog import Catalog, Relation
from checkyourself.database.logic.evaluator import Evaluator
from checkyourself.database.logic.queries import is_summary, search
from checkyourself.database.logic.routines import TooLong
from checkyourself.database.logic.scope import Scope
from checkyourself.database.logic.ways import open_ways
from checkyourself.database.sql.expressions import query_from

_MAX_DEPTH = 8


def shows_strangers(catalog: Catalog, view: Relation, role: str, depth: int = 0) -> bool:
    """Whether a stranger gets other people's rows. To mention the caller is not to filter."""
    query = query_from(view.query)
    if query is None or depth > _MAX_DEPTH:
        return False
    inner = filter(None, map(catalog.relation, query.as_expr.tables() - {view.name}))
    if any(v.query and not shows_strangers(catalog, v, role, depth + 1) for v in inner):
        return False
    if not knows_caller(catalog, view.query):
        return True
    try:
        # A view reads with its owner's rights, as a function's body does.
        evaluator = Evaluator(catalog, role, lambda *_: ())
        return bool(open_ways(search(evaluator, query, Scope(catalog)).matching))
    except (TooLong, RecursionError):
        return False


def written_through(catalog: Catalog, view: Relation, depth: int = 0) -> Relation | None:
    """The table that the server changes when the view is, if it is that simple."""
    query = query_from(view.query) if view.kind == "view" and depth <= _MAX_DEPTH else None
    if not query or len(query.sources) != 1 or query.others or query.is_reshaped or view.triggers:
        return None
    source = query.sources[0].table
    table = catalog.relation(source, view.name.schema) if source else None
    if not table or any(is_summary(target.expr) for target in query.targets):
        return None
    if table.kind == "table":
        return table
    return None if table.invoker else written_through(catalog, table, depth + 1)

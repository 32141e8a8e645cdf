"""The names in a team rule that match nothing, so that the rule would check nothing."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handlers import all_handlers
from checkyourself.access.required.filters import has_column, is_filtered_by, is_of
from checkyourself.access.required.scope import covered, files_naming, matches, names_other_files
from checkyourself.database.schema.tables import schema_of
from checkyourself.dataflow.effects import QUERIES, Effect
from checkyourself.model.config import EVERY_TABLE, Requirement
from checkyourself.model.errors import suggestion
from checkyourself.project.facts import Project, fact


class Unmatched(NamedTuple):
    # "paths", "guard", "tables" or "filter".
    key: str
    name: str
    sentence: str
    # For a column, the table that lacks it.
    table: str = ""


@fact
def unmatched(project: Project, requirement: Requirement) -> tuple[Unmatched, ...]:
    found = list(_paths(project, requirement))
    if requirement.paths and not any(covered(project, requirement)):
        if found or project.config.prefix:
            return tuple(found)
        said = "no entry point is left once `methods` and the exceptions are taken out."
        return (Unmatched("paths", requirement.paths[0], f"`{requirement.paths[0]}`: {said}"),)
    found += _guards(project, requirement)
    found += (one for table in requirement.tables for one in _table(project, requirement, table))
    return tuple(found)


def _paths(project: Project, requirement: Requirement) -> Iterator[Unmatched]:
    handlers = list(all_handlers(project))
    for written in requirement.paths:
        pattern = written.removeprefix("!")
        if any(matches(project, pattern, h) for h in handlers) or names_other_files(
            project, pattern
        ):
            continue
        stem = pattern.removesuffix("/**")
        is_url = pattern.startswith("/")
        known = [h.route for h in handlers]
        known += () if is_url else (project.config.prefix + h.site.path for h in handlers)
        nearest = suggestion(stem, {"/".join(k.split("/")[: stem.count("/") + 1]) for k in known})
        what = "the URL" if is_url else "the file or name"
        yield Unmatched("paths", written, f"`{written}` matches {what} of no entry point.{nearest}")


def _guards(project: Project, requirement: Requirement) -> Iterator[Unmatched]:
    for name in requirement.guards:
        if not files_naming(project, name):
            checks = (place for h in all_handlers(project) for _, place in h.enforced())
            known = {site.name for place in checks for site in (*place.trail, place.site)}
            said = f"`{name}` is not defined or used in the code.{suggestion(name, sorted(known))}"
            yield Unmatched("guard", name, said)


def _table(project: Project, requirement: Requirement, name: str) -> Iterator[Unmatched]:
    schema, columns = schema_of(project), requirement.columns
    queries: list[Effect] = [q for h in all_handlers(project) for q in h.doing(*QUERIES)]
    own = [query for query in queries if is_of(project, query, name, columns)]
    tables = schema.tables if name == EVERY_TABLE else tuple(filter(None, [schema.table(name)]))
    if name != EVERY_TABLE and not own:
        known = sorted({*(table.name for table in schema.tables), *(q.target for q in queries)})
        unknown = f"is no table of the schema or of any query.{suggestion(name, known)}"
        said = "was not seen to be queried by any entry point." if tables else unknown
        yield Unmatched("tables", name, f"`{name}` {said}", name)
        return
    for column in columns:
        is_known = any(has_column(table, (column,)) for table in tables)
        is_used = any(is_filtered_by(query, (column,)) for query in own)
        may_exist = not tables and name != EVERY_TABLE and files_naming(project, column)
        if not (is_known or is_used or may_exist):
            nearest = suggestion(column, sorted({c.name for t in tables for c in t.columns}))
            where = "any table of the schema" if name == EVERY_TABLE else f"`{name}`"
            yield Unmatched("filter", column, f"`{column}` is no column of {where}.{nearest}", name)

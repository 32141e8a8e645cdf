"""What `supabase gen types` wrote, which is the hosted database as it once was."""

from typing import NamedTuple

from checkyourself.database.catalog import NOWHERE, Catalog, Column
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex

TYPES = Keywords("export type Database", "export interface Database")
_ENTRY = Regex(rb'(?m)^( *)"?(\w+)"?: \{\s+Row: \{([^}]*)')
_COLUMN = Regex(rb'(?m)^ *"?(\w+)"?\??: *(\w*)')
_RELATED = Regex(rb"""referencedRelation: ["'](\w+)""")
_AS_SQL = {"string": "text", "number": "numeric", "boolean": "boolean", "Json": "jsonb"}


class Typed(NamedTuple):
    # Each with its type in TypeScript.
    columns: dict[str, str]
    # The tables that its keys lead to, once for each key.
    related: tuple[str, ...]


@fact
def typed_tables(project: Project) -> dict[str, Typed]:
    found = {}
    for text in map(project.text, project.containing(TYPES, SCRIPT)):
        entries = list(_ENTRY.finditer(text))
        ends = [entry.start() for entry in entries[1:]] + [len(text)]
        for entry, end in zip(entries, ends, strict=False):
            columns = {name.decode(): kind.decode() for name, kind in _COLUMN.findall(entry[3])}
            related = tuple(name.decode() for name in _RELATED.findall(text[entry.end() : end]))
            found[entry[2].decode()] = Typed(columns, related)
    return found


def add_typed_columns(project: Project, catalog: Catalog) -> None:
    """To the tables that have policies here and were made in the dashboard."""
    for table in catalog.relations.values():
        is_outside = table.origin == NOWHERE and table.name.schema == "public" and table.policies
        if is_outside and (typed := typed_tables(project).get(table.name.name)):
            origin = min(policy.origin for policy in table.policies.values())
            for name, kind in typed.columns.items():
                column = Column(name, _AS_SQL.get(kind, "text"), origin=origin)
                table.columns.setdefault(name, column)

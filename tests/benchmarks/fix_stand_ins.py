"""Stand-ins for the tables that were made in the dashboard, which no SQL of the app creates."""

import re

from checkyourself.database.sql.grammar import quoted

_TABLE = re.compile(r"(\w+): \{\s*Row: \{([^{}]*)\}\s*Insert:")
_COLUMN = re.compile(r"^\s*(\w+): (\S+)", re.MULTILINE)
_TYPES = {"number": "numeric", "boolean": "boolean", "Json": "jsonb", "string[]": "text[]"}


def stand_ins(project, catalog):
    """Each has the columns of Supabase's generated types, less those that a migration adds."""
    known = {t.name.name: t for t in catalog.relations.values() if t.name.schema == "public"}
    generated = _generated(project)
    for name in sorted({*known, *generated}):
        table = known.get(name)
        if table and table.origin.path:
            continue
        added = {c.name for c in table.columns.values() if c.origin.path} if table else set()
        every = (c for t in catalog.relations.values() for c in t.columns.values())
        keys = [column.type for column in every if column.references == ("public", name)]
        columns = {c: kind for c, kind in generated.get(name, {}).items() if c not in added}
        columns["id"] = f"{keys[0] if keys else columns.get('id', 'uuid')} primary key"
        listed = ", ".join(f"{quoted(column)} {kind}" for column, kind in columns.items())
        yield f"create table public.{quoted(name)} ({listed});"


def _generated(project):
    paths = (path for path in sorted(project.snapshot.files) if path.endswith("types.ts"))
    texts = (project.snapshot.read(path).decode(errors="replace") for path in paths)
    return {
        table: {name: _type_of(name, kind) for name, kind in _COLUMN.findall(row)}
        for text in texts
        for tables in re.findall(r"(?s)\bpublic: \{\s*Tables: \{(.*?)\bViews: \{", text)
        for table, row in _TABLE.findall(tables)
    }


def _type_of(name, kind):
    by_name = {"id": "uuid", "at": "timestamptz"}.get(name.rpartition("_")[2], "text")
    return _TYPES.get(kind, by_name)

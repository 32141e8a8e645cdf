"""Queries that a table's own definition refuses, whoever makes them."""

import re
from collections.abc import Iterator

from checkyourself.access.refusals.refusal import Refusal, Why
from checkyourself.access.refusals.requests import Request, constants_of
from checkyourself.database.catalog import Catalog, Column, Relation
from checkyourself.database.generated_types import typed_tables
from checkyourself.database.migrations.definitions import elements
from checkyourself.database.sql.grammar import Name
from checkyourself.database.uses.supabase import references_of, text_of
from checkyourself.database.validators import values_demanded
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import arguments_of, called_name, field_of
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_EMBED = Regex(r'(?s)(?:\.\.\.)?(?:\w+\s*:\s*)?"?(\w+)"?((?:\s*!\w+)*)\s*\((.*)\)')
_JOINT_KEY = Regex(r"foreign\s+key\s*\([^),]*,")
_MAX_DEPTH = 5


class Definitions:
    """`sql` is all the database's text in lower case, for what the catalogue does not keep."""

    def __init__(self, project: Project, catalog: Catalog, sql: str) -> None:
        self.catalog, self.sql, self.typed = catalog, sql, typed_tables(project)

    def refusals(self, request: Request, table: Relation) -> Iterator[Refusal]:
        start = Refusal(Why.VALUE, request.table, request.command, request.start.part(1).location)
        yield from self._columns(start, request, table)
        yield from self._values(start, request, table)
        yield from self._required(start, request, table)
        yield from self._conflict(start, request, table)
        for step in (step for step in request.steps if called_name(step) == "select"):
            for listed in arguments_of(step):
                yield from self._embeds(start, table, text_of(listed, "?"), 0)

    def table(self, name: str) -> Relation | None:
        """One that the SQL creates, and in only one way."""
        table = self.catalog.relation(Name("", name))
        if table is None or table.kind != "table" or not table.origin.path or not table.columns:
            return None
        named = rf'\s+table\s+(?:if\s+(?:not\s+)?exists\s+)?(?:"?public"?\.)?"?{_word(name)}'
        made, dropped = (len(Regex(verb + named).findall(self.sql)) for verb in ("create", "drop"))
        is_one = made <= dropped + 1 or name in self.typed
        return table if is_one else None

    def _columns(self, start: Refusal, request: Request, table: Relation) -> Iterator[Refusal]:
        for used in references_of(Name("", request.table), start.location, request.steps):
            owner = self.table(used.name.name) if used.is_embedded else table
            name = used.column
            if (
                used.kind != "table"
                or not owner
                or name in owner.columns
                or not name.isidentifier()
            ):
                continue
            typed = self.typed.get(owner.name.name)
            is_other = name == "count" or self.catalog.relation(Name("", name))
            if not (is_other or self.catalog.overloads(Name("", name))) and not (
                typed and name in typed.columns
            ):
                by = owner.origin.location
                yield start._replace(why=Why.COLUMN, table=owner.name.name, name=name, by=by)

    def _values(self, start: Refusal, request: Request, table: Relation) -> Iterator[Refusal]:
        for field in request.fields:
            column = table.columns.get(field.text)
            allowed = self.catalog.values_of(column) if column else ()
            for value in constants_of(field.part(0)) if column and allowed else ():
                if column and value not in allowed and self._is_closed(table, column):
                    at, by = field.location, column.origin.location
                    yield start._replace(location=at, name=column.name, value=value, by=by)
            command = "insert" if request.command == "upsert" else request.command
            for listed, function in values_demanded(self.catalog, table, command, field.text):
                for value in (one for one in constants_of(field.part(0)) if one not in listed):
                    at, by = field.location, function.origin.location
                    yield start._replace(location=at, name=field.text, value=value, by=by)

    def _is_closed(self, table: Relation, column: Column) -> bool:
        """Whether its list of values is all that its CHECK says, and no trigger mends a value."""
        if column.type.endswith("]") or self._is_set_by_trigger(table, column.name):
            return False
        name = rf'\(*"?{_word(column.name)}"?\)?(?:::\w+)?'
        listed = rf"check\s*\(\s*(?:{name}\s+is\s+null\)?\s+or\s+)?{name}\s*(?:in|=\s*any)\s*\("
        checks = Regex(rf"{listed}([^;]{{0,2000}}?)\)\s*\)").findall(self.sql)
        lists = (set(check.split("'")[1::2]) for check in checks)
        return not column.allowed or {value.lower() for value in column.allowed} in lists

    def _is_set_by_trigger(self, table: Relation, column: str) -> bool:
        before = (t for t in table.triggers.values() if t.before and t.enabled)
        bodies = ([f.body.lower() for f in self.catalog.overloads(t.function)] for t in before)
        return any(not found or any(column.lower() in body for body in found) for found in bodies)

    def _required(self, start: Refusal, request: Request, table: Relation) -> Iterator[Refusal]:
        rows = references_of(Name("", request.table), start.location, request.steps)
        for given in (row.column.split(",") for row in rows if row.kind == "row"):
            for name, column in table.columns.items():
                is_filled = column.default or column.generated or column.nullable or column.primary
                is_filled = is_filled or "serial" in column.type or self._is_identity(name)
                if not (is_filled or name in given or self._is_set_by_trigger(table, name)):
                    yield start._replace(why=Why.REQUIRED, name=name, by=column.origin.location)

    def _is_identity(self, column: str) -> bool:
        return bool(Regex(rf"{_word(column)}[^,;]{{0,80}}\bas\s+identity").search(self.sql))

    def _conflict(self, start: Refusal, request: Request, table: Relation) -> Iterator[Refusal]:
        options = request.steps[0].parts[-1]
        if request.command != "upsert" or options.op is not Op.OBJECT:
            return
        target = text_of(field_of(options, "onConflict") or field_of(options, "on_conflict"))
        wanted = set(filter(None, target.replace(" ", "").split(",")))
        keys = [*map(set, table.keys), *({c.name} for c in table.columns.values() if c.unique)]
        if wanted and wanted <= table.columns.keys() and wanted not in keys:
            listed = Regex(r"unique\b[^;(]*\(([^;]*)").findall(self.sql)
            # An index with an order or an expression is not in the catalogue.
            named = (set(Regex(r"\w+").findall(one.partition(")")[0])) for one in listed)
            if not any(wanted < words and not words <= table.columns.keys() for words in named):
                yield start._replace(why=Why.CONFLICT, name=target, by=table.origin.location)

    def _embeds(self, start: Refusal, table: Relation, text: str, depth: int) -> Iterator[Refusal]:
        for _, item in elements(text) if depth < _MAX_DEPTH else ():
            found = _EMBED.match(item)
            if not found or not found[3].strip():
                continue
            key, inner = table.columns.get(found[1]), self.table(found[1])
            if inner and not key and self._are_related(table, inner):
                yield from self._embeds(start, inner, found[3], depth + 1)
            elif (inner and not key) or (key and not inner and self._leads_nowhere(table, key)):
                at = table.origin.location
                yield start._replace(why=Why.RELATION, table=table.name.name, name=found[1], by=at)

    def _leads_nowhere(self, table: Relation, key: Column) -> bool:
        """The API does not serve `auth.users`, so a key to it embeds nothing."""
        typed = self.typed.get(table.name.name)
        others = {c.references.name for c in table.columns.values() if c.references}
        is_seen_otherwise = bool(typed and not others.issuperset(typed.related))
        is_outside = not key.references or key.references.schema == "auth"
        return is_outside and not is_seen_otherwise and not self._has_second_key(key)

    def _has_second_key(self, key: Column) -> bool:
        added = rf'foreign\s+key\s*\("?{_word(key.name)}"?\)\s*references\s+(?!"?auth\b)'
        return bool(Regex(added).search(self.sql))

    def _are_related(self, one: Relation, other: Relation) -> bool:
        """By a key of either, or through a table that has keys to both."""
        names = {one.name.name, other.name.name}
        if _JOINT_KEY.search(self.sql) or any(self.catalog.overloads(Name("", n)) for n in names):
            return True
        leads = {name: set(typed.related) for name, typed in self.typed.items()}
        for table in self.catalog.relations.values():
            keys = (c.references for c in table.columns.values() if c.references)
            own = leads.setdefault(table.name.name, set())
            own.update(key.name for key in keys if key.schema != "auth")
        return any(
            names <= {name, *related} and not names.isdisjoint(related)
            for name, related in leads.items()
        )


def _word(name: str) -> str:
    return rf"{re.escape(name.lower())}\b"

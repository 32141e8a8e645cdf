"""Whom a query is for, and whose rows it means."""

from functools import cached_property
from typing import NamedTuple

from checkyourself.access.clients.audience import ADMINS, USERS, audience_of
from checkyourself.access.clients.in_sql import default_of
from checkyourself.access.clients.query import ME, MINE, Known, Query
from checkyourself.access.clients.usage import bucket_queries, table_queries
from checkyourself.access.remedies.admins import is_admin_test
from checkyourself.access.remedies.owners import Owner, owner_of
from checkyourself.database.buckets import known_buckets
from checkyourself.database.catalog import ANON, SIGNED_IN, STORAGE_OBJECTS, Catalog, Relation
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.sql.conditions import alternatives
from checkyourself.project.facts import Project


class Caller(NamedTuple):
    role: str
    is_admin: bool = False


VISITOR, USER, ADMIN = Caller(ANON), Caller(SIGNED_IN), Caller(SIGNED_IN, True)


def callers_of(project: Project, query: Query, is_own: bool = False) -> list[Caller]:
    """Empty for a query in code that nothing runs."""
    audience = audience_of(project, query.location.path, query.offset)
    if not audience or query.has_token is False:
        return [VISITOR] * bool(audience)
    is_personal = any(value == ME for _, value in query.filters)
    needs_no_user = USERS in audience and not (query.knows_user or is_own)
    return [
        *([VISITOR] if needs_no_user or query.has_token is None else ()),
        *([USER] if USERS in audience or is_personal else ()),
        *([ADMIN] if ADMINS in audience else ()),
    ]


class Usage:
    """A table, or the files of some buckets, with the queries that the app makes of it."""

    def __init__(
        self, project: Project, catalog: Catalog, table: Relation, buckets: list[str] | None = None
    ) -> None:
        self.project, self.catalog, self.table = project, catalog, table
        self.holds_files = table.name == STORAGE_OBJECTS
        self.buckets = buckets or sorted(known_buckets(catalog))

    @cached_property
    def queries(self) -> list[Query]:
        if self.holds_files:
            return [query for name in self.buckets for query in bucket_queries(self.project, name)]
        return table_queries(self.project, self.catalog, self.table)

    @cached_property
    def writes(self) -> list[Query]:
        found = (
            self.queries
            if self.holds_files
            else table_queries(self.project, self.catalog, self.table, True)
        )
        return [query for query in found if query.command != "select"]

    @cached_property
    def owner(self) -> Owner | None:
        return None if self.holds_files else owner_of(self.project, self.catalog, self.table)

    def callers(self, query: Query) -> list[Caller]:
        return callers_of(self.project, query, self.is_own(query))

    def live(self, command: str) -> list[Query]:
        """The writes of one kind that some page or handler makes for a user."""
        return [
            query
            for query in self.writes
            if command in query.commands and set(self.callers(query)) - {VISITOR}
        ]

    def is_own(self, query: Query) -> bool:
        """It names the caller, or picks by a key in a table of which users see only their part."""
        if self.holds_files:
            return self.file_of(query) in (ME, MINE)
        owner = self.owner
        given = dict(query.values if query.command in ("insert", "upsert") else query.filters)
        if owner is None or (owner.parent is None and owner.column in given):
            return owner is not None and given[owner.column] == ME
        if query.command == "insert" and owner.parent is None:
            return default_of(self.table.columns[owner.column]) == ME
        # A page that anyone may open by its address also picks by a key.
        is_signed_in = query.command != "select" or query.is_near_user
        return is_signed_in and self._picks_by_key(given) and self.is_private

    def _picks_by_key(self, given: dict[str, Known]) -> bool:
        keys = {column.name for column in self.table.columns.values() if column.primary}
        parent = self.owner.column if self.owner and self.owner.parent else None
        return parent in given or (bool(keys) and keys <= given.keys())

    @cached_property
    def is_private(self) -> bool:
        """Whether a user comes by the keys of their own rows alone."""
        owner = self.owner
        if owner is None:
            return False
        if self._shows_only_own_rows(owner):
            return True
        reads = (q for q in self.queries if q.command == "select" and not q.is_probe)
        seen = [dict(q.filters) for q in reads if USER in callers_of(self.project, q)]
        lists = [given for given in seen if not self._picks_by_key(given)]
        if owner.parent:
            return not lists and Usage(self.project, self.catalog, owner.parent).is_private
        own = [given for given in seen if given.get(owner.column) == ME]
        return bool(own) and all(given in own for given in lists)

    def _shows_only_own_rows(self, owner: Owner) -> bool:
        reading = (p for p in self.table.policies.values() if p.applies(SIGNED_IN, "select"))
        ways = [
            way for policy in reading if policy.permissive for way in alternatives(policy.using)
        ]
        return bool(self.table.row_security and ways) and all(
            any(
                is_admin_test(self.catalog, test)
                or all(
                    owner.column in w.owners for w in ways_through(self.catalog, SIGNED_IN, test)
                )
                for test in way
            )
            for way in ways
        )

    def file_of(self, query: Query) -> Known | None:
        """A name that was stored is like those under which the same code uploads."""
        name = dict(query.values or query.filters).get("name")
        if name in (ME, MINE) or "insert" in query.commands:
            return name
        uploads = [q for q in self.queries if q.target == query.target and "insert" in q.commands]
        near = [upload for upload in uploads if upload.location.path == query.location.path]
        # Others may be shown a file, and seldom remove or replace one.
        names = {dict(upload.values).get("name") for upload in near or uploads}
        return names.pop() if len(names) == 1 and (near or query.command != "select") else name

"""All that a change's migrations do to each database, worked out once."""

from functools import cached_property
from weakref import WeakKeyDictionary

from checkyourself.database.files import sql_folders
from checkyourself.database.histories import is_dated
from checkyourself.database.migrations.layout import Layout, Shape, layout_of
from checkyourself.database.migrations.locks import Lock, locks_in
from checkyourself.database.migrations.objects import Objects
from checkyourself.database.migrations.pending import Pending, pending_in
from checkyourself.database.migrations.reading import steps_by_file
from checkyourself.database.migrations.removals import Removal, removals_in
from checkyourself.database.migrations.required import Required, required_in
from checkyourself.database.migrations.rollout import Rollout
from checkyourself.database.migrations.runners import (
    POSTGRES,
    commits_each_statement,
    dialect_of,
    is_one_transaction,
    runner_of,
)
from checkyourself.database.migrations.steps import Do, Field, Step
from checkyourself.database.schema.sql import sql_tables
from checkyourself.database.sql.grammar import Name
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE

# These run a file of several statements in one transaction, or did until a recent version.
_WRAP_EACH_FILE = ("Prisma", "Supabase", "Flyway")


class Release:
    """One history's pending migrations, run on the database that the base's have made."""

    def __init__(self, change: Change, pending: Pending, others: list[Pending]) -> None:
        self.base, self.head, self.pending = change.base, change.head, pending
        side, self.history = (
            (change.head, pending.after) if pending.after.files else (change.base, pending.before)
        )
        self.runner = runner_of(side, self.history)
        self.dialect = dialect_of(side, self.history)
        steps = pending.steps
        if commits_each_statement(side, self.history):
            steps = tuple(step._replace(in_transaction=False) for step in steps)
        siblings = (
            other for other in others if other is not pending and other.tool == pending.tool
        )
        beside = [step for other in siblings for step in other.steps]
        in_code = {path for path in change.paths if path.endswith(CODE) and is_dated(path)}
        for path in sorted(in_code.difference(*(other.after.files for other in others))):
            beside.append(Step(Do.WRITE, text=change.head.text(path).decode()))
        self.rollout = Rollout(_before(change.base, pending), steps, beside)

    @cached_property
    def objects(self) -> Objects:
        files = steps_by_file(self.base, self.pending.before).values()
        return Objects((step for steps in files for step in steps), self.rollout)

    @cached_property
    def removals(self) -> list[Removal]:
        others = self.objects.removals() if self.dialect == POSTGRES and self.rollout.met else ()
        return [*removals_in(self.rollout), *others]

    @cached_property
    def emptied(self) -> list[Step]:
        """Those that delete every row of a table which the base has, and which stays."""
        found = (met for met in self.rollout.doing(Do.EMPTY) if met.table and met.table.name)
        return [met.step for met in found if self.rollout.is_old(met.step.table)]

    @cached_property
    def required(self) -> list[Required]:
        return list(required_in(self.rollout))

    @cached_property
    def locks(self) -> list[Lock]:
        if self.dialect != POSTGRES:
            return []
        shares = is_one_transaction(self.head, self.history)
        return list(locks_in(self.rollout, shares, self.runner in _WRAP_EACH_FILE))

    @cached_property
    def refused(self) -> list[Step]:
        """CONCURRENTLY, in a transaction."""
        steps = (met.step for met in self.rollout.doing(Do.INDEX, Do.DROP_INDEX))
        return [s for s in steps if s.is_online and s.in_transaction and self.dialect == POSTGRES]

    @cached_property
    def crowded(self) -> list[Step]:
        """CONCURRENTLY, beside other statements that some versions of the tool wrap it up with."""
        if self.runner not in ("Prisma", "Supabase"):
            return []
        paths = [met.step.path for met in self.rollout.met if met.step.is_sql]
        steps = (met.step for met in self.rollout.doing(Do.INDEX, Do.DROP_INDEX))
        online = {s.path: s for s in reversed(list(steps)) if s.is_online and not s.in_transaction}
        return [step for path, step in online.items() if paths.count(path) > 1]


def _before(base: Project, pending: Pending) -> Layout:
    """With the tables of the base's loose scripts that the new migrations alter."""
    layout = layout_of(base, pending.before)
    made = {step.table for step in pending.steps if step.do is Do.CREATE_TABLE}
    unknown = {s.table for s in pending.steps if s.column and not layout.find(s.table)} - made
    if not unknown or all(folder.migrations for folder in sql_folders(base)):
        return layout
    loose = (
        Shape(name, {c.name: Field(c.name, c.type, not c.nullable) for c in table.columns}, True)
        for table in sql_tables(base, False)
        if (name := Name("", table.name)) in unknown
    )
    return Layout((*layout.shapes.values(), *loose))


_KNOWN: WeakKeyDictionary[Change, list[Release]] = WeakKeyDictionary()


def releases(change: Change) -> list[Release]:
    if change not in _KNOWN:
        found = pending_in(change)
        _KNOWN[change] = [Release(change, pending, found) for pending in found]
    return _KNOWN[change]

"""Which of the base's tables, columns and functions each of the head's is."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from checkyourself.access.changes.tables.likeness import renamed
from checkyourself.database.bodies import functions_called
from checkyourself.database.catalog import NOWHERE, Column, Function, Relation
from checkyourself.database.databases import Database
from checkyourself.database.formulas.newcomers import newcomer
from checkyourself.database.formulas.scope import Renames
from checkyourself.database.formulas.ways import Way
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.script import without_comments


class Sides:
    """One database before and after a change."""

    def __init__(self, base: Database, head: Database, *assumed: tuple[Relation, Relation]) -> None:
        """`assumed` pairs relations, the base's first, that nothing else shows to be one."""
        self.base, self.head = base, head
        self.earlier = dict(_paired(base.catalog.relations, head.catalog.relations))
        alike = renamed(self.gone(), self.added(), head.files)
        self.earlier |= {new.name: old for old, new in (*alike, *assumed)}
        self.renames = Renames(
            {name: old.name for name, old in self.earlier.items()},
            {
                (name, column): was
                for name, old in self.earlier.items()
                for column, was in _columns(old, head.catalog.relations[name]).items()
            },
        )

    def gone(self) -> list[Relation]:
        kept = {old.name for old in self.earlier.values()}
        relations = self.base.catalog.relations.values()
        return [old for old in relations if old.name not in kept and old.origin != NOWHERE]

    def added(self) -> list[Relation]:
        relations = self.head.catalog.relations.values()
        return [new for new in relations if new.name not in self.earlier and new.origin != NOWHERE]

    @cached_property
    def newcomer(self) -> Way:
        return newcomer(self.head.catalog, self.renames)

    def new_columns(self, table: Relation) -> set[str]:
        return {name for name in table.columns if (table.name, name) not in self.renames.columns}

    @cached_property
    def new_values(self) -> frozenset[str]:
        """Those that an enum or a CHECK allows only in the head."""
        before, after = (
            {
                value
                for table in side.catalog.relations.values()
                for column in table.columns.values()
                for value in side.catalog.values_of(column)
            }
            for side in (self.base, self.head)
        )
        policies = (p for t in self.base.catalog.relations.values() for p in t.policies.values())
        conditions = " ".join(policy.using + policy.check for policy in policies)
        return frozenset(value for value in after - before if f"'{value}'" not in conditions)

    def earlier_function(self, function: Function) -> Function | None:
        alike = self.base.catalog.overloads(function.name)
        others = {f.types for f in self.head.catalog.overloads(function.name)}
        same = [f for f in alike if f.types == function.types]
        replaced = [f for f in alike if f.types not in others]
        return next(iter(same or replaced or self._renamed.get(function.identity, [])), None)

    @cached_property
    def _renamed(self) -> dict[str, list[Function]]:
        gone = self.base.catalog.functions.keys() - self.head.catalog.functions.keys()
        return {f.identity: [f] for name in sorted(gone) for f in self.base.catalog.overloads(name)}

    def edited_helpers(self, sql: str) -> list[tuple[Function, Function]]:
        """The functions that some SQL runs and that the change edits, before and after."""
        pairs = ((self.earlier_function(f), f) for f in functions_called(self.head.catalog, sql))
        return [(old, new) for old, new in pairs if old and code_of(old) != code_of(new)]


def code_of(function: Function) -> tuple[object, ...]:
    words = without_comments(function.body).split()
    return words, function.definer, function.parameters, function.defaults


def _paired(
    old: dict[Name, Relation], new: dict[Name, Relation]
) -> Iterator[tuple[Name, Relation]]:
    """A name that both sides have counts, unless the table that had it was renamed."""
    by_identity = {relation.identity: relation for relation in old.values()}
    identities = {relation.identity for relation in new.values()}
    for name, relation in new.items():
        same = old.get(name)
        if same and (same.identity == relation.identity or same.identity not in identities):
            yield name, same
        elif earlier := by_identity.get(relation.identity) or same:
            yield name, earlier


def _columns(old: Relation, new: Relation) -> dict[str, str]:
    """By what they were first called, by name, or for a name edited in place by position."""
    first_names = {column.first_name or column.name: column.name for column in old.columns.values()}
    found = {}
    for name, column in new.columns.items():
        is_renamed = column.first_name and column.first_name in first_names
        if was := first_names[column.first_name] if is_renamed else name * (name in old.columns):
            found[name] = was
    for before, after in zip(old.columns.values(), new.columns.values(), strict=False):
        if (
            after.name not in found
            and before.name not in found.values()
            and _is_in_place(before, after)
        ):
            found[after.name] = before.name
    return found


def _is_in_place(before: Column, after: Column) -> bool:
    return (before.type, before.origin.path) == (after.type, after.origin.path)


def parameter_names(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    pairs = zip(old, new, strict=False)
    return {name: was for was, name in pairs if name not in old and was not in new}

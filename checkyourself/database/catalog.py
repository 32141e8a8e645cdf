"""The objects of a replayed database. Each remembers the line that last set it."""

from dataclasses import dataclass
from typing import NamedTuple

from checkyourself.database.sql.grammar import Name
from checkyourself.model.finding import Location

ANON = "anon"
SIGNED_IN = "authenticated"
# The roles that a browser can act as, the least trusted first.
CLIENTS = (ANON, SIGNED_IN)
STORAGE_OBJECTS = Name("storage", "objects")
# The part of a name in dynamic SQL that could not be told.
HOLE = "unknown__"

# Entries are (role, privilege, column). The column is empty for the whole object.
Grants = frozenset[tuple[str, str, str]]


class Origin(NamedTuple):
    """A line of SQL. Origins sort in the order in which they were applied."""

    order: int = 0
    path: str = ""
    line: int = 0
    # The first and last lines of the script's statement that holds it.
    span: tuple[int, int] = (0, 0)

    @property
    def location(self) -> Location:
        return Location.of_line(self.path, self.line)

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


NOWHERE = Origin()


class Column(NamedTuple):
    name: str
    type: str = ""
    default: str = ""
    # The strings that a CHECK allows. Empty if none lists any.
    allowed: tuple[str, ...] = ()
    references: Name | None = None
    unique: bool = False
    generated: bool = False
    origin: Origin = NOWHERE
    nullable: bool = True
    primary: bool = False
    cascades: bool = False
    # Set once it has been renamed.
    first_name: str = ""


class Policy(NamedTuple):
    name: str
    command: str
    permissive: bool
    roles: tuple[str, ...]
    # The conditions, as SQL. Empty where the policy has none.
    using: str
    check: str
    origin: Origin = NOWHERE

    def applies(self, role: str, command: str) -> bool:
        return self.command in ("all", command) and (role in self.roles or "public" in self.roles)


class Trigger(NamedTuple):
    name: str
    function: Name
    events: tuple[str, ...]
    before: bool
    # The columns of UPDATE OF, and the text of WHEN and of the arguments.
    columns: tuple[str, ...]
    detail: str
    enabled: bool = True
    origin: Origin = NOWHERE


class Relation(NamedTuple):
    """A table or a view."""

    name: Name
    # "table", "view" or "materialized view".
    kind: str
    # Made from the columns that it was created with, so any kind of rename keeps it.
    identity: str
    columns: dict[str, Column]
    policies: dict[str, Policy]
    triggers: dict[str, Trigger]
    grants: Grants
    # NOWHERE for a table that the SQL uses and never creates.
    origin: Origin = NOWHERE
    granted: Origin = NOWHERE
    # None where the SQL does not say: the table was made elsewhere.
    row_security: bool | None = None
    secured: Origin = NOWHERE
    forced: bool = False
    query: str = ""
    invoker: bool = False
    partition_of: Name | None = None
    # The sets of columns that are unique together, or only where a condition holds.
    keys: tuple[tuple[str, ...], ...] = ()
    # A foreign table, which cannot have row security.
    is_foreign: bool = False
    # The triggers that no longer run, each with the line that stopped it.
    lifted: tuple[tuple[Origin, Trigger], ...] = ()


class Function(NamedTuple):
    name: Name
    types: tuple[str, ...]
    parameters: tuple[str, ...]
    returns: str
    language: str
    body: str
    definer: bool
    grants: Grants = frozenset()
    origin: Origin = NOWHERE
    identity: str = ""
    # The body that CREATE OR REPLACE took away.
    replaced: str = ""
    # It does not run if an argument is NULL.
    strict: bool = False
    # The default of each parameter, as SQL.
    defaults: tuple[str, ...] = ()


class Bucket(NamedTuple):
    name: str
    public: bool
    origin: Origin


class Doubt(NamedTuple):
    """SQL that was not followed."""

    origin: Origin
    reason: str
    # Whether it may have let someone reach a row, or have hidden that they can.
    bears_on_rules: bool = True
    # What it may have done, from `sql.changes`. `HOLE` stands for any text in its names.
    change: object = None


class TooEarly(NamedTuple):
    """A statement that needs a table which is created only later."""

    table: Name
    used: Origin
    created: Origin


@dataclass(frozen=True, eq=False)
class Catalog:
    relations: dict[Name, Relation]
    # Overloads are keyed by their argument types.
    functions: dict[Name, dict[tuple[str, ...], Function]]
    schemas: dict[str, Grants]
    enums: dict[str, tuple[str, ...]]
    buckets: dict[str, Bucket]
    doubts: list[Doubt]
    too_early: list[TooEarly]
    # The schemas that the SQL itself tells the API to serve, if it does.
    served: list[str]

    def relation(self, name: Name, schema: str = "public") -> Relation | None:
        """The relation that a name means in a query."""
        found = self.relations.get(Name(name.schema or "public", name.name))
        return found or self.relations.get(Name(name.schema or schema, name.name))

    def overloads(self, name: Name) -> list[Function]:
        return list(self.functions.get(Name(name.schema or "public", name.name), {}).values())

    def values_of(self, column: Column) -> tuple[str, ...]:
        """All that the column may hold, or nothing if it may hold anything."""
        return column.allowed or self.enums.get(column.type.rpartition(".")[2].rstrip("[]"), ())


def holds(grants: Grants, role: str, privilege: str, column: str = "") -> bool:
    return any((r, privilege, c) in grants for r in (role, "public") for c in ("", column))

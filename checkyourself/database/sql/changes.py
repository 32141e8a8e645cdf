"""What statements do, as plain data. Names are as written: the replay resolves them."""

from typing import Any, NamedTuple

from checkyourself.database.catalog import Column, Function, Trigger
from checkyourself.database.sql.grammar import Name


class Statement(NamedTuple):
    line: int
    # The type of `change`. Tuples of two types can be equal, and statements must not be.
    kind: type
    change: Any
    end_line: int = 0


class Signature(NamedTuple):
    """A function's name, with its argument types if they are given."""

    name: Name
    types: tuple[str, ...] | None = None


class CreateRelation(NamedTuple):
    name: Name
    kind: str
    guarded: bool = False
    # Each column's origin holds only its line, counted from the statement's first as 0.
    columns: tuple[Column, ...] = ()
    # The tables whose columns it copies, and those that its foreign keys need.
    like: tuple[Name, ...] = ()
    needs: tuple[Name, ...] = ()
    query: str = ""
    invoker: bool = False
    partition_of: Name | None = None
    is_foreign: bool = False
    keys: tuple[tuple[str, ...], ...] = ()


class AlterRelation(NamedTuple):
    """One action of ALTER TABLE or ALTER VIEW, on the column, constraint or trigger `member`."""

    name: Name
    guarded: bool
    action: str
    member: str = ""
    value: Any = None


class UseTable(NamedTuple):
    """A statement that changes no access, and fails if its table is not there."""

    name: Name


class Rename(NamedTuple):
    """`to` holds the new name or the new schema. A policy or column is a table's `member`."""

    kind: str
    target: Signature
    member: str
    to: Name
    guarded: bool


class Drop(NamedTuple):
    kind: str
    target: Signature
    member: str
    guarded: bool
    cascade: bool


class SetPolicy(NamedTuple):
    """CREATE POLICY, or with no command ALTER POLICY, which keeps the parts left empty."""

    table: Name
    name: str
    command: str
    permissive: bool
    roles: tuple[str, ...]
    using: str
    check: str


class Grant(NamedTuple):
    """GRANT or REVOKE on a "table", "function" or "schema"."""

    granting: bool
    kind: str
    # Pairs of privilege and column.
    privileges: tuple[tuple[str, str], ...]
    roles: tuple[str, ...]
    targets: tuple[Signature, ...]
    # The schemas of ALL TABLES IN SCHEMA, or of default privileges.
    schemas: tuple[str, ...]
    default: bool = False


class CreateFunction(NamedTuple):
    function: Function


class SetSecurity(NamedTuple):
    target: Signature
    definer: bool


class CreateTrigger(NamedTuple):
    table: Name
    trigger: Trigger


class SetEventTrigger(NamedTuple):
    """Creates one if it has a function. Otherwise switches it, and dropping is switching off."""

    name: str
    enabled: bool
    function: Name | None = None


class ServeSchemas(NamedTuple):
    """The API's own setting in the database, which overrides the dashboard's."""

    schemas: tuple[str, ...]


class ExtendEnum(NamedTuple):
    name: str
    values: tuple[str, ...]
    anew: bool


class CreateSchema(NamedTuple):
    name: str


class SetSearchPath(NamedTuple):
    schemas: tuple[str, ...]


class SetBucket(NamedTuple):
    name: str
    # None removes the bucket.
    public: bool | None


class RunBlock(NamedTuple):
    body: str


class RunQuery(NamedTuple):
    """A SELECT or CALL, which may run a function that changes the schema."""

    text: str


class NotUnderstood(NamedTuple):
    reason: str
    # Whether it may change who can reach a row.
    bears_on_rules: bool = True

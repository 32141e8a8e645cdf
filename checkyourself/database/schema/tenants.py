"""Which tables are tenants: groups of accounts, under which other rows are kept."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.schema.model import Column, Schema, Table, table_key
from checkyourself.vocabulary.people import is_actor_column, is_member_table, is_tenant_table
from checkyourself.vocabulary.rights import is_high_rank, is_role_column
from checkyourself.vocabulary.tables import is_state_column
from checkyourself.vocabulary.words import snake

_MOST_DETAILS = 4
_NOT_TEXT = ("int", "float", "decimal", "numeric", "number", "date", "time", "json", "serial")


class Membership(NamedTuple):
    """How accounts belong to a tenant."""

    tenant: str
    # The table that ties them: one of its own, the accounts' table, or the tenant's.
    table: str
    # Its columns, or relations, for the account and the tenant. Empty for the table's own row.
    account: str
    tenant_key: str
    # The column that ranks a member, if there is one.
    role: str = ""


def memberships(schema: Schema, accounts: tuple[str, ...]) -> tuple[Membership, ...]:
    """A like or a bookmark ties an account to a row too, so what hangs from the row decides."""
    children: dict[str, list[tuple[Table, Column]]] = {}
    for table in schema.tables:
        for key in (c for c in table.columns if c.references not in ("", table.id)):
            children.setdefault(key.references, []).append((table, key))
    tables = {table.id: table for table in schema.tables}
    ties = [tie for table in schema.tables for tie in _ties(table, accounts, tables, children)]
    links = {tie.table for tie in ties if tie.account and tie.tenant_key} | {*accounts}
    holdings = {
        parent: {t.id for t, key in keys if t.id not in links and not key.is_list}
        for parent, keys in children.items()
    }
    found = [tie for tie in ties if _is_membership(tie, tables, holdings)]
    # A tenant's logs and settings tie it to accounts too.
    plain = {tie for tie in found if _is_plainly_membership(tie, tables)}
    settled = {tie.tenant for tie in plain}
    return tuple(tie for tie in found if tie in plain or tie.tenant not in settled)


def _is_plainly_membership(tie: Membership, tables: dict[str, Table]) -> bool:
    link = tables[tie.table]
    if not tie.tenant_key or not tie.account:
        return not tie.tenant_key or bool(link.column(tie.tenant_key))
    return is_role_column(tie.role) or _is_named_as_link(link, tie.account, tie.tenant_key)


def _is_named_as_link(table: Table, *keys: str) -> bool:
    """As a list of members, or after the two tables that it joins."""
    joined = (
        table_key(key.references.rpartition(":")[2]) for key in map(table.column, keys) if key
    )
    own = sorted(map(table_key, snake(table.name).split("_")))
    is_joint = own == sorted(word for name in joined for word in name.split("_"))
    return is_joint or any(is_member_table(name) for name in (table.name, table.stored_as))


def _ties(
    table: Table,
    accounts: tuple[str, ...],
    tables: dict[str, Table],
    children: dict[str, list[tuple[Table, Column]]],
) -> Iterator[Membership]:
    keys = [c for c in table.columns if c.references in tables and c.references != table.id]
    people = [key for key in keys if key.references in accounts]
    groups = [key for key in keys if key.references not in accounts]
    # A list with no key coming back is a link table that the ORM keeps to itself.
    back = {child.id for child, _ in children.get(table.id, ())}
    lists = [(r.name, r.table) for r in table.relations if r.is_list and r.table not in back]
    if table.id in accounts or any(key.unique for key in people):
        shared = [(key.name, key.references) for key in groups if not key.unique]
        account = "" if table.id in accounts else next(key.name for key in people if key.unique)
        for name, other in shared + lists:
            if other in tables and other not in accounts:
                yield Membership(other, table.id, account, name, _rank(table) if account else "")
        return
    for name, other in [*lists, *((key.name, key.references) for key in people if key.is_list)]:
        if other in accounts:
            yield Membership(table.id, table.id, name, "")
    if not people and is_member_table(table.name):
        people = [
            k
            for k in groups
            if any(
                c.references in accounts and not c.nullable for c in tables[k.references].columns
            )
        ]
    for person in people:
        for group in groups:
            if group is not person and _is_link(table, person, group):
                yield Membership(group.references, table.id, person.name, group.name, _rank(table))


def _is_link(table: Table, person: Column, group: Column) -> bool:
    """Whether a row says little more than that the two belong together."""
    if person.is_list or is_actor_column(person.name):
        return False
    if any({person.name, group.name} == {*key} for key in table.keys):
        return True
    details = [c for c in table.columns if not (c.primary or c.references or _is_date(c))]
    is_small = len(details) <= _MOST_DETAILS and all(_is_choice(c) for c in details)
    is_small = is_small and sum(bool(c.references) for c in table.columns) <= 3
    return is_small or _is_named_as_link(table, person.name, group.name)


def _is_date(column: Column) -> bool:
    return "date" in column.type.lower() or "time" in column.type.lower()


def _is_choice(column: Column) -> bool:
    kind = column.type.lower()
    is_text = not any(word in kind for word in _NOT_TEXT)
    is_listed = bool(column.values) or "enum" in kind or "bool" in kind
    return is_listed or is_role_column(column.name) or (is_text and column.default is not None)


def _rank(table: Table) -> str:
    named = (c.name for c in table.columns if is_role_column(c.name))
    choices = (c for c in table.columns if not (c.primary or c.references) and _is_choice(c))
    return next(named, "") or next((c.name for c in choices if "bool" not in c.type.lower()), "")


def _is_membership(
    tie: Membership, tables: dict[str, Table], holdings: dict[str, set[str]]
) -> bool:
    tenant, link, held = tables[tie.tenant], tables[tie.table], holdings.get(tie.tenant, set())
    names = tenant.name, tenant.stored_as, *tenant.aliases
    role = link.column(tie.role) if tie.role else None
    is_role = bool(role and (is_role_column(role.name) or any(map(is_high_rank, role.values))))
    if any(is_role_column(name) for name in names):
        return False
    is_member = is_member_table(link.name if tie.tenant_key else tie.account)
    if any(is_tenant_table(name) for name in names):
        return True
    if is_member and tie.tenant_key and tie.account:
        return bool(held) or sum(bool(c.references) for c in link.columns if not c.nullable) <= 2
    if is_role or is_member:
        return bool(held)
    # A row with a parent is a part of that, and a list of countries has nothing that hangs from it.
    if any(c.references and not c.nullable for c in tenant.columns):
        return False
    kept = [
        t
        for t in held
        if any(
            c.references == tenant.id and (c.cascades or not c.nullable) for c in tables[t].columns
        )
    ]
    is_deep = any(holdings.get(table) for table in kept)
    is_progress = bool(role and is_state_column(role.name))
    if (tie.role and not is_progress) or not tie.account:
        return len(kept) >= 2 or is_deep
    return is_deep and len(kept) >= max(3, len(tables) // 4)

"""The SQL that turns one version of a table, a view or a function's grants into another."""

from collections.abc import Iterator

from checkyourself.database.catalog import CLIENTS, Function, Grants, Policy, Relation
from checkyourself.database.sql.conditions import one_line
from checkyourself.database.sql.grammar import quoted
from checkyourself.model.wording import clipped

ROLES = ("public", *CLIENTS)
_NAME_BYTES = 63


def changes(before: Relation, after: Relation) -> list[str]:
    """Only row security, policies and grants."""
    name, found = after.name.sql, []
    if bool(before.row_security) != bool(after.row_security):
        verb = "enable" if after.row_security else "disable"
        found.append(f"alter table {name} {verb} row level security;")
    if before.invoker != after.invoker:
        value = "on" if after.invoker else "off"
        found.append(f"alter view {name} set (security_invoker = {value});")
    old, new = (set(map(_essence, table.policies.values())) for table in (before, after))
    for policy in (p for p in before.policies.values() if _essence(p) not in new):
        found.append(f"drop policy if exists {quoted(policy.name)} on {name};")
    found += (_created(name, p) for p in after.policies.values() if _essence(p) not in old)
    return found + list(regrants(name, before.grants, after.grants, list(after.columns)))


def signature(function: Function) -> str:
    return f"function {function.name.sql}({', '.join(function.types)})"


def _essence(policy: Policy) -> tuple[object, ...]:
    return *policy[:4], one_line(policy.using), one_line(policy.check)


def _created(table: str, policy: Policy) -> str:
    kind = "" if policy.permissive else "as restrictive "
    lines = [
        f"create policy {quoted(policy.name)} on {table}",
        f"  {kind}for {policy.command} to {', '.join(map(quoted, policy.roles))}",
        *([f"  using ({one_line(policy.using)})"] if policy.using else ()),
        *([f"  with check ({one_line(policy.check)})"] if policy.check else ()),
    ]
    return "\n".join(lines) + ";"


def regrants(target: str, before: Grants, after: Grants, columns: list[str]) -> Iterator[str]:
    """Revoking a privilege on a table revokes it on the columns too, so those are granted again."""
    revoked = {(role, privilege) for role, privilege, _ in before - after}
    granted = {grant for grant in after if grant not in before or grant[:2] in revoked}
    left, is_table = {grant[0] for grant in after}, bool(columns)
    named = {(role, p if role in left or not is_table else "all") for role, p in revoked}
    for privileges, roles in _by_roles(named):
        yield f"revoke {privileges} on {target} from {roles};"
    named = set()
    for role, privilege in {grant[:2] for grant in granted}:
        own = ", ".join(quoted(c) for c in columns if (role, privilege, c) in granted)
        named |= {(role, f"{privilege} ({own})")} if own else set()
        named |= {(role, privilege)} if (role, privilege, "") in granted else set()
    for privileges, roles in _by_roles(named):
        yield f"grant {privileges} on {target} to {roles};"


def _by_roles(pairs: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    holders: dict[str, list[str]] = {}
    for role, privilege in sorted(pairs, key=lambda pair: (pair[0] != "public", pair)):
        holders.setdefault(privilege, []).append(quoted(role))
    for roles in sorted(set(map(tuple, holders.values()))):
        yield ", ".join(sorted(p for p in holders if tuple(holders[p]) == roles)), ", ".join(roles)


def with_policy(table: Relation, policy: Policy) -> Relation:
    """Under a name that the server will not cut, and that no other policy has."""
    stem, number = policy.name, 1
    while len(stem.encode()) > _NAME_BYTES - len(" 99"):
        stem = clipped(stem, len(stem) - 1)
    name = stem
    while name in table.policies:
        name = f"{stem} {(number := number + 1)}"
    return table._replace(policies=table.policies | {name: policy._replace(name=name)})


def without_policy(table: Relation, name: str) -> Relation:
    return table._replace(policies={key: p for key, p in table.policies.items() if key != name})


def without_grants(grants: Grants, roles: tuple[str, ...], *privileges: str) -> Grants:
    """With no privilege named, without all."""
    taken = (g for g in grants if g[0] in roles and (g[1] in privileges or not privileges))
    return grants.difference(taken)

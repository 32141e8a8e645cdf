"""What a statement that may or may not have run leaves in doubt, and for which objects."""

from collections.abc import Iterator

from checkyourself.database.catalog import (
    CLIENTS,
    HOLE,
    Catalog,
    Doubt,
    Function,
    Origin,
    Relation,
)
from checkyourself.database.replay.session import Session
from checkyourself.database.sql import changes
from checkyourself.database.sql.grammar import Name

_CLIENT_ROLES = (*CLIENTS, "public")


def suppose(session: Session, reason: str, change: object) -> None:
    """Notes a change that was not applied, if it is about who can reach a row."""
    match change:
        case changes.NotUnderstood(bears_on_rules=True):
            session.doubt(reason)
        case changes.Grant() if not _reaches_clients(change):
            pass
        case changes.Drop(kind="trigger") | changes.AlterRelation(action="switch trigger"):
            if _may_stop_trigger(session, change):
                session.doubt(reason)
        case changes.Drop(kind="relation" | "function" | "schema") | changes.Rename():
            session.doubt(reason, bears_on_rules=False)
        case (
            changes.Drop(kind="policy")
            | changes.AlterRelation(action="set" | "add column")
            | changes.SetPolicy()
            | changes.Grant()
            | changes.CreateRelation()
            | changes.CreateFunction()
            | changes.SetSecurity()
        ):
            session.doubt(reason, change=change)


def _reaches_clients(grant: changes.Grant) -> bool:
    return any(_fits(role, client) for role in grant.roles for client in _CLIENT_ROLES)


def _may_stop_trigger(session: Session, change: changes.Drop | changes.AlterRelation) -> bool:
    table = change.target.name if isinstance(change, changes.Drop) else change.name
    tables = (r for r in session.relations.values() if _names(table, r.name))
    return any(_fits(change.member or HOLE, name) for r in tables for name in r.triggers)


def may_be_secured(catalog: Catalog, table: Relation, since: Origin) -> bool:
    """Whether later SQL that was not followed may have turned its row security on."""
    return _may_be_set(catalog, table, "row_security", since)


def may_be_invoker(catalog: Catalog, view: Relation, since: Origin) -> bool:
    return _may_be_set(catalog, view, "invoker", since)


def may_be_changed(catalog: Catalog, table: Relation, policy: str, since: Origin) -> bool:
    """Whether it may have dropped or altered one of the table's policies."""
    for change in _later(catalog, since):
        match change:
            case changes.Drop("policy", changes.Signature(target), name) | changes.SetPolicy(
                target, name, ""
            ) if _names(target, table.name) and _fits(name, policy):
                return True
    return False


def may_be_revoked(catalog: Catalog, subject: Relation | Function, since: Origin) -> bool:
    kind = "function" if isinstance(subject, Function) else "table"
    return any(
        any(_names(target.name, subject.name) for target in change.targets)
        or any(_fits(schema, subject.name.schema) for schema in change.schemas)
        for change in _later(catalog, since)
        if isinstance(change, changes.Grant)
        and change.kind == kind
        and not (change.granting or change.default)
    )


def doubt_about(catalog: Catalog, subject: Relation | Function) -> Doubt | None:
    """The last SQL that was not followed, and that may have changed who reaches it."""
    is_function = isinstance(subject, Function)
    for doubt in reversed(catalog.doubts):
        match doubt.change:
            case changes.Grant(default=False) as grant if grant.kind != "schema":
                names = [target.name for target in grant.targets]
                names += (Name(schema, HOLE) for schema in grant.schemas)
                names = names if (grant.kind == "function") == is_function else []
            case changes.Drop(target=target) | changes.SetSecurity(target=target):
                names = [target.name]
            case changes.SetPolicy(table=name) | changes.AlterRelation(name=name, action="set"):
                names = [name]
            case changes.CreateFunction(function=function):
                names = [function.name]
            case _:
                names = []
        if any(_names(written, subject.name) for written in names):
            return doubt
    return None


def _may_be_set(catalog: Catalog, relation: Relation, setting: str, since: Origin) -> bool:
    return any(
        change[2:] == ("set", setting, True) and _names(change.name, relation.name)
        for change in _later(catalog, since)
        if isinstance(change, changes.AlterRelation)
    )


def _later(catalog: Catalog, since: Origin) -> Iterator[object]:
    return (doubt.change for doubt in catalog.doubts if doubt.origin > since)


def _names(written: Name, name: Name) -> bool:
    """A hole with no schema before it may hold one."""
    schema = written.schema or (HOLE if written.name.startswith(HOLE) else "public")
    return _fits(schema, name.schema) and _fits(written.name, name.name)


def _fits(written: str, name: str) -> bool:
    start, hole, rest = written.partition(HOLE)
    return name.startswith(start) and name.endswith(rest.split(HOLE)[-1]) if hole else start == name

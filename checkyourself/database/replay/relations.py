"""Creates and alters tables, views, policies and triggers."""

from checkyourself.database.catalog import NOWHERE, Column, Policy, Relation, TooEarly
from checkyourself.database.lineage import outputs
from checkyourself.database.replay.removal import drop_column
from checkyourself.database.replay.session import Session
from checkyourself.database.sql import changes
from checkyourself.database.sql.expressions import query_from
from checkyourself.database.sql.grammar import Name


def create_relation(session: Session, change: changes.CreateRelation) -> None:
    name, origin = session.new_name(change.name), session.origin
    existing = session.relations.get(name)
    if existing and name in session.supposed and not session.loose:
        existing = existing._replace(row_security=None, secured=NOWHERE)
    session.supposed.discard(name)
    is_made = existing is not None and existing.origin != NOWHERE
    if is_made and (change.guarded or session.catching) and not session.loose:
        return
    _note_order(session, name, change)
    relation = existing or session.blank(name, change.kind)
    if change.kind != "table":
        relation.columns.clear()
        relation = relation._replace(query=change.query, invoker=change.invoker, origin=origin)
        session.note_words(name, change.query)
    columns = _columns(session, name, change)
    if not is_made:
        parent = session.find(change.partition_of) if change.partition_of else None
        relation = relation._replace(
            kind=change.kind,
            identity=session.new_identity(name, change.kind, *sorted(c.name for c in columns)),
            origin=origin,
            partition_of=parent.name if parent else None,
            is_foreign=change.is_foreign,
            keys=change.keys,
        )
    if not session.omits_security and (not is_made or relation.row_security is None):
        secure = change.kind == "table" and not change.is_foreign and session.secures_new_tables()
        relation = relation._replace(row_security=relation.row_security or secure)
    for column in columns:
        relation.columns.setdefault(column.name, column)
    session.relations[name] = relation
    session.dropped.discard(name)
    if change.partition_of:
        session.note_words(name, change.partition_of.name)


def _note_order(session: Session, name: Name, change: changes.CreateRelation) -> None:
    used = session.needed.pop(name, None)
    if used and not session.loose:
        session.catalog.too_early.append(TooEarly(name, used, session.origin))
    for needed in change.needs:
        if session.resolve(needed, session.relations) != name:
            use_table(session, changes.UseTable(needed))


def use_table(session: Session, change: changes.UseTable) -> None:
    name = session.resolve(change.name, session.relations)
    if name not in session.relations:
        session.note_need(name)


def _columns(session: Session, name: Name, change: changes.CreateRelation) -> list[Column]:
    if change.query:
        query = query_from(change.query)
        shown = [o.name for o in outputs(session.catalog, query, name.schema)] if query else []
        names = [column.name for column in change.columns] + shown[len(change.columns) :]
        return [Column(name, origin=session.origin) for name in names]
    parents = filter(None, map(session.find, change.like))
    copied = [c._replace(origin=session.origin) for p in parents for c in p.columns.values()]
    return copied + [_placed(session, column) for column in change.columns]


def _placed(session: Session, column: Column) -> Column:
    origin = session.origin
    return column._replace(origin=origin._replace(line=origin.line + column.origin.line))


def alter_relation(session: Session, change: changes.AlterRelation) -> None:
    if change.action == "other":
        return
    is_switch = change.member == "row_security"
    is_new = session.find(change.name) is None
    relation = session.require(change.name, change.guarded and not is_switch)
    if relation is None:
        return
    if change.guarded and is_switch and relation.origin == NOWHERE:
        session.needed.pop(relation.name, None)
        session.supposed.update([relation.name] if is_new else ())
    columns, member = relation.columns, change.member
    match change.action:
        case "set" if is_switch:
            session.update(relation, row_security=change.value, secured=session.origin)
        case "set" if member == "invoker":
            session.update(relation, invoker=change.value, origin=session.origin)
        case "set":
            session.update(relation, **{member: change.value})
        case "add column":
            columns.setdefault(member, _placed(session, change.value))
        case "drop column":
            drop_column(session, relation, member)
        case "alter column" if member in columns:
            columns[member] = columns[member]._replace(**change.value)
        case "constrain":
            for name in columns.keys() & change.value[0]:
                columns[name] = columns[name]._replace(**change.value[1])
            if len(change.value[0]) > 1:
                session.update(relation, keys=(*relation.keys, change.value[0]))
        case "drop constraint":
            _drop_check(relation, member)
        case "switch trigger":
            for name, trigger in relation.triggers.items():
                if member in ("", name):
                    session.lift_trigger(relation, name)
                    relation.triggers[name] = trigger._replace(enabled=change.value)


def _drop_check(relation: Relation, constraint: str) -> None:
    """A check's name holds its column's, whether the server chose it or a person did."""
    for name, column in relation.columns.items():
        if column.allowed and name in constraint:
            relation.columns[name] = column._replace(allowed=())


def set_policy(session: Session, change: changes.SetPolicy) -> None:
    relation = session.require(change.table)
    if relation is None:
        return
    old = relation.policies.get(change.name)
    if change.command:
        if old and session.catching:
            return
        old = Policy(change.name, change.command, change.permissive, ("public",), "", "")
    elif old is None:
        session.doubt("a change to a policy that no SQL here creates", change=change)
        return
    relation.policies[change.name] = Policy(
        old.name,
        old.command,
        old.permissive,
        change.roles or old.roles,
        change.using or old.using,
        change.check or old.check,
        session.origin,
    )
    session.note_words(relation.name, f"{change.using} {change.check}")


def create_trigger(session: Session, change: changes.CreateTrigger) -> None:
    if relation := session.require(change.table):
        function = session.resolve(change.trigger.function, session.catalog.functions)
        session.lift_trigger(relation, change.trigger.name)
        placed = change.trigger._replace(function=function, origin=session.origin)
        relation.triggers[placed.name] = placed
        session.note_words(relation.name, function.name)

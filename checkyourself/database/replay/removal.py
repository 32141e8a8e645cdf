"""Drops objects, and with CASCADE whatever depends on them."""

from collections.abc import Callable

from checkyourself.database.catalog import Function, Relation
from checkyourself.database.replay.session import Session
from checkyourself.database.sql import changes
from checkyourself.database.sql.expressions import expression
from checkyourself.database.sql.grammar import Name
from checkyourself.database.sql.terms import Expr

# Whether a policy's condition or a view's query, which belongs to the relation, uses an object.
_Uses = Callable[[Relation, Expr], bool]


def drop(session: Session, change: changes.Drop) -> None:
    name = change.target.name
    match change.kind:
        case "relation":
            if relation := session.find(name):
                _drop_relation(session, relation, change.cascade)
        case "policy":
            if relation := session.find(name):
                relation.policies.pop(change.member, None)
        case "trigger":
            if relation := session.find(name):
                session.lift_trigger(relation, change.member)
                relation.triggers.pop(change.member, None)
        case "function":
            for function in session.functions(change.target):
                _drop_function(session, function, change.cascade)
        case "schema":
            _drop_schema(session, name.name)
        case "type":
            _drop_type(session, name.name.lower(), change.cascade)


def _drop_relation(session: Session, relation: Relation, cascade: bool) -> None:
    name = relation.name
    if session.relations.pop(name, None) is None:
        return
    session.dropped.add(name)
    if cascade:
        _drop_users(session, name.name, lambda _, e: any(_means(t, name) for t in e.tables()))
    for other in session.mentioning(name.name):
        if other.partition_of == name:
            _drop_relation(session, other, cascade)


def _drop_function(session: Session, function: Function, cascade: bool) -> None:
    session.remove_function(function)
    if not cascade:
        return

    def calls(_: Relation, expr: Expr) -> bool:
        found = (e for e in expr.walk() if e.kind == "call")
        fitting = (e for e in found if len(e.args) == len(function.types) or not others)
        return any(_means(call.called, function.name) for call in fitting)

    others = function.name in session.catalog.functions
    _drop_users(session, function.name.name, calls)
    for relation in session.mentioning(function.name.name) if not function.types else ():
        for trigger in list(relation.triggers.values()):
            if trigger.function == function.name:
                session.lift_trigger(relation, trigger.name)
                del relation.triggers[trigger.name]


def drop_column(session: Session, table: Relation, column: str) -> None:
    def uses(owner: Relation, expr: Expr) -> bool:
        reads = owner.name == table.name or any(_means(t, table.name) for t in expr.tables())
        names = expr.names()
        # A view's `*` stands for the columns that there were when it was made.
        is_in_star = "*" in names and any(c.origin > added for c in owner.columns.values())
        return reads and (column in names or (is_in_star and bool(owner.query)))

    if column not in table.columns:
        return
    added = table.columns.pop(column).origin
    session.update(table, grants=frozenset(g for g in table.grants if g[2] != column))
    readers = {relation.name: relation for relation in session.mentioning(table.name.name)}
    for relation in (readers | {table.name: table}).values():
        _drop_parts(session, relation, "" if relation.query else column, uses)


def _drop_schema(session: Session, schema: str) -> None:
    for relation in [r for r in session.relations.values() if r.name.schema == schema]:
        _drop_relation(session, relation, True)
    for name in [name for name in session.catalog.functions if name.schema == schema]:
        for function in session.catalog.overloads(name):
            _drop_function(session, function, True)
    session.catalog.schemas.pop(schema, None)
    for kind in ("table", "function"):
        session.defaults.pop((kind, schema), None)


def _drop_type(session: Session, name: str, cascade: bool) -> None:
    session.catalog.enums.pop(name, None)
    if not cascade:
        return
    for relation in list(session.relations.values()):
        for column in [c for c in relation.columns.values() if c.type.rstrip("[]") == name]:
            if relation.name in session.relations:
                drop_column(session, session.relations[relation.name], column.name)
    for overloads in list(session.catalog.functions.values()):
        for function in [f for f in overloads.values() if name in (*f.types, f.returns)]:
            _drop_function(session, function, True)


def _drop_users(session: Session, word: str, uses: _Uses) -> None:
    for relation in session.mentioning(word):
        _drop_parts(session, relation, word, uses)


def _drop_parts(session: Session, relation: Relation, word: str, uses: _Uses) -> None:
    def is_user(text: str) -> bool:
        return (
            bool(text) and word.lower() in text.lower() and uses(relation, expression(f"({text})"))
        )

    for policy in list(relation.policies.values()):
        if is_user(policy.using) or is_user(policy.check):
            del relation.policies[policy.name]
    if is_user(relation.query):
        _drop_relation(session, relation, True)


def _means(written: Name, name: Name) -> bool:
    return written.name == name.name and (written.schema or "public") == name.schema

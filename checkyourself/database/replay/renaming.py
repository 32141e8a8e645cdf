"""Renames objects and moves them between schemas. What refers to them follows."""

import re
from collections.abc import Callable
from typing import TypeVar

from checkyourself.database.catalog import Column, Policy, Relation, Trigger
from checkyourself.database.replay.session import Session
from checkyourself.database.sql import changes
from checkyourself.database.sql.grammar import Name, name_parts, quoted
from checkyourself.project.regex import Regex

_PART = r'(?:"(?:[^"]|"")+"|[^\W\d][\w$]*)'
_STRING_OR_NAME = Regex(rf"'[^']*'|({_PART}(?:\.{_PART})*)")
_Member = TypeVar("_Member", Column, Policy, Trigger)
# Gives the new parts of a dotted name, or None to leave it.
_Respell = Callable[[list[str]], list[str] | None]


def rename(session: Session, change: changes.Rename) -> None:
    name, to = change.target.name, change.to
    if change.kind == "function":
        _move_function(session, change.target, to)
    elif change.kind == "schema":
        _rename_schema(session, name.name, to.name)
    elif change.kind == "type":
        _rename_type(session, name.name.lower(), to.name.lower())
    elif relation := session.require(name, change.guarded):
        match change.kind:
            case "relation":
                _move_relation(session, relation, _moved(relation.name, to))
            case "column":
                _rename_column(session, relation, change.member, to.name)
            case "policy":
                _rename_member(relation.policies, change.member, to.name)
            case "trigger":
                _rename_member(relation.triggers, change.member, to.name)


def _moved(name: Name, to: Name) -> Name:
    return Name(to.schema or name.schema, to.name or name.name)


def _rename_member(members: dict[str, _Member], old: str, new: str) -> None:
    renamed = [m._replace(name=new) if m.name == old else m for m in members.values()]
    members.clear()
    members.update((member.name, member) for member in renamed)


def _move_relation(session: Session, relation: Relation, new: Name) -> None:
    old = relation.name
    del session.relations[old]
    session.dropped.add(old)
    session.dropped.discard(new)
    session.relations[new] = relation._replace(name=new)
    conditions = (f"{policy.using} {policy.check}" for policy in relation.policies.values())
    functions = (trigger.function.name for trigger in relation.triggers.values())
    session.note_words(new, " ".join([relation.query, *conditions, *functions]))
    _follow(session, old, new)
    for other in session.relations.values():
        for name, column in other.columns.items():
            if column.references in (old, ("", old.name)):
                other.columns[name] = column._replace(references=new)


def _move_function(session: Session, target: changes.Signature, to: Name) -> None:
    for function in session.functions(target):
        old, new = function.name, _moved(function.name, to)
        session.remove_function(function)
        session.put_function(function._replace(name=new))
        for relation in session.mentioning(old.name):
            for name, trigger in relation.triggers.items():
                if trigger.function == old and not function.types:
                    relation.triggers[name] = trigger._replace(function=new)
                    session.note_words(relation.name, new.name)
        _follow(session, old, new)


def _follow(session: Session, old: Name, new: Name) -> None:
    def respell(parts: list[str]) -> list[str] | None:
        if parts[:2] == list(old):
            return [*new, *parts[2:]]
        return [*new, *parts[1:]] if parts[0] == old.name and old.schema == "public" else None

    for relation in session.mentioning(old.name):
        _respell(session, relation, old.name, respell)


def _rename_column(session: Session, table: Relation, old: str, new: str) -> None:
    if column := table.columns.get(old):
        table.columns[old] = column._replace(first_name=column.first_name or old)
    _rename_member(table.columns, old, new)
    grants = frozenset((r, p, new if name == old else name) for r, p, name in table.grants)
    keys = tuple(tuple(new if name == old else name for name in key) for key in table.keys)
    session.update(table, grants=grants, keys=keys)
    for name, trigger in table.triggers.items():
        columns = tuple(new if column == old else column for column in trigger.columns)
        table.triggers[name] = trigger._replace(columns=columns)
    readers = (r for r in session.mentioning(table.name.name) if r.query or old not in r.columns)
    for relation in ({r.name: r for r in readers} | {table.name: table}).values():
        _respell(session, relation, old, lambda p: [*p[:-1], new] if p[-1] == old else None)


def _respell(session: Session, relation: Relation, old: str, respell: _Respell) -> None:
    """Rewrites the names that hold `old` in a relation's policies and query."""

    def replacement(match: re.Match[str]) -> str:
        parts = respell(name_parts(match[1])) if match[1] else None
        return ".".join(map(quoted, parts)) if parts else match[0]

    def rewritten(text: str) -> str:
        if old.lower() in text.lower():
            text = _STRING_OR_NAME.compiled.sub(replacement, text)
            session.note_words(relation.name, text)
        return text

    for name, policy in relation.policies.items():
        using, check = rewritten(policy.using), rewritten(policy.check)
        relation.policies[name] = policy._replace(using=using, check=check)
    if relation.query:
        session.update(relation, query=rewritten(relation.query))


def _rename_schema(session: Session, old: str, new: str) -> None:
    catalog = session.catalog
    catalog.schemas[new] = catalog.schemas.pop(old, frozenset())
    for kind in ("table", "function"):
        if (kind, old) in session.defaults:
            session.defaults[kind, new] = session.defaults.pop((kind, old))
    for name in [name for name in catalog.relations if name.schema == old]:
        _move_relation(session, catalog.relations[name], Name(new, name.name))
    for name in [name for name in catalog.functions if name.schema == old]:
        _move_function(session, changes.Signature(name), Name(new, ""))


def _rename_type(session: Session, old: str, new: str) -> None:
    if not new or old not in session.catalog.enums:
        return
    session.catalog.enums[new] = session.catalog.enums.pop(old)
    for relation in session.relations.values():
        for name, column in relation.columns.items():
            if column.type == old:
                relation.columns[name] = column._replace(type=new)
    for overloads in list(session.catalog.functions.values()):
        for function in [f for f in overloads.values() if old in f.types]:
            session.remove_function(function)
            types = tuple(new if kind == old else kind for kind in function.types)
            session.put_function(function._replace(types=types))

"""The functions that refuse callers, among all that a name leads to."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.changes.written.gates import standing_asked
from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.questions import (
    Topic,
    mentions_caller,
    mildest_refusal,
    question_in,
)
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.verdicts import name_of
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.bindings import export_of, target_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.modules import Namespace, PackageExport
from checkyourself.languages.shapes import MEMBERS, STORES, called_name, dotted_name, last_name
from checkyourself.vocabulary.checks import (
    is_check_name,
    is_limiter_name,
    is_package_check,
    is_permission_hook,
    offers_choice,
    verifies_secret,
)
from checkyourself.vocabulary.rights import is_about_rights

_REFERENCES = (Op.NAME, *MEMBERS)
_DEPTH = 4
_MAX_DEFINITIONS = 24


class Enforcer(NamedTuple):
    """Both sides of a change spell it alike. A package's has no path."""

    path: str
    name: str
    topic: Topic
    # False if it is one of several ways to pass.
    is_needed: bool = True


def is_known(reference: Cursor) -> bool:
    """Whether it is the project's own code, or a package's check."""
    return definition_of(reference) is not None or bool(enforcers_under(reference))


def is_choice(cursor: Cursor) -> bool:
    return cursor.node[:2] == (Op.ARITHMETIC, "|") or offers_choice(called_name(cursor))


def enforcers_under(reference: Cursor) -> frozenset[Enforcer]:
    return reference.noted(_enforcers)


def _enforcers(reference: Cursor) -> frozenset[Enforcer]:
    found, level, seen = set[Enforcer](), [(reference, True)], set[Cursor]()
    for _ in range(_DEPTH):
        below: list[tuple[Cursor, bool]] = []
        for name, is_needed in level:
            if definition := definition_of(name):
                if definition not in seen and len(seen) < _MAX_DEFINITIONS:
                    seen.add(definition)
                    inside = list(definition.walk())
                    own = (e for f in inside if f.op is Op.FUNCTION for e in refusing(f))
                    found.update(enforcer._replace(is_needed=is_needed) for enforcer in own)
                    names = {dotted_name(c): c for c in inside if c.op in _REFERENCES}.values()
                    below += (
                        (c, is_needed and not any(map(is_choice, c.ancestors()))) for c in names
                    )
            elif is_package_check(name.text) and isinstance(target_of(name), PackageExport):
                found.add(_by_name(name.text)._replace(is_needed=is_needed))
        level = below
    if not found and is_limiter_name(reference.text):
        return frozenset((Enforcer("", reference.text, Topic.LIMIT),))
    if not found and verifies_secret(reference.text):
        return frozenset((Enforcer("", reference.text, Topic.SECRET),))
    if not found and (is_check_name(reference.text) or is_package_check(reference.text)):
        return frozenset((_by_name(reference.text),))  # It may only mark the code, for a guard.
    return frozenset(found)


def _by_name(name: str) -> Enforcer:
    return Enforcer("", name, Topic.RIGHT if is_about_rights(name) else Topic.SIGN_IN)


def definition_of(name: Cursor) -> Cursor | None:
    """What a top-level name stands for, or a method of `this` or of a known object."""
    value = value_of(name)
    if isinstance(module := target_of(value), Namespace):
        default = export_of(name.project, module.path, "default")
        value = value_of(default) if isinstance(default, Cursor) else value
    if value != name:
        return value if value.op is Op.FUNCTION or not value.around(Op.FUNCTION) else None
    if name.op not in MEMBERS:
        return None
    holder = name.part(0)
    is_own = holder.op is Op.NAME and holder.text in ("this", "self")
    owner = name.around(Op.CLASS) if is_own else definition_of(holder)
    if owner and owner.op is Op.CALL:
        owner = definition_of(owner.part(0))
    for part in owner.parts if owner and owner.op in (Op.CLASS, Op.OBJECT) else ():
        is_member = part.op in STORES and last_name(part.part(0)) == name.text
        if is_member or part.node[:2] == (Op.FIELD, name.text):
            return value_of(part.part(1 if is_member else 0))
    return None


def refusing(function: Cursor) -> Iterator[Enforcer]:
    owner = function.around(Op.CLASS)
    name = f"{owner.text}.{name_of(function)}" if owner else name_of(function)
    try:
        reach = Reach(logic := Logic(), function)
        is_hook = owner and is_permission_hook(function.text)
        origins = reach.conditions.origins
        for atom in reach.places:
            question = question_in(atom, origins)
            if is_hook and atom in logic.atoms_of(reach.yes):
                yield Enforcer(function.path, name, question.topic if question else Topic.CALLER)
            elif question:
                # Any error will do for a plain test of the caller's own standing.
                is_plain = question.topic is Topic.RIGHT and mentions_caller(atom, origins)
                least = Refusal.ERROR if is_plain else Refusal.MISSING
                refused = reach.stopped(max(mildest_refusal(question, atom), least))
                if atom in logic.atoms_of(refused):
                    yield Enforcer(function.path, name, question.topic)
        if any(standing_asked(reach, function)):
            yield Enforcer(function.path, name, Topic.RIGHT)
    except TooLarge:
        return

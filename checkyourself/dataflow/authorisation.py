"""The guards that a test of the caller stands for: a role, a permission, an owner, or another."""

from collections.abc import Iterable

from checkyourself.dataflow.guards import SIGNED_IN, UNGUARDED, GuardKind, Guards, any_of, guard
from checkyourself.dataflow.lattice import assuming, either
from checkyourself.dataflow.shapes import name_of, written
from checkyourself.dataflow.taint import FROM_CALLER, REST, SOME, Source, Taint, Taints
from checkyourself.dataflow.values import (
    NONE,
    Class,
    Data,
    Either,
    External,
    Function,
    Instance,
    List,
    Literal,
    Object,
    Value,
    Values,
)
from checkyourself.vocabulary import callers, ranks
from checkyourself.vocabulary.rights import is_role_name
from checkyourself.vocabulary.secrets import is_credential_name

_MAX_ROLES = 12
_MAX_NAMES = 6


def labels_of(value: Value) -> list[str]:
    """The constants that a value may be or list. An enum's member goes by its name."""
    if isinstance(value, List | Either):
        parts = value.items if isinstance(value, List) else value.choices
        return [label for part in parts for label in labels_of(part)]
    if isinstance(value, External) and not value.taints and value.site is None:
        return [value.name.rpartition(".")[2].lstrip("?")]
    if isinstance(value, Class | Instance | Function) and value.name:
        return [value.name]
    label = value.constant or (value.text if isinstance(value, Literal) else "")
    return [label] if label and label != "null" else []


def labels_in(arguments: Iterable[Value]) -> list[str]:
    """The constants among a call's arguments, and among the fields of its options."""
    parts = (p for one in arguments for p in _with_options(one))
    return [label for part in parts for label in labels_of(part)][: 2 * _MAX_NAMES]


def _with_options(value: Value) -> Values:
    if not isinstance(value, Object):
        return (value,)
    return tuple(part for key, part in value.fields if not is_credential_name(key))


def label_taints(labels: Iterable[str]) -> Taints:
    """What the caller was compared with, kept in the outcome to name the guard."""
    return frozenset(Taint(Source.CONSTANT, label[:60]) for label in labels)


def attributes_of(value: Value) -> list[str]:
    """What is looked at in the caller, or in a row that was found through them."""
    names = {t.name for t in value.taints if t.source is Source.SESSION and t.name != "row"}
    names.update(t.last for t in value.taints if t.source is Source.ROW and "." in t.name)
    names.update(t.name for t in value.taints if t.source is Source.OPAQUE)
    names.update((value.name,) if isinstance(value, Data) else ())
    return sorted(
        name for name in names if name not in ("", "?", REST, SOME) and not callers.is_self(name)
    )


def role_guard(subject: Value, against: Value) -> Guards:
    """What holds if something of the caller's equals, or is among, some constants."""
    if not subject.comes_from(Source.SESSION):
        return UNGUARDED
    labels, attributes = labels_of(against), attributes_of(subject)
    looked_at = sorted(t for t in subject.taints if t.source is Source.SESSION)
    if who := [t.name for t in looked_at if t.last in callers.IDENTIFIERS]:
        settings = sorted(t.name for t in against.taints if t.source is Source.SETTING)
        listed = settings[:1] or (["list"] if labels else [])
        return any_of(GuardKind.ROLE, [f"admin {name}" for name in listed], who[0])
    role = next(filter(is_role_name, attributes), None)
    if role is None and not any(map(callers.is_role_value, labels)):
        return UNGUARDED
    return any_of(GuardKind.ROLE, labels[:_MAX_ROLES], role or "".join(attributes[:1]))


def permission_guard(holder: Value, wanted: Value) -> Guards:
    """What holds if a list of the caller's has a constant in it."""
    if not holder.comes_from(Source.SESSION):
        return UNGUARDED
    labels, attributes = labels_of(wanted), attributes_of(holder)
    listed = next(filter(is_role_name, attributes), "")
    if not listed and not any(map(callers.is_role_value, labels)):
        return UNGUARDED
    kind = GuardKind.PERMISSION if callers.is_permission(listed) else GuardKind.ROLE
    return any_of(kind, labels[:_MAX_ROLES], listed)


def requirement(rule: Value) -> Guards:
    """What a rule object asks for: `Has("edit")`, or what a library has combined of several."""
    if isinstance(rule, Data) and rule.if_true:
        return rule.if_true
    given = labels_in(part for _, part in rule.fields) if isinstance(rule, Instance) else []
    names = [*labels_of(rule), *given]
    return guard(GuardKind.PERMISSION, *names) if names else UNGUARDED


def rank_guard(higher: Value, lower: Value) -> Guards:
    """What holds if the caller's level is above a number."""
    ranked = higher.comes_from(Source.SESSION) and isinstance(lower, Literal)
    levels = [name for name in attributes_of(higher) if callers.is_rank(name)] if ranked else []
    return any_of(GuardKind.ROLE, [f"level {written(lower)}"], levels[0]) if levels else UNGUARDED


def owner_guard(given: Value) -> Guards:
    """What holds if a request value, or a stored one, is the caller's id or their team's."""
    stored = sorted(t for t in given.taints if t.source is Source.ROW and "." in t.name)
    sent = sorted(t for t in given.taints if t.source in FROM_CALLER)
    if stored and not (sent and given.comes_from(Source.SESSION)):
        return any_of(GuardKind.OWNER, [stored[0].last], stored[0].table)
    return any_of(GuardKind.OWNER, [sent[0].last if sent else name_of(given) or "id"])


def by_role(table: Object, role: Value) -> Value | None:
    """`RIGHTS[user.role]`: each entry of the table, for the callers who have that role."""
    names = attributes_of(role) if role.comes_from(Source.SESSION) else []
    is_role = any(map(is_role_name, names)) or (
        bool(names) and any(callers.is_role_value(key) for key, _ in table.fields)
    )
    if not is_role or not 0 < len(table.fields) <= _MAX_ROLES:
        return None
    entries = (
        assuming(entry, any_of(GuardKind.ROLE, [key], names[0]).plus(SIGNED_IN))
        for key, entry in table.fields
    )
    return either((*entries, NONE))


def not_understood(value: Value) -> Guards:
    """A refusal depends on this value, which comes from the caller in some way of its own."""
    attributes = attributes_of(value)
    constants = {ranks.shown(t.name) for t in value.taints if t.source is Source.CONSTANT}
    labels = [] if any(map(is_credential_name, attributes)) else sorted(constants)
    if not attributes:
        return UNGUARDED
    names = (*attributes[:_MAX_NAMES], *labels[:_MAX_NAMES])
    return guard(GuardKind.NOT_UNDERSTOOD, *names)

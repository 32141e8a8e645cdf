"""Which entry point, and which effect, of the head is which of the base."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.sites import line_of
from checkyourself.database.columns import table_key
from checkyourself.dataflow.effects import CHANGES, Action, Effect
from checkyourself.dataflow.taint import Source
from checkyourself.project.change import Change
from checkyourself.project.facts import Project

# The share of effects, or of a handler's first lines, that a renamed entry point keeps.
_ALIKE = 0.6
_LINES_COMPARED = 12


class Paired(NamedTuple):
    both: list[tuple[Handler, Handler]]
    removed: list[Handler]
    added: list[Handler]


def pair_handlers(change: Change) -> Paired:
    """Leaves out those that the change does not reach."""
    old, new = list(all_handlers(change.base)), list(all_handlers(change.head))
    both: list[tuple[Handler, Handler]] = []
    keys: tuple[Callable[[Handler], Hashable], ...] = (
        lambda h: (h.site.path, h.label, h.site.start),
        lambda h: (h.site.path, h.label),
        lambda h: (h.framework, h.label),
        lambda h: h.label,
    )
    for key in keys:
        old, new = _match(old, new, key, both)
    for before in list(old):
        scored = [(_likeness(change, before, after), n) for n, after in enumerate(new)]
        score, position = max(scored, key=lambda one: one[0], default=(0.0, 0))
        if score >= _ALIKE:
            both.append((before, new.pop(position)))
            old.remove(before)
    return Paired([(a, b) for a, b in both if a is not b and a != b], old, new)


def _match(
    old: list[Handler],
    new: list[Handler],
    key: Callable[[Handler], Hashable],
    both: list[tuple[Handler, Handler]],
) -> tuple[list[Handler], list[Handler]]:
    """Pairs those with equal keys, in order, and returns the rest."""
    waiting: dict[Hashable, list[Handler]] = {}
    for handler in reversed(new):
        waiting.setdefault(key(handler), []).append(handler)
    left = []
    for handler in old:
        if same := waiting.get(key(handler)):
            both.append((handler, same.pop()))
        else:
            left.append(handler)
    unpaired = {id(handler) for handlers in waiting.values() for handler in handlers}
    return left, [handler for handler in new if id(handler) in unpaired]


def _likeness(change: Change, before: Handler, after: Handler) -> float:
    if before.method and after.method and (before.method == "GET") != (after.method == "GET"):
        return 0
    in_place = before.site.path == after.site.path and line_of(
        change.head, after.site
    ) in change.edits(before.site.path).in_head(line_of(change.base, before.site))
    does = [{kind_of(e) for e in h.doing(*CHANGES, Action.RESPOND)} for h in (before, after)]
    says = [_opening(side, h) for side, h in ((change.base, before), (change.head, after))]
    near = 0.2 * in_place or 0.1 * (before.site.path == after.site.path)
    if not all(does):
        return _overlap(*says) + near
    return 0.6 * _overlap(*does) + 0.4 * _overlap(*says) + near


def _opening(project: Project, handler: Handler) -> set[bytes]:
    text = project.text(handler.site.path)[handler.site.start : handler.site.start + 2000]
    lines = (b"".join(line.split()) for line in text.split(b"\n")[:_LINES_COMPARED])
    return {line for line in lines if len(line) > 3}


def _overlap(first: Set[Hashable], second: Set[Hashable]) -> float:
    return len(first & second) / max(len(first | second), 1)


def kind_of(effect: Effect) -> tuple[Action, str]:
    """What is done, and to what."""
    if effect.action is Action.RESPOND:
        shown = effect.tainted_by(Source.ROW) or effect.tainted_by(*Source)
        return effect.action, min(
            table_key(t.table) if t.source is Source.ROW else "" for t in shown
        )
    if effect.action is Action.OPAQUE:
        return effect.action, effect.target.rpartition(".")[2]
    return effect.action, table_key(effect.target)


def counterparts(
    change: Change, before: Sequence[Effect], after: Sequence[Effect]
) -> Iterable[tuple[list[Effect], Effect]]:
    """Each effect of the head that the base has too, with all that it may have been there."""
    by_kind: dict[Hashable, list[Effect]] = {}
    for effect in before:
        by_kind.setdefault(kind_of(effect), []).append(effect)
    places = {(kind_of(e), e.site.path, line_of(change.head, e.site)) for e in after}
    now = {e.site: change.edits(e.site.path).in_head(line_of(change.base, e.site)) for e in before}
    for effect in after:
        kind, path, line = kind_of(effect), effect.site.path, line_of(change.head, effect.site)
        alike = by_kind.get(kind, [])
        found = [e for e in alike if e.site.path == path and line in now[e.site]]
        # Else it may be one that was rewritten, or moved.
        found = found or [
            e for e in alike if not any((kind, e.site.path, n) in places for n in now[e.site])
        ]
        for key in (_calls, _columns):
            found = [e for e in found if key(e) == key(effect)] or found
        if found:
            yield found, effect


def _calls(effect: Effect) -> list[str]:
    return [site.name for site in effect.trail]


def _columns(effect: Effect) -> list[str]:
    return [key.name for key in effect.keys]

"""The entry points of the access map: who may call each, and what it reaches."""

from collections.abc import Collection

from checkyourself.access import phrases
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.access.protections import Protections, is_alternative, is_check, kinds_of
from checkyourself.access.routine import Routine
from checkyourself.access.sites import first_line
from checkyourself.dataflow.effects import CHANGES, EFFECTS, Action, Effect, Field
from checkyourself.dataflow.guards import Clause, GuardKind, Guards
from checkyourself.model.access import EntryPoint, MappedEffect, MappedGuard, Standing
from checkyourself.project.facts import Project

_COMPARISONS = ("gt", "gte", "lt", "lte", "not", "contains", "some", "is")


def entry_points(project: Project) -> list[EntryPoint]:
    """Open and doubtful ones first."""
    every = [Protections(project, handler) for handler in all_handlers(project)]
    routine = Routine(every)
    found = (entry_point(protections, routine.of(protections)) for protections in every)
    return sorted(found, key=_rank)


def _rank(entry: EntryPoint) -> tuple[int, int, str, str]:
    """Of those that strangers may reach, the ones that change something lead."""
    actions = {effect.action for effect in entry.effects if not effect.routine}
    mildness = 0 if entry.standing is Standing.GUARDED or actions & CHANGES else 2 - bool(actions)
    return list(Standing).index(entry.standing), mildness, entry.route, entry.method


def entry_point(protections: Protections, routine: Collection[Effect] = ()) -> EntryPoint:
    project, handler = protections.project, protections.handler
    always, standing = protections.always, standing_of(handler, protections.always)
    doubts = [c for c in always if GuardKind.UNCONFIRMED in kinds_of(c) and not always.checked]
    clauses = sorted({*protections.meant, *doubts}, key=lambda c: (not is_check(c), sorted(c)))
    guards = [_guard(protections, clause, always=clause in always) for clause in clauses]
    done = (effect for effect in handler.doing(*EFFECTS) if not effect.recovering)
    effects = (_effect(protections, effect, effect in routine) for effect in done)
    return EntryPoint(
        handler.framework,
        handler.method,
        handler.route,
        first_line(project, handler.site),
        standing,
        callers_of(protections),
        tuple(sorted(dict.fromkeys(guards), key=lambda guard: not guard.always)),
        tuple({effect[:2] + effect[3:]: effect for effect in effects}.values()),
    )


def standing_of(handler: Handler, always: Guards) -> Standing:
    if always.checked:
        return Standing.GUARDED
    unread = any(not effect.values for effect in handler.doing(Action.OPAQUE))
    is_doubtful = always.plausible or unread or _hangs_on_a_setting(always)
    return Standing.UNCONFIRMED if is_doubtful else Standing.OPEN


def _hangs_on_a_setting(always: Guards) -> bool:
    """Its check is skipped while a setting is empty, and the code does not tell whether it is."""
    kinds = map(kinds_of, filter(is_check, always))
    return any(GuardKind.SKIPPED in one and len(one) > 1 for one in kinds)


def callers_of(protections: Protections) -> str:
    always = protections.always
    who = phrases.of_callers(c for c in always if is_check(c) or c in protections.meant)
    if always.plausible or _hangs_on_a_setting(always):
        return who
    if standing_of(protections.handler, always) is Standing.UNCONFIRMED:
        return f"{who}, unless code that was not followed refuses them"
    if any(effect.guards.plausible for effect in protections.effects) or any(
        is_check(clause) for clause in protections.meant if clause not in always
    ):
        return f"{who}, with checks on some paths"
    return who


def _guard(protections: Protections, clause: Clause, always: bool) -> MappedGuard:
    met = protections.places.get(clause) or protections.places_of(clause)
    first = next((place for place in met if place.refusal), met[0] if met else None)
    return MappedGuard(
        tuple(sorted(kinds_of(clause) - {GuardKind.SKIPPED})),
        tuple(sorted({name for guard in clause for name in guard.names})),
        phrases.of_clause(clause),
        first_line(protections.project, first.site) if first else None,
        always,
    )


def _effect(protections: Protections, effect: Effect, is_routine: bool) -> MappedEffect:
    filters = list(protections.filters(effect).values()) if effect.guards.signed_in else []
    return MappedEffect(
        effect.action.value,
        effect.target,
        first_line(protections.project, effect.site),
        tuple(sorted({_column(key) for key in filters if not is_alternative(key)})),
        str(effect.opacity or ""),
        is_routine,
    )


def _column(key: Field) -> str:
    """As the code spells it, without the comparison that follows it."""
    names = [name for name in key.name.split(".") if name.lstrip("$") not in _COMPARISONS]
    return Field(".".join(names)).column or key.name

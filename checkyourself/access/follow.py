"""Follows an entry point: its middleware in order, then its handler."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Opacity, Refusal, distinct
from checkyourself.dataflow.guards import UNCONFIRMED, GuardKind, Guards
from checkyourself.dataflow.members import element
from checkyourself.dataflow.shapes import choices
from checkyourself.dataflow.state import Mode, Program
from checkyourself.dataflow.values import UNKNOWN, List, Values
from checkyourself.frameworks.chain import Entry, pass_layer
from checkyourself.libraries import markup, redis, responses
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, movable_fact
from checkyourself.vocabulary.checks import is_guard_name


@movable_fact
def follow(project: Project, entry: Entry) -> Handler:
    return followed(program_of(project), entry)


def followed(program: Program, entry: Entry) -> Handler:
    interp = program.start(entry.site.path, Mode.OPEN)
    interp.enforce(entry.guards)
    *middleware, last = entry.layers
    admitted, results, first = interp.guards, Values(), 0
    try:
        for layer in middleware:
            pass_layer(interp, layer)
        admitted, first = interp.guards, len(interp.effects)
        results = choices(last.run(interp, last) or UNKNOWN)
    except RecursionError:
        interp.alive, interp.mode, interp.trail = True, Mode.OPEN, ()
        interp.skip(Opacity.TOO_LARGE, "", entry.site)
    interp.alive, returned = True, interp.guards
    for result in results:
        interp.guards = returned.plus(result.given)
        responses.note_body(interp, result, last.site)
        if entry.framework == "Flask":  # A view's string is a page.
            markup.note_page(
                interp, element(result, 0) if isinstance(result, List) else result, last.site
            )
    effects = distinct(redis.without_evictions(list(_saved(interp.effects))))
    # Middleware that the whole app shares says nothing of what this entry point is meant for.
    own = [e for n, e in enumerate(interp.effects) if n >= first or _starts_in(e, entry.site.path)]
    effects = _allowing_for_wrappers(effects, own)
    anywhere = Guards(returned.union(*(e.guards for e in effects), *(r.given for r in results)))
    return Handler(*entry[:4], effects, admitted, anywhere, entry.cause, frozenset(interp.entered))


def _starts_in(effect: Effect, path: str) -> bool:
    return any(site.path == path for site in effect.trail[:1])


def _allowing_for_wrappers(effects: tuple[Effect, ...], own: list[Effect]) -> tuple[Effect, ...]:
    """A wrapper that asks who the caller is, in a way that could not be read, may have ways round
    it that are no better understood. So what it wraps is not known to be open.
    """
    understood = {test.site for test in own if test.action is Action.PRESENCE_TEST}
    wrappers = {
        place.trail[0]
        for place in own
        if place.refusal is Refusal.DENIED and place.trail
        for guard in place.enforces.atoms
        if guard.kind is GuardKind.DENIAL and is_guard_name(guard.subject)
        if place.site not in understood
    }
    return tuple(
        effect._replace(guards=effect.guards.plus(UNCONFIRMED))
        if wrappers.difference(effect.trail[:1]) and not effect.guards.attempted
        else effect
        for effect in effects
    )


def _saved(effects: list[Effect]) -> Iterator[Effect]:
    """Without the assignments to rows that nothing goes on to save."""
    saves = (
        len(effects) if e.target else n for n, e in enumerate(effects) if e.action is Action.SAVE
    )
    last_save = max(saves, default=-1)
    for position, effect in enumerate(effects):
        if effect.action not in (Action.NEXT, Action.SAVE) and not (
            effect.unsaved and position > last_save
        ):
            yield effect._replace(unsaved=False) if effect.unsaved else effect

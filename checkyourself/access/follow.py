"""Follows an entry point: its middleware in order, then its handler."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Opacity, distinct
from checkyourself.dataflow.guards import Guards
from checkyourself.dataflow.shapes import choices
from checkyourself.dataflow.state import Mode, Program
from checkyourself.dataflow.values import UNKNOWN, Values
from checkyourself.frameworks.chain import Entry, pass_layer
from checkyourself.libraries import redis, responses
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact


@fact
def follow(project: Project, entry: Entry) -> Handler:
    return followed(program_of(project), entry)


def followed(program: Program, entry: Entry) -> Handler:
    interp = program.start(entry.site.path, Mode.OPEN)
    interp.enforce(entry.guards)
    *middleware, last = entry.layers
    admitted, results = interp.guards, Values()
    try:
        for layer in middleware:
            pass_layer(interp, layer)
        admitted = interp.guards
        results = choices(last.run(interp, last) or UNKNOWN)
    except RecursionError:
        interp.alive, interp.mode, interp.trail = True, Mode.OPEN, ()
        interp.skip(Opacity.TOO_LARGE, "", entry.site)
    interp.alive, returned = True, interp.guards
    for result in results:
        interp.guards = returned.plus(result.given)
        responses.note_body(interp, result, last.site)
    effects = distinct(redis.without_evictions(list(_saved(interp.effects))))
    anywhere = Guards(returned.union(*(e.guards for e in effects), *(r.given for r in results)))
    return Handler(*entry[:4], effects, admitted, anywhere, entry.cause, frozenset(interp.entered))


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

"""Follows an entry point: its middleware in order, then its handler."""

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import EFFECTS, Action, Effect
from checkyourself.dataflow.guards import Guards
from checkyourself.dataflow.shapes import choices
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.values import UNKNOWN
from checkyourself.frameworks.chain import Entry, Layer, pass_layer
from checkyourself.libraries import responses
from checkyourself.libraries.catalogue import program_of
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary import words


@fact
def follow(project: Project, entry: Entry) -> Handler:
    handler = _follow(project, entry, entry.layers)
    unchecked = not handler.anywhere.checked or any(map(_is_unchecked, handler.effects))
    if entry.outer and (unchecked or words.is_admin_name(entry.route)):
        return _follow(project, entry, (*entry.outer, *entry.layers))
    return handler


def _is_unchecked(effect: Effect) -> bool:
    return effect.action in EFFECTS and not effect.guards.checked and not effect.recovering


def _follow(project: Project, entry: Entry, layers: tuple[Layer, ...]) -> Handler:
    interp = program_of(project).start(entry.site.path, Mode.OPEN)
    interp.enforce(entry.guards)
    *middleware, last = layers
    for layer in middleware:
        pass_layer(interp, layer)
    admitted = interp.guards
    results = choices(last.run(interp, last) or UNKNOWN)
    interp.alive, returned = True, interp.guards
    for result in results:
        interp.guards = returned.plus(result.given)
        responses.note_body(interp, result, last.site)
    effects = tuple(dict.fromkeys(e for e in interp.effects if e.action is not Action.NEXT))
    anywhere = Guards(returned.union(*(e.guards for e in effects), *(r.given for r in results)))
    return Handler(*entry[:4], effects, admitted, anywhere, entry.cause, interp.partial)

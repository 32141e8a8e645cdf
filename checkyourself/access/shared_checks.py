"""Checks that many entry points pass. What we conclude of one is weighed against its use."""

from collections import Counter
from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.access.handlers import all_handlers
from checkyourself.dataflow.effects import Action, Effect, Site
from checkyourself.dataflow.guards import UNCONFIRMED, GuardKind
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import function_at
from checkyourself.project.facts import Project, fact
from checkyourself.vocabulary.callers import is_denial

_MANY = 5
_CHECKS = (Action.GUARD, Action.ENFORCE, Action.HOLLOW_GUARD)


@fact
def is_used_across_app(project: Project, site: Site) -> bool:
    return _uses(project)[site[:3]] >= _MANY


@fact
def _uses(project: Project) -> Counter[tuple[str, int, int]]:
    sites = (
        {
            effect.site[:3]
            for effect in handler.effects
            if effect.action in _CHECKS or effect.authorises
        }
        for handler in all_handlers(project)
    )
    return Counter(site for own in sites for site in own)


def unconfirmed_checks(handler: Handler, effect: Effect) -> list[Effect]:
    """The places before an effect where a check may or may not hold."""
    places = handler.before(effect, Action.ENFORCE)
    return [place for place in places if GuardKind.UNCONFIRMED in place.enforces.kinds]


def with_benefit_of_doubt(project: Project, handler: Handler) -> Handler:
    """If a guard with a refusal in it seems to let a whole app's callers through, we misread it."""
    hollow = handler.doing(Action.HOLLOW_GUARD)
    if not hollow or not all(_is_likely_misread(project, one.site) for one in hollow):
        return handler
    effects = (
        effect._replace(action=Action.GUARD)
        if effect in hollow
        else effect._replace(guards=effect.guards.plus(UNCONFIRMED))
        for effect in handler.effects
    )
    return handler._replace(effects=tuple(effects), anywhere=handler.anywhere.plus(UNCONFIRMED))


@fact
def _is_likely_misread(project: Project, guard: Site) -> bool:
    """One that does refuse on other routes was understood, and leaves these out on purpose."""
    if not is_used_across_app(project, guard):
        return False
    callers = [handler for handler in all_handlers(project) if guard[:3] in handler.runs]
    if not callers or not all(handler.doing(Action.HOLLOW_GUARD) for handler in callers):
        return False
    with_helpers = frozenset.intersection(*(handler.runs for handler in callers))
    own = (function_at(project, *span) for span in with_helpers if span[0] == guard.path)
    return any(_may_refuse(project, guard.path, function.body) for function in own)


def _may_refuse(project: Project, path: str, code: Node) -> bool:
    said = (
        part for part in _live(project, path, code) if part.op in (Op.LITERAL, Op.TEXT, Op.NAME)
    )
    return any(is_denial(part.text) for part in said)


def _live(project: Project, path: str, node: Node) -> Iterator[Node]:
    """Without what a `return` or a constant switch plainly cuts off."""
    yield node
    if node.op is Op.FUNCTION:
        yield from _live(project, path, function_at(project, path, node.start, node.end).body)
    elif node.op is not Op.IF or not _is_switch(node.parts[0]):
        for part in node.parts:
            yield from _live(project, path, part)
            is_switch = part.op is Op.IF and _is_switch(part.parts[0])
            if node.op is Op.BLOCK and (part.op is Op.RETURN or is_switch):
                return


def _is_switch(test: Node) -> bool:
    if test.op in (Op.NOT, Op.AND, Op.OR):
        return any(map(_is_switch, test.parts))
    return test.op is Op.LITERAL or (test.op is Op.NAME and test.text.isupper())

"""What a caching header means, and which responses it is sent with."""

from collections.abc import Iterator

from checkyourself.access.environments import Truth, in_production
from checkyourself.access.wording import words_in
from checkyourself.dataflow.effects import Effect, Site
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import conditions_of, leaves
from checkyourself.libraries.caching import DECLARED, FOR_CDN, ONE_RESPONSE
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_DIRECTIVE = Regex(r"([a-z-]+)(?: *= *([^\s,;]*))?")


def is_shared(header: str, value: str) -> bool:
    """Whether it lets a shared cache answer a later request without asking the app."""
    said = dict(_DIRECTIVE.findall(value))
    if said.keys() & {"private", "no-store", "no-cache"}:
        return False
    is_invited = header in FOR_CDN or said.keys() & {"public", "s-maxage"}
    age = said.get("s-maxage", said.get("max-age"))
    is_kept = age != "0" or "stale-while-revalidate" in said
    return bool(is_invited and said) and is_kept


def applies(project: Project, header: Effect, response: Effect) -> bool | None:
    """None if it is set on only some of the paths to the response."""
    covers = header.values[0].name
    own, other = (*header.trail, header.site), (*response.trail, response.site)
    if covers == ONE_RESPONSE:
        return own == other
    if header.case and response.case and header.case != response.case:
        return False
    if covers == DECLARED:
        return True
    setters, senders = _cursors(project, own), _cursors(project, other)
    is_certain = True
    for setter in setters:
        function = setter.around(Op.FUNCTION)
        sender = next((s for s in senders if s.around(Op.FUNCTION) == function), None)
        if sender and sender.start < setter.start and any(_left_by(sender, setter)):
            return False
        for test, branch in _branches(setter):
            if sender and branch.holds(sender):
                continue
            if sender and (leaves(branch) or (branch.parent and branch.parent.holds(sender))):
                return False
            taken = Truth.TRUE if branch.index == 1 else Truth.FALSE
            if (truth := in_production(test)) in (Truth.TRUE, Truth.FALSE) and truth is not taken:
                return False
            is_certain &= truth is taken or "method" in words_in(test)
        if not sender and response.guards.beyond(header.guards) and setter is setters[-1]:
            # The private answer may be the one that has left by now.
            is_certain &= all(c.encloses or _refuses(c.test) for c in conditions_of(setter))
    return is_certain or None


def _cursors(project: Project, sites: tuple[Site, ...]) -> list[Cursor]:
    found = (root_of(project, s.path).at(s.start, s.end) for s in sites if s.end > s.start)
    return [code for code in found if code and code.around(Op.FUNCTION)]


def _branches(code: Cursor) -> Iterator[tuple[Cursor, Cursor]]:
    """Each test in its own function that it stands behind, with the branch that holds it."""
    for inner in (code, *code.ancestors()):
        if inner.op is Op.FUNCTION:
            return
        if inner.index and (choice := inner.holder(Op.IF, Op.CHOICE, Op.AND)):
            yield choice.part(0), inner


def _left_by(sender: Cursor, setter: Cursor) -> Iterator[Cursor]:
    return (b for _, b in _branches(sender) if leaves(b) and not b.holds(setter))


def _refuses(test: Cursor) -> bool:
    return test.op is Op.NOT or "method" in words_in(test)

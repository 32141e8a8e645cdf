"""What a caching header means, and which responses it is sent with."""

from collections.abc import Iterator

from checkyourself.access.environments import Truth, in_production
from checkyourself.access.handler import Handler
from checkyourself.access.wording import words_in
from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.frameworks.exports import script_at
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import values_named
from checkyourself.languages.shapes import conditions_of, field_of, leaves, literal_of
from checkyourself.libraries import routes
from checkyourself.libraries.caching import CONTROL, FOR_CDN, ONE_RESPONSE, VARY
from checkyourself.project.data import json_of, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folders_above
from checkyourself.project.regex import Regex

_DIRECTIVE = Regex(r"([a-z-]+)(?: *= *([^\s,;]*))?")
_PARAMETER = Regex(r"\[+[^\]/]*\]+|:\w+")
_CONFIGURED = "every response"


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
    if covers == _CONFIGURED:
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


def configured_headers(project: Project, handler: Handler) -> Iterator[Effect]:
    """Those that `next.config` or `vercel.json` adds by address. A page gets Next.js's own."""
    if not handler.route.startswith("/") or handler.framework == "Next.js page":
        return
    address = _PARAMETER.sub("1", handler.route)
    for folder in folders_above(handler.site.path):
        for source, name, value, site in reversed(_header_rules(project, folder)):
            if name in (CONTROL, VARY, *FOR_CDN) and routes.covers(source, address):
                yield Effect(Action.CACHE, name, site, (), (Field(_CONFIGURED, text=value),))
                if name == CONTROL:  # The last one that matches counts.
                    return


@fact
def _header_rules(project: Project, folder: str) -> tuple[tuple[str, str, str, Site], ...]:
    rules = []
    path = script_at(project, f"{folder}next.config")
    for _, source in values_named(project, path, ("source",)) if path else ():
        rule = source.around(Op.OBJECT)
        listed = field_of(rule, "headers") if rule and not _is_conditional(rule) else None
        for header in value_of(listed).parts if listed else ():
            key, value = (field_of(value_of(header), name) for name in ("key", "value"))
            if key and value:
                said = (literal_of(value_of(code)) or "" for code in (key, value))
                name, text = map(str.lower, said)
                rules.append((literal_of(source) or "", name, text, Site(value.path, *value.span)))
    path = f"{folder}vercel.json"
    for entry in _tables(
        table(json_of(project, path)).get("headers") if project.exists(path) else 0
    ):
        for pair in () if entry.keys() & {"has", "missing"} else _tables(entry.get("headers")):
            name, text = str(pair.get("key")), str(pair.get("value"))
            start = max(project.text(path).find(text.encode()), 0)
            rules.append((str(entry.get("source")), name.lower(), text.lower(), Site(path, start)))
    return tuple(rules)


def _is_conditional(rule: Cursor) -> bool:
    return bool(field_of(rule, "has") or field_of(rule, "missing"))


def _tables(value: object) -> list[dict[str, object]]:
    return [table(item) for item in value] if isinstance(value, list) else []

"""Caching that is set up apart from the code that a request runs."""

from collections.abc import Iterator

from checkyourself.access.handler import Handler
from checkyourself.dataflow.effects import Action, Effect, Field, Site
from checkyourself.frameworks.exports import script_at
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import named, near, value_set, values_named
from checkyourself.languages.shapes import (
    argument,
    called_name,
    conditions_of,
    field_of,
    last_name,
    literal_of,
)
from checkyourself.libraries import routes
from checkyourself.libraries.caching import CONTROL, DECLARED, FOR_CDN, IN_APP, VARY
from checkyourself.project.data import json_of, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, folders_above
from checkyourself.project.regex import Regex

_PARAMETER = Regex(r"\[+[^\]/]*\]+|:\w+")
_NAMES = (CONTROL, VARY, *FOR_CDN)
SITE_CACHE = "UpdateCacheMiddleware"
_SITE_CACHE = Keywords(SITE_CACHE)
_HOOKS = Keywords("after_request", "after_app_request")
_HEADER = Regex(rb"(?i)cache-control|\bvary\b")


def declared_marks(project: Project, handler: Handler) -> Iterator[Effect]:
    if handler.framework == "NestJS":
        yield from _of_decorators(project, handler)
    if handler.framework == "Flask":
        for path in shipped(project, project.containing(_HOOKS, PYTHON)):
            yield from _of_hooks(project, path, path == handler.site.path)
    if handler.framework.startswith("Django"):
        yield from _of_middleware(project)
    yield from _by_address(project, handler)


def _mark(target: str, text: str, site: Site) -> Effect:
    return Effect(Action.CACHE, target.lower(), site, (), (Field(DECLARED, text=text.lower()),))


def _of_decorators(project: Project, handler: Handler) -> Iterator[Effect]:
    """Guards run before an interceptor, which keys by the address unless it is subclassed."""
    code = root_of(project, handler.site.path).at(handler.site.start, handler.site.start + 1)
    member = code.around(Op.DECLARE) if code else None
    for holder in (member.parent, member.part(1)) if member else ():
        for mark in holder.parts if holder and holder.op in (Op.DECORATED, Op.CLASS) else ():
            site = Site(mark.path, *mark.span, "CacheInterceptor")
            name, value = (argument(mark, n) if mark.op is Op.CALL else None for n in (0, 1))
            if called_name(mark) == "Header" and (literal_of(name) or "").lower() in _NAMES:
                yield _mark(literal_of(name) or "", literal_of(value) or "", site)
            elif called_name(mark) == "UseInterceptors" and site.name in map(last_name, mark.parts):
                yield _mark(IN_APP, "public", site)._replace(guards=handler.admitted)


@fact
def _of_hooks(project: Project, path: str, is_own_file: bool) -> tuple[Effect, ...]:
    """What Flask's `after_request` sets on every response. A blueprint's is for its own views."""
    hooks = [
        decorated.part(0)
        for hook in named(project, path, _HOOKS.words)
        if (decorated := hook.holder(Op.DECORATED))
        and (is_own_file or hook.text != "after_request" or last_name(hook.part(0)) == "app")
    ]
    return tuple(
        _mark(name.text, literal_of(value) or "", Site(path, *value.span))
        for name in near(project, path, _HEADER)
        if name.text.lower() in _NAMES and name.around(Op.FUNCTION) in hooks
        if (value := value_set(name)) and not any(conditions_of(value))
    )


@fact
def _of_middleware(project: Project) -> tuple[Effect, ...]:
    """Listed below the sessions, Django's cache stores a page before it gets their `Vary`."""
    marks = []
    for path in shipped(project, project.containing(_SITE_CACHE, PYTHON)):
        for _, listed in values_named(project, path, ("MIDDLEWARE",)):
            order = {item.text.rpartition(".")[2]: item for item in listed.parts}
            cache, sessions = order.get(SITE_CACHE), order.get("SessionMiddleware")
            if cache and sessions and sessions.index < cache.index:
                marks.append(_mark(IN_APP, "public", Site(path, *cache.span, SITE_CACHE)))
    return tuple(marks)


def _by_address(project: Project, handler: Handler) -> Iterator[Effect]:
    """Those that `next.config` or `vercel.json` adds by address. A page gets Next.js's own."""
    if not handler.route.startswith("/") or handler.framework == "Next.js page":
        return
    address = _PARAMETER.sub("1", handler.route)
    for folder in folders_above(handler.site.path):
        for source, name, value, site in reversed(_header_rules(project, folder)):
            if name in _NAMES and routes.covers(source, address):
                yield _mark(name, value, site)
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

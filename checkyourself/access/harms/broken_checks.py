"""Checks that are there and do not work."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access import ties
from checkyourself.access.handler import Handler
from checkyourself.access.handlers import handlers_in
from checkyourself.access.harms.harm import SERIOUS, Gravity
from checkyourself.access.harms.strangers import harms
from checkyourself.dataflow.effects import QUERIES, Action, Effect, Site
from checkyourself.dataflow.sources import UNVERIFIED
from checkyourself.dataflow.taint import CONTROLLED
from checkyourself.frameworks import next_middleware
from checkyourself.languages.files import shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.callers import EDITABLE
from checkyourself.vocabulary.checks import is_guard_name, is_limiter_name, is_router_name

# Middleware, a decorator, or one of a route's arguments.
_COMMENTED_OUT = Regex(
    rb"(?m)^[ \t]*(?://|#)[ \t]*(?:\w+\.use\((?:['\"][^'\"\n]*['\"], *)?([\w.]+)[\w(), "
    rb"]*\);?|@(\w+)(?:\(\))?)[ \t]*(?:(?://|#)[^\n]*)?$"
    rb"|, */\* *(\w+),? *\*/",
    linear=True,
)
_CODE_LINE = Regex(rb"\n[ \t]*[^\s#/]")
_PAST_ARGUMENTS = Regex(rb"[;{]|=>|\)\s*\n")
_DECORATORS = 3


def exposure(project: Project, handler: Handler) -> Gravity | None:
    """The worst that strangers can do where not even an unconfirmed check stands."""
    found = [harm.gravity for harm in harms(project, handler) if not harm.effect.guards.attempted]
    found += (SERIOUS for call in handler.doing(Action.LLM) if not call.guards.attempted)
    return min(found, default=None)


def only_asks_for_token(handler: Handler, effect: Effect) -> bool:
    return not effect.guards.attempted and any(handler.before(effect, Action.PRESENCE_TEST))


def shared_doubt(handler: Handler, effect: Effect) -> Site | None:
    """The check before an effect that may not hold, if it is code that other handlers may share."""
    tests = [test.site for test in handler.before(effect, Action.GUARD, Action.SIGNATURE_TEST)]
    if not effect.guards.attempted or not tests:
        return None
    elsewhere = next((site for site in tests if site.path != handler.site.path), None)
    return elsewhere or (tests[0] if handler.admitted else None)


def picked_by_claims(handler: Handler) -> list[Effect]:
    """The queries whose rows decoded claims pick, if no call verifies a token anywhere."""
    if handler.doing(Action.GUARD, Action.SIGNATURE_TEST, Action.CONFIRM):
        return []
    return [
        effect
        for effect in handler.doing(*QUERIES)
        if effect.privileged
        if any(
            t.name.startswith(UNVERIFIED) for k in effect.keys for t in k.tainted_by(*CONTROLLED)
        )
    ]


def editable_roles(handler: Handler) -> list[tuple[str, Effect]]:
    """Each attribute that users can set and that a test for admins reads, with that test."""
    if not any(e.privileged for e in handler.doing(*QUERIES, Action.ACCOUNT, Action.BILLING)):
        return []
    return [
        (guard.subject, test)
        for guard, test in handler.enforced()
        if guard.subject.startswith(EDITABLE) and ties.is_for_admins(guard)
    ]


class CommentedGuard(NamedTuple):
    site: Site
    # The worst that strangers can do through the handlers that it stood before.
    gravity: Gravity


def commented_guards(project: Project, path: str) -> Iterator[CommentedGuard]:
    text = project.text(path)
    for found in _COMMENTED_OUT.finditer(text):
        name, (start, end) = (found[1] or found[2] or found[3]).decode(), found.span()
        if not is_guard_name(name) or is_limiter_name(name) or is_router_name(name):
            continue
        handlers = handlers_in(project, path)
        behind = [handler for handler in handlers if handler.site.start > start]
        if found[2]:
            behind = [h for h in behind if _lines_of_code(text[end : h.site.start]) <= _DECORATORS]
        elif found[3]:
            nearest = max((h.site.start for h in handlers if h.site.start < start), default=0)
            behind = [h for h in handlers if h.site.start == nearest]
            behind = behind if _is_among_arguments(text[nearest:start]) else []
        gravities = (exposure(project, handler) for handler in behind)
        if exposed := [gravity for gravity in gravities if gravity is not None]:
            yield CommentedGuard(Site(path, start, name=name), min(exposed))


def _lines_of_code(text: bytes) -> int:
    return len(_CODE_LINE.findall(text + b"."))


def _is_among_arguments(code: bytes) -> bool:
    """Whether code from the start of a route's call ends within it, before any function's body."""
    return not _PAST_ARGUMENTS.search(without_comments(code))


def middleware_files(project: Project) -> Iterator[str]:
    return shipped(project, project.named("middleware.ts", "middleware.js", "proxy.ts", "proxy.js"))


def idle_middleware(project: Project, path: str) -> Site | None:
    """Next.js middleware that checks the caller, and whose matcher matches nothing."""
    middleware = next_middleware.middleware_in(project, path[: path.rfind("/") + 1])
    is_idle = middleware and next_middleware.matches_nothing(project, middleware)
    return middleware.site if middleware and is_idle else None

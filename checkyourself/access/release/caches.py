"""Responses that depend on the caller, and that a cache would hand to the next one."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.columns import holds_accounts
from checkyourself.access.flows import feeding
from checkyourself.access.handler import Handler
from checkyourself.access.privacy import Privacy, holds_personal_data, privacy_of
from checkyourself.access.release.cache_headers import applies, is_shared
from checkyourself.access.release.declared_caching import SITE_CACHE, declared_marks
from checkyourself.dataflow.effects import Action, Effect, Refusal
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import Source
from checkyourself.libraries.caching import DECLARED, IN_APP, VARY, WHOLE_VIEW
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_BY_CALLER = Regex(r"cookie|authorization|\*|token|api-key|user-id|\0")
_FOR_SOME = (GuardKind.ROLE, GuardKind.PERMISSION, GuardKind.OWNER)
_NOT_BY_ADDRESS = ("server action", "server function", "GraphQL", "Socket.IO", "Convex")


class Leak(NamedTuple):
    cache: Effect
    response: Effect
    # Ends a sentence that starts "The response".
    why: str
    is_certain: bool


def cache_leak(project: Project, handler: Handler) -> Leak | None:
    if handler.method not in ("", "GET", "HEAD") or handler.framework in _NOT_BY_ADDRESS:
        return None
    # What the code sets comes later, and so replaces what is declared.
    marks = [*declared_marks(project, handler), *handler.doing(Action.CACHE)]
    leaks = (
        Leak(mark, response, why, bool(reaches))
        for position, mark in enumerate(marks)
        if mark.target != VARY and all(is_shared(mark.target, v.text) for v in mark.values)
        for response, why in _private(project, handler, mark)
        if (reaches := applies(project, mark, response)) is not False
        and not _is_undone(project, marks, position, response)
    )
    return max(leaks, key=lambda leak: leak.is_certain, default=None)


def _is_undone(project: Project, marks: list[Effect], position: int, response: Effect) -> bool:
    """A cache in the app sees only the headers that are set inside it."""
    mark = marks[position]
    for at, other in enumerate(marks):
        if other.target == VARY:
            counts = at > position or mark.target != IN_APP
            undoes = any(_BY_CALLER.search(value.text) for value in other.values)
        else:
            is_outer = other.values[0].name in (WHOLE_VIEW, DECLARED) and mark.target != IN_APP
            counts = (at > position or is_outer) and mark.target in (other.target, IN_APP)
            undoes = not all(is_shared(other.target, v.text) for v in other.values)
            if mark.target == IN_APP:  # Only Django's heeds them.
                says_no = any("private" in v.text or "no-" in v.text for v in other.values)
                undoes = says_no and mark.site.name in ("cache_page", SITE_CACHE)
        if counts and undoes and applies(project, other, response) is not False:
            return True
    return False


def _private(project: Project, handler: Handler, mark: Effect) -> Iterator[tuple[Effect, str]]:
    reads = handler.doing(Action.READ)
    for response in (*handler.doing(Action.RESPOND), *handler.doing(Action.SHOW_CALLER)):
        if response.recovering:
            continue
        if response.action is Action.SHOW_CALLER:
            yield response, "holds the caller's own details"
        taints = response.tainted_by(Source.ROW)
        # The checks that stand before a cache in the app still run for each caller.
        skipped = response.guards.beyond(mark.guards) if mark.target == IN_APP else response.guards
        for read in (read for read in reads if any(map(read.is_source_of, taints))):
            columns = [t.name.partition(".")[2] for t in taints if read.is_source_of(t)]
            if _is_callers(project, handler, read):
                yield response, f"holds the caller's own rows of `{read.target}`"
            elif skipped.has(*_FOR_SOME):
                yield response, f"holds rows of `{read.target}` that only some users may see"
            elif skipped.signed_in and holds_personal_data(project, read, columns):
                yield response, f"holds rows of `{read.target}` that are for signed-in users"
    if mark.values[0].name == WHOLE_VIEW:  # A template or a generic view may show what is read.
        inside = handler.effects[handler.effects.index(mark) :]
        for read in (effect for effect in inside if effect.action is Action.READ):
            is_lookup = holds_accounts(project, read.target) or read.authorises
            if not is_lookup and _is_callers(project, handler, read):
                yield read, f"is made from the caller's own rows of `{read.target}`"
        for check in inside if mark.target == IN_APP and not mark.guards.signed_in else ():
            if check.enforces.signed_in and check.refusal is not Refusal.EMPTY:
                yield check, "is for signed-in users"


def _is_callers(project: Project, handler: Handler, read: Effect) -> bool:
    keys = (key for one in (read, *feeding(handler, read)) for key in one.keys)
    if any(key.tainted_by(Source.SESSION) for key in keys):
        return True
    by_policy = not read.privileged and read.guards.signed_in
    return by_policy and privacy_of(project, read.target) is Privacy.POLICY

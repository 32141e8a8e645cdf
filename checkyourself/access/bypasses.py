"""A handler as a caller meets it who takes the way round its checks of the owner."""

from collections.abc import Iterator

from checkyourself.access import flows
from checkyourself.access.handler import Handler
from checkyourself.database.schema.model import table_key
from checkyourself.dataflow.effects import GOES_ON, WRITES, Action, Effect, Field, Refusal
from checkyourself.dataflow.guards import GuardKind
from checkyourself.dataflow.taint import CONTROLLED, FROM_CALLER, Source, Taints
from checkyourself.project.facts import Project
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import money, tables


def with_weakest_filters(handler: Handler) -> Handler:
    """Without the keys that name the caller and that a request can do without."""
    effects = tuple(
        effect._replace(keys=tuple(key for key in effect.keys if key not in idle))
        if effect.action in (Action.READ, *WRITES) and (idle := _idle_keys(handler, effect))
        else effect
        for effect in handler.effects
    )
    return handler if effects == handler.effects else handler._replace(effects=effects)


def _idle_keys(handler: Handler, query: Effect) -> list[Field]:
    own = [key for key in query.keys if key.tainted_by(Source.SESSION)]
    rest = [key for key in query.keys if key not in own]
    if len(own) == 1 and not own[0].always_applies and _is_open_search(rest):
        return own
    for choice in handler.doing(Action.CHOICE) if own else ():
        if set(map(_meaning, choice.keys)) <= set(map(_meaning, rest)):
            return [key for key in query.keys if _meaning(key) in map(_meaning, choice.values)]
    return []


def _meaning(key: Field) -> tuple[str, Taints]:
    return key.column, key.taints


def _is_open_search(keys: list[Field]) -> bool:
    """`owner = me OR title LIKE …` matches anyone's rows."""
    return bool(keys) and all(
        key.name.startswith("or.")
        and key.tainted_by(*CONTROLLED)
        and (tables.is_search(key.name) or key.text.startswith("%"))
        for key in keys
    )


def without_idle_checks(project: Project, handler: Handler, effect: Effect) -> Handler:
    """Without what ties the caller to a row and yet cannot keep them from this effect."""
    if GuardKind.OWNER in effect.guards.kinds or effect.recovering:
        return handler
    is_read = effect.action is Action.READ
    tests = _tests_elsewhere(handler, effect) if is_read else _tests_passed_by(handler, effect)
    idle = {id(one) for one in (*tests, *_unheeded_writes(project, handler, effect))}
    kept = tuple(one for one in handler.effects if id(one) not in idle)
    return handler._replace(effects=kept) if idle else handler


def without_idle_roles(handler: Handler, write: Effect) -> Handler:
    """A test of a role that turns nobody away, and has no part in a write, entitles nobody."""
    is_plain = bool(write.keys) and all(
        key.raw and key.tainted_by(*CONTROLLED) for key in write.keys
    )
    if write.action is Action.READ or not is_plain or write.guards.kinds != {GuardKind.SIGN_IN}:
        return handler
    idle: set[int] = set()
    for place in handler.before(write, Action.ENFORCE):
        if idle and place.refusal and not _is_paywall(handler, place, write):
            return handler
        if not place.refusal and GuardKind.ROLE in place.enforces.kinds:
            idle.add(id(place))
    return handler._replace(effects=tuple(one for one in handler.effects if id(one) not in idle))


def _is_paywall(handler: Handler, place: Effect, write: Effect) -> bool:
    """It looks at the caller's plan, and has not been told which row is to be written."""
    sent = {taint.name for key in write.keys for taint in key.tainted_by(*CONTROLLED)}
    seen = (
        taint.name
        for one in handler.before(place, *Action)
        for taint in one.tainted_by(*FROM_CALLER)
    )
    tested = (taint.last for taint in flows.tested_rows(handler, place))
    return sent.isdisjoint(seen) and any(map(money.is_entitlement, tested))


def _tests_owner(place: Effect, table: str) -> bool:
    owners = (guard for guard in place.enforces.atoms if guard.kind is GuardKind.OWNER)
    return any(table_key(guard.subject) == table_key(table) for guard in owners)


def _tests_elsewhere(handler: Handler, read: Effect) -> list[Effect]:
    """Those that come only after an error, or for another method than the one that shows it."""
    cases = {
        response.case
        for response in handler.doing(Action.RESPOND)
        if any(map(read.is_source_of, response.tainted_by(Source.ROW)))
        if GuardKind.OWNER not in response.guards.kinds and not response.recovering
    }
    return [
        place
        for place in handler.doing(Action.ENFORCE)
        if cases and GuardKind.OWNER in place.enforces.kinds
        if place.recovering or (place.case and place.case not in cases)
    ]


def _tests_passed_by(handler: Handler, write: Effect) -> list[Effect]:
    """The row's owner is compared, and whoever fails that gets here with no further test."""
    found: list[Effect] = []
    for place in handler.before(write, Action.ENFORCE):
        stops = place.refusal is not Refusal.NONE and place.target != GOES_ON
        is_test = _tests_owner(place, write.target)
        if stops and (found or is_test):
            return []
        found += [place] * is_test
    is_aimed = write.action is Action.DELETE or any(f.tainted_by(*CONTROLLED) for f in write.values)
    return found if is_aimed and not _may_pick_rows(handler, write, found) else []


def _may_pick_rows(handler: Handler, write: Effect, tests: list[Effect]) -> bool:
    """A test in a helper or a loop may have sorted out the rows that go on to be written."""
    is_apart = any(test.trail != write.trail[: len(test.trail)] for test in tests)
    is_many = any("in" in key.name.replace("$", "").split(".") for key in write.keys)
    return is_apart or is_many or bool(flows.feeding(handler, write._replace(values=())))


def _unheeded_writes(project: Project, handler: Handler, effect: Effect) -> Iterator[Effect]:
    """A write to the caller's own row does nothing to another's, and the handler goes on."""
    tested = [t for test in handler.doing(Action.STATE_TEST) for t in test.tainted_by(Source.ROW)]
    for write in handler.before(effect, Action.UPDATE, Action.DELETE):
        is_single = write.site.name in ("update", "delete")
        throws = is_single and not dependencies(project).isdisjoint(("@prisma/client", "prisma"))
        is_heeded = throws or any(map(write.is_source_of, tested))
        if write.authorises and not is_heeded and not _is_refused_between(handler, write, effect):
            yield write


def _is_refused_between(handler: Handler, first: Effect, last: Effect) -> bool:
    earlier = set(map(id, handler.before(first, Action.ENFORCE)))
    return any(p.refusal and id(p) not in earlier for p in handler.before(last, Action.ENFORCE))

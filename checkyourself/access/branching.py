"""The branches and `try` blocks around a handler's effects, which the effects do not record."""

from collections.abc import Iterator

from checkyourself.access.wording import own_function
from checkyourself.dataflow.effects import Effect, Site
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import (
    STORES,
    called_name,
    chain_of,
    conditions_of,
    is_literal,
    last_name,
    leaves,
)
from checkyourself.project.facts import Project
from checkyourself.vocabulary import payments as words


def code_at(project: Project, site: Site) -> Cursor | None:
    return root_of(project, site.path).at(site.start, site.end) if site.end else None


def steps_to(effect: Effect) -> tuple[Site, ...]:
    """The calls that lead from the handler's own code to an effect, and the effect."""
    return (*effect.trail[1:], effect.site)


def parting(first: Effect, second: Effect) -> tuple[tuple[Site, ...], tuple[Site, ...]]:
    """The steps to each of two effects, from the last function that leads to both."""
    ways = steps_to(first), steps_to(second)
    pairs = enumerate(zip(*ways, strict=False))
    shared = next((at for at, (one, other) in pairs if one != other), min(map(len, ways)))
    return ways[0][shared:], ways[1][shared:]


def way_round(project: Project, check: Effect, effect: Effect) -> Cursor | None:
    """An `if` that has the check in one branch, and goes on to the effect from the other too."""
    checking, doing = (code_at(project, way[0]) if way else None for way in parting(check, effect))
    function = checking and checking.around(Op.FUNCTION)
    if not checking or not doing or not function or not function.holds(doing):
        return None
    tested = {last_name(c) for one in conditions_of(doing) for c in one.test.walk()} - {""}
    for branch in (checking, *checking.ancestors()):
        choice = branch.holder(Op.IF)
        if branch.holds(doing):
            break
        if not choice or not branch.index or choice.holds(doing):
            continue
        # What it sets may be tested further down.
        stored = {last_name(c.part(0)) for c in branch.walk() if c.op in STORES}
        if stored & tested or _always_leaves(branch):
            return None
        if not _always_leaves(choice.part(3 - branch.index)):
            return choice
    return None


def _always_leaves(code: Cursor) -> bool:
    if code.op is Op.BLOCK:
        return any(map(_always_leaves, code.parts))
    if code.op is Op.IF:
        return all(map(_always_leaves, code.parts[1:]))
    return leaves(code) or (code.op is Op.CALL and words.ends_request(called_name(code)))


def is_under(project: Project, effect: Effect, test: Effect) -> bool:
    """Whether only one outcome of a test leads to the effect."""
    places = filter(None, (code_at(project, site) for site in steps_to(effect)))
    choices = (one.test.parent for place in places for one in conditions_of(place))
    return any(c and (c.path, *c.span) == test.site[:3] for c in choices)


def swallowed_at(project: Project, effect: Effect) -> Cursor | None:
    """The `catch` that gets the effect's error, if it only logs it or answers that all is well."""
    steps = steps_to(effect)
    for depth, site in reversed(list(enumerate(steps))):
        for catch in _catches(code_at(project, site)):
            body = list(catch.part(1).walk(Op.FUNCTION))
            if not any(code.op is Op.THROW for code in body):
                is_heard = depth and not _is_dropped(code_at(project, steps[depth - 1]))
                if is_heard and _has_result(catch):
                    return None  # Its caller may tell a failure by the result.
                is_idle = _is_idle(catch, in_handler=not depth) and not _fails_after(catch, site)
                return catch if is_idle else None
    return None


def _fails_after(catch: Cursor, site: Site) -> bool:
    """Some clients return an error and do not throw it, and the `try` may answer that one."""
    tried = catch.parent.part(0).walk() if catch.parent else ()
    return any(code.start > site.end and _tells_failure(code) for code in tried)


def only_answers(project: Project, site: Site, checks: list[Site]) -> bool:
    """Whether a function does no more than read a request, check it, log and answer."""
    function = code_at(project, site)
    spans = [check[:3] for check in checks]
    calls = (code for code in function.walk() if code.op is Op.CALL) if function else ()
    return function is not None and all(
        _logs(call)
        or words.is_plain_answer(called_name(call))
        or words.reads_request(called_name(call))
        or (call.path, *call.span) in spans
        or ((own := own_function(call.part(0))) is not None and own.path == call.path)
        for call in calls
    )


def _catches(code: Cursor | None) -> Iterator[Cursor]:
    """Those that take any error, from the inside out."""
    for inner in (code, *code.ancestors()) if code else ():
        if inner.op is Op.FUNCTION:
            return
        if inner.parent and inner.is_part(Op.TRY, 0):
            yield from (one for one in inner.parent.parts[2:] if words.is_any_error(one.text))


def _is_dropped(call: Cursor | None) -> bool:
    return call is not None and call.holder(Op.BLOCK) is not None


def _has_result(catch: Cursor) -> bool:
    attempt = catch.parent
    returns = (c for c in attempt.walk(Op.FUNCTION) if c.op is Op.RETURN) if attempt else ()
    return any(not is_literal(one.part(0), "null") for one in returns)


def _is_idle(catch: Cursor, in_handler: bool) -> bool:
    for code in catch.part(1).walk(Op.CALL):
        if code.op in STORES:
            return False
        if code.op is Op.CALL and not _logs(code) and not (in_handler and _answers_ok(code)):
            return False
        if code.op is Op.RETURN and any(map(_tells_failure, code.walk())):
            return False
    return True


def _logs(call: Cursor) -> bool:
    return any(words.is_logging(last_name(step)) for step in chain_of(call))


def _answers_ok(call: Cursor) -> bool:
    is_answer = words.is_plain_answer(called_name(call))
    return is_answer and not any(map(_tells_failure, call.walk()))


def _tells_failure(code: Cursor) -> bool:
    if code.op is Op.FIELD and code.text.startswith("status"):
        return code.part(0).op not in (Op.LITERAL, Op.TEXT)
    if called_name(code) == "status":
        return any(given.op is not Op.LITERAL for given in code.parts[1:])
    return code.op is Op.LITERAL and len(code.text) == 3 and code.text[0] in "45"

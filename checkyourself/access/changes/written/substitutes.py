"""Two of an app's own checks, read side by side, where an edit puts one in the other's place."""

from checkyourself.access.changes.written.gates import admitted
from checkyourself.access.changes.written.logic import Logic
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import chain_in, subterms, term_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.vocabulary.checks import is_check_name, is_guard_name


def admits_more(old: Cursor, new: Cursor) -> bool:
    """Whether the second definition lets in all whom the first does, and others."""
    before, after = _functions(old), _functions(new)
    if before.keys() != after.keys() or not _checks(new) <= _checks(old):
        return False
    is_wider = False
    for name in before:
        logic = Logic()
        then, now = (admitted(Reach(logic, side[name]), side[name]) for side in (before, after))
        if logic.both(then, logic.negate(now)) and not _is_delegated(before[name], after[name]):
            return False
        is_wider |= bool(logic.both(now, logic.negate(then))) and not _is_delegated(
            before[name], after[name]
        )
    return is_wider


def _functions(definition: Cursor) -> dict[object, Cursor]:
    """A class's by their names, and else by their order."""
    found = [inner for inner in definition.walk() if inner.op is Op.FUNCTION]
    return {f.text if definition.op is Op.CLASS else n: f for n, f in enumerate(found)}


def _is_delegated(*functions: Cursor) -> bool:
    """One of them only asks another method, which is compared on its own."""
    bodies = (term_of(function.part(1)) for function in functions)
    answers = ([p.parts[0] for p in subterms(body) if p.op is Op.RETURN] for body in bodies)
    return any(len(a) == 1 and chain_in(a[0])[:1] in (["self"], ["this"]) for a in answers)


def _checks(definition: Cursor) -> set[str]:
    calls = (part for part in subterms(term_of(definition)) if part.op is Op.CALL)
    names = (call.parts[0].text for call in calls)
    return {name for name in names if is_check_name(name) or is_guard_name(name)}

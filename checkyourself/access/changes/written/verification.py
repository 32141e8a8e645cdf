"""Tokens, events and secrets that an edit goes on reading, and no longer verifies."""

from collections.abc import Iterator

from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.logic import Logic
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import (
    chain_in,
    names_in,
    subterms,
    term_of,
    words_in,
)
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.shapes import called_name, dotted_name
from checkyourself.vocabulary.checks import (
    asks_provider,
    only_parses,
    trusts_cookie,
    verifies_token,
)
from checkyourself.vocabulary.environment import is_checked_secret


def lost_verification(difference: Difference) -> Iterator[Dropped]:
    if not difference.functions:
        return
    old, new = (_call_at(*side) for side in zip(difference[:2], difference.within, strict=True))
    if not old or not new or not only_parses(called_name(new)):
        return
    if verifies_token(dotted_name(old)) and not only_parses(called_name(old)):
        function = difference.functions[-1][0]
        yield Dropped(Topic.SECRET, term_of(old), old, function, difference, (term_of(new),))


def _call_at(parts: tuple[Cursor, ...], holder: Cursor) -> Cursor | None:
    """The call that was replaced, or whose callee was."""
    if len(parts) == 1 and parts[0].op is Op.CALL:
        return parts[0]
    return holder if holder.op is Op.CALL else None


def trusted_sessions(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    """The provider is no longer asked who calls, and the user in their cookie is believed."""
    before, after = (
        {dotted_name(c): c for c in side.part(1).walk(Op.FUNCTION) if c.op is Op.CALL}
        for side in (old, new)
    )
    asked = next((call for name, call in before.items() if asks_provider(name)), None)
    read = next((call for name, call in after.items() if trusts_cookie(name)), None)
    if asked and read and not any(map(asks_provider, after)) and "user" in names_in(term_of(new)):
        instead = (term_of(read),)
        is_served = b"createServerClient" in new.project.text(new.path)
        yield Dropped(Topic.SECRET, term_of(asked), asked, old, edit, instead, refuses=is_served)


def unset_secrets(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    """While a setting is missing, it equals what a caller leaves out. The base refused that."""
    logic = Logic()
    before, after = Reach(logic, old), Reach(logic, new)
    then, now = (logic.atoms_of(side.returns, *side.work.values()) for side in (before, after))
    origins = before.conditions.origins
    kept = now if set(now) < set(then) else []
    for test in (atom for atom in kept if atom[:2] == (Op.COMPARE, "==")):
        sides = [origins.get(s.text, s) if s.op is Op.NAME else s for s in test.parts]
        inside = {part for side in sides for part in subterms(side)}
        lost = next((a for a in then if a in inside and _is_secret_setting(a)), None)
        # A caller can send "Bearer undefined", and else must be able to send nothing.
        is_spelt = any(side.op is Op.TEMPLATE for side in sides)
        if lost and lost not in now and (is_spelt or set(now).isdisjoint(sides)):
            name = frozenset(filter(is_checked_secret, words_in(lost)))
            yield Dropped(
                Topic.SECRET, lost, before.places[lost], old, edit, (test,), moves_as=name
            )


def _is_secret_setting(term: Node) -> bool:
    """One that may be missing: straight from the environment, with no default."""
    chain = chain_in(term)
    if term.op is Op.CALL and chain[-2:] in (["environ", "get"], ["os", "getenv"], ["env", "get"]):
        return len(term.parts) == 2 and is_checked_secret(term.parts[1].text)
    return chain[:2] == ["process", "env"] and len(chain) == 3 and is_checked_secret(chain[2])

"""Addresses that an edit lets past a guard, in a test that the interpreter cannot work out."""

from collections.abc import Iterator

from checkyourself.access.changes.evidence import Edit
from checkyourself.access.changes.written.differences import Difference, differences
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.enforcers import refusing
from checkyourself.access.changes.written.logic import Logic, TooLarge
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.reach import Reach
from checkyourself.access.changes.written.terms import names_in, subterms, words_in
from checkyourself.dataflow.effects import Refusal
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Node, Op
from checkyourself.project.change import Change
from checkyourself.vocabulary.checks import is_permission_hook, is_request_path


def new_exemptions(old: Cursor, new: Cursor, edit: Difference) -> Iterator[Dropped]:
    logic = Logic()
    before, after = Reach(logic, old), Reach(logic, new)
    then, now = (side.stopped(Refusal.ERROR) for side in (before, after))
    known = {part for atom in before.places for part in subterms(atom)}
    for atom in logic.atoms_of(now):
        texts = (part for part in subterms(atom) if part.op is Op.TEXT and part not in known)
        route = next((text.text for text in texts if text.text.startswith("/")), "")
        if len(route) < 2 or not any(map(is_request_path, names_in(atom))):
            continue
        is_spared = not logic.given(now, atom, True) and logic.given(now, atom, False) == then
        if is_spared and (is_permission_hook(old.text) or any(refusing(old))):
            name = old.naming(old.text or "middleware").node
            yield Dropped(Topic.RIGHT, name, old, old, edit, (atom,), exempted=route)


def spares_only_others(change: Change, edit: Edit, route: str) -> bool:
    """Whether these lines only let addresses past a guard, and the route is none of them."""
    if not route.startswith("/") or not change.head.exists(edit.path):
        return False
    for one in differences(change, edit.path):
        at = one.within[0].location
        is_whole = one.within[0].op is Op.FUNCTION and not (one.old or one.new)
        if is_whole and at.line <= edit.hunk.old.start <= (at.end_line or at.line):
            try:
                tests = [found.replacements[0] for found in new_exemptions(*one.within, one)]
            except (TooLarge, RecursionError):
                return False
            texts = [(w, test) for test in tests for w in words_in(test) if w.startswith("/")]
            if texts and all(set(text).isdisjoint("*([:") for text, _ in texts):
                return not any(is_exempted(route, *both) for both in texts)
    return False


def is_exempted(route: str, address: str, test: Node) -> bool:
    """What comes before the address may be where a router is mounted, which has no parameter."""
    before, found, after = route.partition(address)
    if not {"startsWith", "startswith"}.isdisjoint(names_in(test)) or test.text == "==":
        is_whole = test.text != "==" or not after.strip("/")
        return bool(found) and is_whole and set(before).isdisjoint(":[<{*")
    return bool(found)

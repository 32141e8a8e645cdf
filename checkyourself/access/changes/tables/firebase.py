"""Compares what two versions of a Firebase rules file allow at each path."""

from collections.abc import Iterator

from checkyourself.access.changes.tables.differences import (
    Differences,
    Subject,
    Widening,
    if_same,
    in_code,
)
from checkyourself.access.changes.tables.gains import Condition, Fate, Gain, Right, Setting, gains
from checkyourself.access.tables.collections import VERBS, rights_at
from checkyourself.database.firebase.conditions import trusted_fields
from checkyourself.database.firebase.grants import Allow
from checkyourself.database.firebase.paths import ANY, REST, allows_at, paths_of, place_of, shape_of
from checkyourself.database.firebase.rulesets import Ruleset, rulesets
from checkyourself.database.formulas.callers import picks_rows
from checkyourself.database.formulas.firebase import Translator
from checkyourself.database.formulas.ways import NEVER, TRUE, TooLarge, all_of
from checkyourself.model.finding import Location
from checkyourself.project.change import Change


def firebase_differences(change: Change, found: Differences) -> None:
    olds, news = rulesets(change.base), rulesets(change.head)
    for new in news:
        gone = [
            r for r in olds if r.service == new.service and r.path not in (n.path for n in news)
        ]
        old = next(iter([r for r in olds if r.path == new.path] or gone), None)
        if old and old.broken_at:
            continue
        known = paths_of(old) if old else {}
        for shape, first in (known | paths_of(new) if not new.broken_at else {}).items():
            if shape not in known:
                found.added.append(rights_at(new, first))
            if old:
                found.kept.add(place_of(new, first))
            if old and old.allows != new.allows:
                found.widenings.extend(_widenings(old, new, first, shape in known))
        if old and not new.broken_at:
            found.widenings.extend(_of_successors(old, new))


def _of_successors(old: Ruleset, new: Ruleset) -> Iterator[Widening]:
    """A path that appears while another vanishes may be that one, renamed."""
    before, after = paths_of(old), paths_of(new)
    gone = [
        allow
        for shape, allow in before.items()
        if shape not in after and not set(shape) <= {ANY, REST}
    ]
    for first in (allow for shape, allow in after.items() if shape not in before):
        compared = (if_same(was.path, _widenings(old, new, first, True, was.path)) for was in gone)
        yield from next(filter(None, compared), ())


def _widenings(
    old: Ruleset, new: Ruleset, first: Allow, is_known: bool, was: str = ""
) -> Iterator[Widening]:
    """`was` is the base's path, if that is another."""
    sides = (old, was or first.path), (new, first.path)
    kind = "bucket" if new.service == "Storage" else "collection"
    subject = Subject(kind, first.path, place_of(new, first))
    for method, verb in VERBS.items():
        rules = [[a for a, _ in allows_at(*side) if method in a.named] for side in sides]
        if list(map(_content, rules[0])) == list(map(_content, rules[1])):
            continue
        # A path that only a rule about everything covered is a new one's.
        is_new = all(set(shape_of(allow.path)) <= {ANY, REST} for allow in rules[0])
        worst = Fate.REMOVED if is_known else Fate.EXTENDED if is_new else Fate.LOOSENED
        own = [allow for allow in rules[0] if shape_of(allow.path) == shape_of(was or first.path)]
        refusal = _condition(old, own[0]) if own else None
        try:
            before, after = (_right(*side, method) for side in sides)
            found = list(gains(before, after, Setting(verb, refusal=refusal)))
        except (TooLarge, RecursionError):
            conditions = (_condition(new, allow) for allow in rules[1])
            found = [Gain(Fate.UNCONFIRMED, "", refusal, now) for now in conditions]
        for gain in found:
            fate = min(gain.fate, worst)
            yield _explained(subject, verb, gain._replace(fate=fate), rules[0], old.path)


def _content(allow: Allow) -> object:
    return allow.path, allow.condition, allow.validation


def _condition(ruleset: Ruleset, allow: Allow) -> Condition:
    return Condition(allow.text, Location.of_line(ruleset.path, allow.line), NEVER, allow)


def _right(ruleset: Ruleset, path: str, method: str) -> Right:
    def conditions(signed_in: bool) -> Iterator[Condition]:
        for allow, bindings in allows_at(ruleset, path):
            if method in allow.named:
                translator = Translator(shape_of(path), bindings, signed_in, method)
                tests = allow.condition, allow.validation if method != "delete" else None
                ways = all_of(translator.when(test, TRUE) for test in tests if test)
                yield _condition(ruleset, allow)._replace(ways=ways)

    return Right(list(conditions(False)), list(conditions(True)))


def _explained(
    subject: Subject, verb: str, gain: Gain, olds: list[Allow], old_path: str
) -> Widening:
    allow, before = gain.after.source, gain.before
    assert isinstance(allow, Allow)
    found = Widening(
        subject,
        verb,
        gain.fate,
        gain.gainers,
        "a signed-in user" if gain.needed_account else in_code(before.text) if before else "",
        before.location if before else None,
        in_code(allow.text),
        gain.after.location,
        consults=frozenset(collection for collection, _ in trusted_fields(allow.condition)),
        is_partial=picks_rows(gain.way),
    )
    for same in (old for old in olds if old.text.split() == allow.text.split()):
        earlier = {helper.name: helper for helper in same.helpers}
        for helper in allow.helpers:
            if (was := earlier.get(helper.name)) and was[:4] != helper[:4]:
                return found._replace(
                    was=Location.of_line(old_path, was.line),
                    at=Location.of_line(found.at.path, helper.line),
                    because=f"`{helper.name}()` changed",
                )
        if same.validation != allow.validation:
            return found._replace(because="its `.validate` rule changed")
    return found

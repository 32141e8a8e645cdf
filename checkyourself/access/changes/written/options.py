"""Options with which an edit switches a verification or a limit on sign-in off, or blunts it."""

from collections.abc import Iterator, Sequence

from checkyourself.access.changes.written.allowances import raised_far
from checkyourself.access.changes.written.differences import Difference
from checkyourself.access.changes.written.dropped import Dropped
from checkyourself.access.changes.written.option_tables import Key, Table, tables_in
from checkyourself.access.changes.written.positions import guarded_by, names_of_guarded
from checkyourself.access.changes.written.questions import Topic
from checkyourself.access.changes.written.terms import term_of, words_in
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import is_python
from checkyourself.languages.search import named
from checkyourself.languages.shapes import (
    STORES,
    conditions_of,
    is_literal,
    last_name,
    returns_of,
    texts_in,
    whole_chain,
)
from checkyourself.project.paths import CODE
from checkyourself.vocabulary import switches
from checkyourself.vocabulary.checks import is_limiter_name, only_parses
from checkyourself.vocabulary.environment import is_bypass, is_development_switch
from checkyourself.vocabulary.routes import is_way_in
from checkyourself.vocabulary.words import snake


def lost_options(edits: Sequence[Difference]) -> Iterator[Dropped]:
    for edit, old, new in tables_in(edits):
        if key := _unverified(old, new, edit):
            topic = Topic.SECRET
        elif key := next((k for k in _unlimited(old, new) if _is_for_sign_in(k, old)), None):
            topic = Topic.LIMIT
        else:
            continue
        if not _is_for_trials(new.whole):
            was = _entry(key, old) if key in old.values else old.holder_of(key)
            now = (_entry(key, new),) if key in new.values else ()
            subject = edit.functions[-1][0] if edit.functions else guarded_by(old.whole)
            subject = subject or (old if old.values else new).whole
            # With `block=False`, django-ratelimit leaves the answer to the view.
            moved = frozenset(["limited"] if key[-1] == "block" else [] if now else key[-1:])
            yield Dropped(topic, was, old.whole, subject, edit, now, is_option=True, moves_as=moved)


def _entry(key: Key, table: Table) -> Node:
    value = term_of(table.values[key])
    if len(key) == 1 and table.whole.op in STORES:
        return term_of(table.whole)
    return value if key[-1].isdigit() else Node(Op.FIELD, key[-1], (value,))


def _unverified(old: Table, new: Table, edit: Difference) -> Key | None:
    said = _words_around(edit)
    by_hand = said & {"aud", "iss", "exp"}
    for key, value in new.values.items():
        was = old.values.get(key)
        is_set = was is not None or _is_added(key, old)
        is_less = _verifies_less(key, value, was) and not (was and _verifies_less(key, was))
        if is_set and is_less and snake(key[-1]).rpartition("_")[2][:3] not in by_hand:
            return key
    if not {*new.values, *new.groups} <= {*old.values, *old.groups}:
        return None  # What is new may stand for what is gone.
    for key, value in old.values.items():
        is_gone = key not in new.values and key[:-1] in new.closed
        if is_gone and _asks_more(key, value) and not any(w in said for w in _claims(key, value)):
            return key
    return None


def _verifies_less(key: Key, value: Cursor, was: Cursor | None = None) -> bool:
    name = key[-1]
    if switches.lists_algorithms(name):
        return "none" in map(str.lower, texts_in(value))
    if switches.skips_verification(name):
        return is_literal(value, "true")
    is_default = switches.verifies_by_default(name) or (
        name == "verify" and any(only_parses(step.rpartition(".")[2]) for step in key[-2:-1])
    )
    is_told = switches.verifies_if_told(name) and not (was and _is_off(was))
    return _is_off(value) and (is_default or (is_told and was is not None))


def _asks_more(key: Key, value: Cursor) -> bool:
    """Whether a library asks for less without it."""
    if switches.verifies_if_told(key[-1]):
        return len(key) > 1 and is_literal(value, "true")
    if is_python(value.path) and key[-1] == "audience" and key[-2:-1] == ("jwt.decode",):
        return False  # It then refuses every token that has one.
    is_claim = switches.limits_tokens(key[-1]) and not is_literal(value, "null")
    return is_claim and any(map(switches.reads_tokens, key[:-1]))


def _words_around(edit: Difference) -> set[str]:
    return set(words_in(term_of(edit.functions[-1][1]))) if edit.functions else set()


def _claims(key: Key, value: Cursor) -> list[str]:
    """The words of code that tests it by hand."""
    return [key[-1], key[-1][:3], *filter(str.isupper, words_in(term_of(value)))]


def _unlimited(old: Table, new: Table) -> Iterator[Key]:
    for key, value in new.values.items():
        was = old.values.get(key)
        is_set = was is not None or key in old.groups or _is_added(key, old)
        if is_set and _is_switch(key) and _lifts(key, value) and not (was and _lifts(key, was)):
            yield key
    for group, options in new.groups.items():
        is_compared = group in old.groups and any(_is_limit((*group, name)) for name in options)
        is_general = any(map(switches.limits_sign_in_apart, group)) and group[-1][:1] != "/"
        if is_compared and not is_general and (name := raised_far(old.groups[group], options)):
            yield (*group, name)


def _is_limit(key: Key) -> bool:
    return any(is_limiter_name(step) or switches.counts_guesses(step) for step in key)


def _is_switch(key: Key) -> bool:
    """Whether it belongs to a limit itself, and not to one of a limiter's other features."""
    is_own = _is_limit(key[-2:]) or any(map(is_way_in, key[-2:]))
    return _is_limit(key) and (is_own or any(map(switches.holds_options, key[-2:-1])))


def _lifts(key: Key, value: Cursor) -> bool:
    if switches.skips_limit(key[-1]):
        answers = returns_of(value) if value.op is Op.FUNCTION else [value]
        return bool(answers) and all(is_literal(answer, "true") for answer in answers)
    is_switch = switches.limits_by_default(key[-1]) or key[-1].startswith("/")
    return is_switch and is_literal(value, "false")


def _is_off(value: Cursor) -> bool:
    return value.op in (Op.LITERAL, Op.TEXT) and switches.is_off(value.text)


def _is_added(key: Key, old: Table) -> bool:
    """To something that the base has. What is new as a whole took nothing away."""
    known = max(n for n in range(len(key)) if not n or key[:n] in old.groups)
    is_grouped = all(map(switches.holds_options, key[known:-1]))
    return is_grouped and key[:known] in old.closed


def _is_for_sign_in(key: Key, old: Table) -> bool:
    if any(is_way_in(step) or switches.counts_guesses(step) for step in key):
        return True
    if any(step.startswith("/") or step == "plugins" for step in key):
        return False
    if any(map(switches.sets_up_sign_in, key[:-1])):
        return True
    return any(is_way_in(name) for use in _uses(old.whole) for name in names_of_guarded(use))


def _uses(whole: Cursor) -> Iterator[Cursor]:
    """Where a limiter is written or, for one in a variable, attached."""
    if whole.op not in STORES:
        yield whole
        return
    project, name = whole.project, last_name(whole.part(0))
    for path in project.holding(name, CODE) if name else ():
        if is_shipped(project, path):
            yield from map(whole_chain, named(project, path, [name]))


def _is_for_trials(whole: Cursor) -> bool:
    owner = whole.around(Op.CLASS)
    tested = (word for test, *_ in conditions_of(whole) for word in words_in(term_of(test)))
    words = (*tested, owner.text if owner else "")
    return any(is_development_switch(word) or is_bypass(word) for word in words)

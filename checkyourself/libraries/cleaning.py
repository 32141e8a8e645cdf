"""What a replacement takes out of the caller's text, and the sinks for which that is enough.

The replacement is tried on text that holds each dangerous mark. "." stands for "..", and "a" for
all letters.
"""

from functools import lru_cache

import re2

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.shapes import text
from checkyourself.dataflow.taint import Source, Taint, recast
from checkyourself.dataflow.values import CALLABLE, HOLE, Data, Input, Pattern, Value, replace
from checkyourself.project.regex import Regex

_PUNCTUATION = "'\";|&$`<>()\n /"
_PROBES = {
    **{mark: f"1{mark}2{mark}3" for mark in _PUNCTUATION},
    ".": "1/....//../2/..././3",
    "a": "1selectUNIONxz2",
}
# These put back what was found.
_FOUND = Regex(r"\$[&\d]|\\(?:\d|g<\w+>)")
# For each sink, the sets of marks of which any one is enough to have gone.
_ENOUGH = {
    Action.SQL: ("a", "'\";( /"),
    Action.SHELL: (";|&$`<>\n",),
    Action.EVAL: ("a", "(`"),
    Action.FILE: ("/", "."),
}
# And those that are enough between a pair of quotes.
_IN_QUOTES = {Action.SQL: {"'": "'", '"': '"'}, Action.SHELL: {"'": "'", '"': '"$`'}}


def replaced(subject: Value, pattern: Value, replacement: Value, is_global: bool) -> Value:
    # A function's result is one of its own texts, as when it looks each mark up in a table.
    new = "" if isinstance(replacement, CALLABLE) else texts.shown(replacement)
    gone = _taken_out(_source_of(pattern), new, is_global)
    taints = frozenset(_marked(taint, gone, new) for taint in subject.taints)
    if replacement.taints and not isinstance(replacement, CALLABLE):
        shown = texts.shown(subject)
        filled = _substituted(_source_of(pattern), new, shown, is_global) or shown + HOLE
        return text(filled, taints | replacement.taints)
    keeps_form = isinstance(subject, Input) and "/" not in gone
    return replace(subject, taints=taints) if keeps_form else Data(taints=taints)


def _source_of(pattern: Value) -> str:
    if isinstance(pattern, Pattern):
        return "(?i)" * ("i" in pattern.flags) + pattern.text
    return str(re2.escape(pattern.constant)) if pattern.constant else ""


def _substituted(source: str, new: str, subject: str, is_global: bool) -> str | None:
    """In linear time. None if the pattern is unknown, or cannot be run."""
    options = re2.Options()
    options.log_errors = False
    try:
        pattern = re2.compile(source, options) if source else None
    except re2.error:
        return None
    done = pattern and pattern.sub(
        lambda m: m[0].join(_FOUND.split(new)), subject, int(not is_global)
    )
    return None if done is None else str(done)


@lru_cache(maxsize=2**10)
def _taken_out(source: str, new: str, is_global: bool) -> str:
    gone = ""
    for mark, probe in _PROBES.items():
        left = _substituted(source, new, probe, is_global)
        if left is None:
            return ""
        if mark in "'\"":  # A quote that is doubled, or closed and opened again, is escaped.
            left = left.replace("'\\''", "").replace(mark * 2, "")
        survives = any(map(str.isalpha, left)) if mark == "a" else mark.replace(".", "..") in left
        gone += mark * (not survives)
    return gone


def _marked(taint: Taint, gone: str, new: str) -> Taint:
    if taint.source is not Source.INPUT:
        return taint
    without = {*gone, *(mark for mark in taint.without if mark not in new)}
    if without.issuperset(_PUNCTUATION):
        return Taint(Source.TYPED, taint.name)
    return taint._replace(without="".join(sorted(without)))


def at_sink(action: Action, value: Value) -> Value:
    """The value, with the text that is harmless there no longer counted as free."""
    cleaned = {taint for taint in value.taints if taint.without}
    if not cleaned:
        return value
    safe = {t for t in cleaned if any(set(m) <= set(t.without) for m in _ENOUGH.get(action, ()))}
    for quote, marks in _IN_QUOTES.get(action, {}).items():
        unquoted = {taint for taint in cleaned - safe if set(marks) <= set(taint.without)}
        if len(unquoted) <= sum(part.count(HOLE) for part in texts.shown(value).split(quote)[1::2]):
            safe |= unquoted
    return replace(value, taints=(value.taints - safe) | recast(frozenset(safe), Source.TYPED))

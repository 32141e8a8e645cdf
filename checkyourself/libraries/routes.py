"""Matching a handler's own route against the patterns that middleware tests."""

import re
from functools import lru_cache
from typing import cast

import re2

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.fields import as_field
from checkyourself.dataflow.models import Call
from checkyourself.dataflow.shapes import arguments_of, called, data, primary, written
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import FALSE, TRUE, List, Pattern, Value
from checkyourself.project.regex import Regex

# A parameter, a group with at most one level inside it, or any other character.
_GROUP = r"\((?:[^()]|\([^()]*\))*\)"
_TOKEN = Regex(rf"(/?):\w+({_GROUP})?([*+?]?)|({_GROUP}[*+?]?)|\\(.)|(.)")
_EXCLUDING = Regex(r"^([^(]*)\(?\(\?!(.*)\)\.[*+]\)?\??$")
_LONGEST_PATTERN = 2000


@lru_cache(maxsize=2**10)
def _compiled(pattern: str) -> re.Pattern[str] | None:
    options = re2.Options()
    options.log_errors = False
    try:
        return cast(re.Pattern[str], re2.compile(pattern, options))
    except re2.error:
        return None


def search(pattern: str, text: str) -> bool | None:
    """Whether a pattern from the scanned code matches, in linear time. None if it cannot be run."""
    compiled = _compiled(pattern)
    return compiled and compiled.search(text) is not None


def rest_after(pattern: str, path: str) -> str | None:
    """The segments of a path that follow those which a pattern matches."""
    compiled = _compiled(f"^(?:{pattern})(?P<rest>/.*|)$")
    found = compiled and compiled.search(path)
    return found["rest"] if found else None


def covers(pattern: str, path: str) -> bool | None:
    """Whether a Next.js or Clerk path pattern matches. None if it is not understood."""
    if len(pattern) > _LONGEST_PATTERN:
        return None
    if excluding := _EXCLUDING.match(pattern):  # RE2 has no look-ahead.
        prefix, excluded = excluding.groups()
        if not path.startswith(prefix):
            return False
        found = search(f"^(?:{_without_look_ahead(excluded)})", path[len(prefix) :])
        return None if found is None else not found
    return search(f"^{''.join(_translated(*token) for token in _TOKEN.findall(pattern))}/?$", path)


def _without_look_ahead(pattern: str) -> str:
    return Regex(r"\(\?![^()]*\)").sub("", pattern)


def _translated(slash: str, shape: str, count: str, group: str, escaped: str, plain: str) -> str:
    if group or escaped or plain:
        return group or (".*" if plain == "*" else str(re2.escape(escaped or plain)))
    return f"(?:{slash}{shape or '[^/]+'}){count}"


def matcher(call: Call) -> Value:
    """Clerk's `createRouteMatcher`."""
    given = primary(call.argument(0))
    return called("route matcher", given.items if isinstance(given, List) else (given,))


def run_matcher(call: Call) -> Value:
    route = primary(call.argument(0)).field("pathname")
    outcomes = [
        matches(item, written(route)) if route else None for item in arguments_of(call.receiver)
    ]
    if True in outcomes or None not in outcomes:
        return TRUE if True in outcomes else FALSE
    path = data(Source.TYPED, "route.path")
    call.interp.record(Action.VALUE_TEST, "pattern", call.site, (as_field("path", path),))
    return path


def matches(pattern: Value, path: str) -> bool | None:
    if isinstance(pattern, Pattern):
        return search(pattern.text, path)
    return covers(pattern.constant, path) if pattern.constant is not None else None

"""A condition's alternatives and their parts, as text that can be written into other SQL."""

from functools import lru_cache

from checkyourself.database.sql.script import without_comments
from checkyourself.project.regex import Regex

_TOKEN = Regex(r"""(?s)\b[eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(\$\w*\$).*?\1|\w+|\s+|.""")
_DEPTHS = {"(": 1, "[": 1, "case": 1, ")": -1, "]": -1, "end": -1}
_MOST_ALTERNATIVES = 32


def one_line(text: str) -> str:
    return "".join(_tokens(text))


def disjuncts(text: str) -> list[str]:
    return _split(_tokens(text), "or")


@lru_cache(maxsize=1024)
def alternatives(text: str) -> tuple[tuple[str, ...], ...]:
    """The disjunctive normal form. A part that would make it too long is left whole."""
    if len(parts := disjuncts(text)) != 1:
        return tuple(way for part in parts for way in alternatives(part))
    if len(parts := _split(_tokens(text), "and")) == 1:
        return (tuple(parts),)
    ways: list[tuple[str, ...]] = [()]
    for part in parts:
        own = alternatives(part)
        own = own if len(ways) * len(own) <= _MOST_ALTERNATIVES else ((part,),)
        ways = [way + more for way in ways for more in own]
    return tuple(ways)


def _tokens(text: str) -> list[str]:
    found = _TOKEN.finditer(without_comments(text).strip())
    return [" " if token[0].isspace() else token[0] for token in found]


def _split(tokens: list[str], operator: str) -> list[str]:
    tokens = _unbracketed(tokens)
    parts: list[list[str]] = [[]]
    depth, is_between = 0, False
    for token in tokens:
        word = token.lower()
        depth += _DEPTHS.get(word, 0)
        if not depth and word == operator and not is_between:
            parts.append([])
        else:
            parts[-1].append(token)
        is_between = (
            word == "between" or (is_between and word != "and") if not depth else is_between
        )
    return ["".join(_unbracketed(part)) for part in parts if part]


def _unbracketed(tokens: list[str]) -> list[str]:
    """A subquery keeps its brackets."""
    while True:
        tokens = tokens[tokens[:1] == [" "] : len(tokens) - (tokens[-1:] == [" "])]
        depth, inner = 0, [token.lower() for token in tokens[1:] if token != " "]
        for token in tokens[:-1]:
            if not (depth := depth + _DEPTHS.get(token.lower(), 0)):
                return tokens
        if tokens[:1] != ["("] or inner[:1] in (["select"], ["with"]):
            return tokens
        tokens = tokens[1:-1]

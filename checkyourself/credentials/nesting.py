"""The keys above a setting: in JSON and objects in code, in YAML, and in TOML and INI sections."""

from collections.abc import Iterator
from itertools import islice

from checkyourself.credentials.patterns import short

_REACH = 4096
_DEPTH = 3
# These three read the text backwards. A key may have a type, as in `mail: Options = {`.
_OWNER = rb"""\s*(?:=(?: *[\w.]+ *:)?|:|>=)?\s*\\?["'`]?([\w-]+)"""
_BRACE = rb"[{}]"
_SECTION = rb"""\n[ \t]*\]+([\w."-]+)\[+[ \t]*(?:\n|$)"""
_YAML_KEY = rb"""[ -]*["']?([\w.-]+)["']?:[ \t]*(?:[&#].*)?"""


def keys_above(text: bytes, start: int) -> list[str]:
    """Outermost first: `["mail", "postmark"]` for `token` in `{mail: {postmark: {token: 1}}}`."""
    before = text[max(start - _REACH, 0) : start]
    for find in (_by_braces, _by_indent, _by_section):
        if keys := list(islice(find(before), _DEPTH)):
            return [key.decode() for key in reversed(keys)]
    return []


def _by_braces(before: bytes) -> Iterator[bytes]:
    backwards, closed = before[::-1], 0
    for brace in short(_BRACE).finditer(backwards):
        if brace[0] == b"}":
            closed += 1
        elif closed:
            closed -= 1
        elif owner := short(_OWNER).match(backwards, brace.end()):
            yield owner[1][::-1]


def _by_indent(before: bytes) -> Iterator[bytes]:
    *lines, own = before.split(b"\n")
    depth = _indent(own)
    for line in reversed(lines if depth else ()):
        if line.strip()[:1] not in b"#" and _indent(line) < depth:
            if not (key := short(_YAML_KEY).fullmatch(line)):
                return
            yield key[1]
            depth = _indent(line)


def _indent(line: bytes) -> int:
    return len(line) - len(line.lstrip(b" -"))


def _by_section(before: bytes) -> Iterator[bytes]:
    if section := short(_SECTION).search(before[::-1]):
        yield from (key[::-1] for key in section[1].replace(b'"', b"").split(b"."))

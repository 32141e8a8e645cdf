"""Strings in the code that a request presents as its bearer token, whatever holds them."""

from collections.abc import Iterator

from checkyourself.credentials.format import UNKNOWN, Credential, Harm
from checkyourself.credentials.placeholders import is_made_up, looks_random
from checkyourself.frameworks.flows import origins
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.search import mentions
from checkyourself.languages.shapes import string_around
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

_SCHEME = Regex(rb"Bearer ", linear=True)
_LONG_STRING = Regex(rb"""["'`]([\w.~+/=|:-]{20,})["'`]""", linear=True)


def after(text: Cursor) -> Cursor | None:
    """What is joined to the end of a string, or of a template's piece."""
    string = string_around(text)
    if string != text and text.index + 1 < len(string.node.parts):
        return string.part(text.index + 1)
    joined = string.holder(Op.ARITHMETIC)
    return joined.part(-1) if joined and not string.index else None


@fact
def bearer_literals(project: Project, path: str) -> dict[int, Credential]:
    """The generated strings of a file that follow `Bearer` in it, by where they start."""
    text = project.text(path) if path.endswith(CODE) else b""
    strings = _LONG_STRING.finditer(text) if b"Bearer " in text else ()
    spans = dict(m.span(1) for m in strings if looks_random(m[1], 20) and not is_made_up(m[1]))
    return {
        start: Credential(UNKNOWN, start, spans[start], Harm.POSSIBLE, "Authorization")
        for start in (_presented(project, path) if spans else ())
        if start in spans
    }


def _presented(project: Project, path: str) -> Iterator[int]:
    for scheme in mentions(project, path, _SCHEME):
        token = after(scheme) if scheme.text.endswith("Bearer ") else None
        found = origins(token, lambda value: value.code.path != path) if token else ()
        yield from (o.code.start + 1 for o in found if o.code.path == path and not o.keys)

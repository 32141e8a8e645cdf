"""What a script imports, listed without a syntax tree."""

from typing import NamedTuple

from checkyourself.languages.syntax import BLANK, is_minified
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex


class Import(NamedTuple):
    specifier: str
    # Where the statement or the call starts and ends in the file's text.
    start: int
    end: int
    # Each value that it binds, as (exported name, local name). The exported name may be
    # "default" or "*". Empty for a re-export, a call, or an import made for its effects.
    names: tuple[tuple[str, str], ...] = ()


# Only where a comment plainly starts: `"image/*"` and `https://` are not comments.
_COMMENT = Regex(rb"(?s)/(?<![^\s;{,]/)(?:/[^\n]*|\*.*?(?:\*/|\Z))|<!--(?<!\S<!--).*?(?:-->|\Z)")
_STATEMENT = Regex(
    rb"(import|export)\b(?<![\w$]..port)(?:([\w$\s,*]{0,200}?(?:\{[\w$\s,]*+\}\s*+)?)\bfrom)?"
    rb"""\s*+["']([^"'\n]{1,300})["']"""
)
_CALL = Regex(
    rb"""(\btypeof\s+)?\b(?:import|require|import\.meta\.glob\w*(?:<[^(\n]*>)?|Worker\(new URL)"""
    rb"""\s*\(\s*\[?\s*["'`]([^"'`\n]+)["'`]""",
    linear=True,
)
# Each starts with a literal, which `re` finds quickly.
_MENTIONS = tuple(
    Regex(start + rb"""["'`]([^"'`\n]{1,300})["'`]""")
    for start in (
        rb"from\s{0,9}",
        rb"import(?:\.meta\.glob[^(\n]{0,80})?[\s(\[]{0,80}(?:/\*[^\n]{0,80}\*/\s{0,80})?",
        rb"require\(\s{0,80}",
        rb"Worker\(new URL\(",
    )
)


@fact
def imports_of(project: Project, path: str) -> tuple[Import, ...]:
    """The imports that exist at run time: none that is commented out or brings only types."""
    text = project.text(path)
    if is_minified(text):
        return ()
    code = without_comments(text)
    calls = _CALL.finditer(code)
    found = [Import(call[2].decode(), *call.span()) for call in calls if not call[1]]
    for statement in _STATEMENT.finditer(code):
        keyword, clause, specifier = statement.groups()
        names = _values(clause.decode()) if clause else ()
        if names or not clause:
            bound = names if keyword == b"import" else ()
            found.append(Import(specifier.decode(), *statement.span(), bound))
    return tuple(sorted(found, key=lambda found: found.start))


def mentioned_specifiers(text: bytes) -> frozenset[bytes]:
    """Every specifier of `imports_of` and some more, at a fraction of the cost."""
    return frozenset(found for pattern in _MENTIONS for found in pattern.findall(text))


def without_comments(text: bytes) -> bytes:
    """A script or a page with its comments blanked, so that offsets stay true."""
    code = bytearray(text)
    for comment in _COMMENT.finditer(text):
        start, end = comment.span()
        code[start:end] = text[start:end].translate(BLANK)
    return bytes(code)


def _values(clause: str) -> tuple[tuple[str, str], ...]:
    """The names in `Default, { a, b as c, type D }`, types aside."""
    outer, _, inner = clause.partition("{")
    if outer.split()[:1] == ["type"]:
        return ()
    whole = filter(None, (item.split() for item in outer.split(",")))
    parts = filter(None, (item.split() for item in inner.replace("}", "").split(",")))
    return (
        *(("*" if words[0] == "*" else "default", words[-1]) for words in whole),
        *((words[0], words[-1]) for words in parts if words[0] != "type"),
    )

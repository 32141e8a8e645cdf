"""The scripts whose meaning a change can alter, traced name by name and with no parsing.

A script is cut into its top-level statements at the lines that start in the first column. Whatever
that cut cannot be sure of affects the whole file, so the answer may be too large but not too small.
"""

from collections.abc import Iterable
from typing import NamedTuple

from checkyourself.access.browser.importers import importers_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.regex import Regex

_EVERY = b"*"
_CUT = Regex(rb"\n(?=[\w@\"'/(])")
_WORD = Regex(rb"[\w$]+")
_ONLY_COMMENTS = Regex(rb"(?s)(?://[^\n]*|/\*(?:[^*]|\*+[^*/])*\*+/|\s)*", linear=True)
_DEFINES = Regex(
    rb"(?:import|export(?= \{| type \{))([^\"'(;]*)"
    rb"|(?:export )?(default )?(?:async |abstract )?"
    rb"(?:function\*?|class|const|let|var|type|interface|enum) ([\w$]+)"
)


class _Statement(NamedTuple):
    text: bytes
    defines: frozenset[bytes]


def dependents(project: Project, other: Project, changed: Iterable[str]) -> set[str]:
    """The files of `project` that differ from `other`'s, or use a name whose definition does."""
    affected: dict[str, set[bytes]] = {}
    waiting = [(path, _differing_names(project, other, path)) for path in changed]
    while waiting:
        path, names = waiting.pop()
        known = affected.setdefault(path, set())
        if names <= known:
            continue
        known |= _spread(_statements(project, path), names | known)
        for importer, statement in importers_of(project, path):
            if bound := _bound(statement.names, known):
                waiting.append((importer, bound))
            elif not statement.names:  # A re-export or a call may pass on any of them.
                passes = project.text(importer).startswith(b"export * from", statement.start)
                waiting.append((importer, set(known) if passes else {_EVERY}))
    return set(affected)


def _bound(imported: Iterable[tuple[str, str]], affected: set[bytes]) -> set[bytes]:
    return {
        local.encode()
        for name, local in imported
        if name == "*" or _EVERY in affected or name.encode() in affected
    }


def _differing_names(project: Project, other: Project, path: str) -> set[bytes]:
    if project.exists(path) != other.exists(path):
        return {_EVERY}
    mine, theirs = _statements(project, path), _statements(other, path)
    differing = set(mine) ^ set(theirs)
    if [s for s in mine if s not in differing] != [s for s in theirs if s not in differing]:
        return {_EVERY}  # Statements changed places.
    return {name for statement in differing for name in statement.defines}


def _spread(statements: tuple[_Statement, ...], names: set[bytes]) -> set[bytes]:
    """The names, and those of every statement of the file that leads to one."""
    found, fresh = set(names), set(names)
    while fresh and _EVERY not in found:
        users = (s for s in statements if any(name in s.text for name in fresh))
        using = (s for s in users if not fresh.isdisjoint(_WORD.findall(s.text)))
        fresh = {name for s in using if not s.text.startswith(b"import ") for name in s.defines}
        fresh -= found
        found |= fresh
    return found


@fact
def _statements(project: Project, path: str) -> tuple[_Statement, ...]:
    text = project.text(path)
    pieces = [piece.rstrip() for piece in _CUT.split(text)]
    if any(piece.count(b"{") != piece.count(b"}") for piece in pieces):
        return (_Statement(text, frozenset((_EVERY,))),)
    code = (p for p in pieces if p and not (p[:1] == b"/" and _ONLY_COMMENTS.fullmatch(p)))
    return tuple(_Statement(piece, _defined_by(piece)) for piece in code)


def _defined_by(statement: bytes) -> frozenset[bytes]:
    found = _DEFINES.match(statement)
    words = _WORD.findall(b" ".join(found.groups(b""))) if found else []
    return frozenset(words) - {b"from", b"as", b"type"} or frozenset((_EVERY,))

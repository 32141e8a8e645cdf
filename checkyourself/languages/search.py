"""Finds nodes by their words. Only the code around a match in the file's bytes is lowered."""

from collections.abc import Collection, Iterable, Iterator
from re import Match

from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.shapes import MEMBERS, call_of
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_GAP = rb"(?:\s|(?://|#)[^\n]*\n|/\*(?:[^*]|\*+[^*/])*\*+/)*"
_WORDED = (Op.NAME, *MEMBERS, Op.FIELD, Op.TEXT, Op.IMPORT)
_IN_NAMES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$")


def sign(pattern: str) -> Regex[bytes]:
    """A pattern for code worth lowering. Each `~` stands for any space and comments."""
    return Regex(pattern.encode().replace(b"~", _GAP), linear=True)


def near(project: Project, path: str, hint: Regex[bytes]) -> Iterator[Cursor]:
    """The innermost node around each match, or around the first of its groups that took part.

    A sign only says where to look. It may match in a comment, so judge the node itself.
    """
    spans = list(map(span_of, hint.finditer(project.text(path))))
    return _at(root_of(project, path), spans) if spans else iter(())


def span_of(match: Match[bytes]) -> tuple[int, int]:
    """That of the first group that took part or, with none, of the whole."""
    return match.span(next((number for number, group in enumerate(match.groups(), 1) if group), 0))


def mentions(project: Project, path: str, word: Regex[bytes]) -> Iterator[Cursor]:
    """The names, keys, strings and specifiers in which the pattern is found."""
    found = near(project, path, word)
    return (c for c in found if c.op in _WORDED and word.search(c.text.encode()))


def named(project: Project, path: str, names: Collection[str]) -> Iterator[Cursor]:
    """The variables, attributes, keys and strings that are exactly one of these."""
    text = project.text(path)
    spans = sorted(span for name in names for span in _words(text, name, 0, len(text)))
    found = _at(root_of(project, path), spans) if spans else ()
    return (cursor for cursor in found if cursor.op in _WORDED and cursor.text in names)


def named_within(scope: Cursor, name: str) -> Iterator[Cursor]:
    text = scope.project.text(scope.path)
    spans = _words(text, name, *(scope.span if scope.parent else (0, len(text))))
    return (cursor for cursor in _at(scope, spans) if cursor.op in _WORDED and cursor.text == name)


def calls_named(
    project: Project, path: str, names: Collection[str]
) -> Iterator[tuple[str, Cursor]]:
    """The calls of a function or a method of one of these names, under any imported alias."""
    text = project.text(path)
    spellings = {name: name for name in names if name.encode() in text}
    imports = module_at(project, path).imports if spellings else {}
    spellings |= {local: name for local, (_, name) in imports.items() if name in spellings}
    for cursor in named(project, path, spellings):
        if call := call_of(cursor):
            yield spellings[cursor.text], call


def values_named(
    project: Project, path: str, names: Collection[str]
) -> Iterator[tuple[Cursor, Cursor]]:
    """Each key, keyword, attribute or variable of one of these names, and what it is set to."""
    for cursor in named(project, path, names):
        if value := value_set(cursor):
            yield cursor, value


def value_set(name: Cursor) -> Cursor | None:
    """The value in `name: value`, `name = value`, `a.name = value` and `a["name"] = value`."""
    if name.op is Op.FIELD:
        return name.part(0)
    if (field := name.holder(Op.FIELD)) and field.span == name.span:
        return name
    target = (
        name.parent if name.parent and name.op is Op.TEXT and name.is_part(Op.INDEX, 1) else name
    )
    holder = target.holder(Op.DECLARE, Op.ASSIGN, Op.DEFAULT)
    return holder.part(1) if holder and target.index == 0 else None


def _at(scope: Cursor, spans: Iterable[tuple[int, int]]) -> Iterator[Cursor]:
    seen = set()
    for start, end in spans:
        if (cursor := scope.at(start, end)) and cursor not in seen:
            seen.add(cursor)
            yield cursor


def _words(text: bytes, name: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    word = name.encode()
    while word and (start := text.find(word, start, end)) >= 0:
        after = start + len(word)
        if _IN_NAMES.isdisjoint(text[start - 1 : start] + text[after : after + 1]):
            yield start, after
        start = after

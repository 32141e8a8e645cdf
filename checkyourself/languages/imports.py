"""What one file imports, and which files each import loads."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from checkyourself.languages.edges import Import
from checkyourself.languages.javascript.specifiers import uses
from checkyourself.languages.lowered import is_python, language_of
from checkyourself.languages.outline import Outline, outline_of
from checkyourself.languages.repair import Span
from checkyourself.project.facts import Project, fact, kept_fact
from checkyourself.project.paths import SCRIPT, folder_of
from checkyourself.project.regex import Regex

# The part of a glob or a template literal that varies.
_WILDCARD = Regex(r"\$?\{[^}]{0,80}\}|\*\*/")
_KEYWORD = Regex(rb"""import|require\(|from ?["']""")


@kept_fact
def imports_of(project: Project, path: str) -> tuple[Import, ...]:
    """The imports that exist at run time. In code that cannot be parsed, all that there may be."""
    language, outline, text = language_of(path), outline_of(project, path), project.text(path)
    found = list(language.imports(outline, text)) if outline else []
    for start, end in _unreadable_with(outline, text, _KEYWORD) if outline else [(0, len(text))]:
        mentioned = sorted(language.mentions(text[start:end]))
        found += (Import(specifier.decode(), start, end) for specifier in mentioned)
    return tuple(sorted(dict.fromkeys(found), key=lambda each: each.start))


def loads(project: Project, importer: str, specifier: str, path: str) -> bool:
    """Whether the specifier, in that importer, means this file."""
    if not is_pattern(specifier):
        return language_of(importer).resolve(project, importer, specifier) == path
    pattern = _WILDCARD.sub("*", specifier) + "*"
    if specifier.startswith("."):
        return fnmatchcase(path, posixpath.normpath(posixpath.join(folder_of(importer), pattern)))
    below_alias = pattern.partition("/")[2]
    return below_alias[:1].isalnum() and fnmatchcase(f"/{path}", f"*/{below_alias}")


def is_pattern(specifier: str) -> bool:
    return ("*" in specifier or "${" in specifier) and specifier.startswith((".", "/", "@/", "~/"))


def places_of_use(project: Project, importer: str, statement: Import) -> Iterator[int]:
    """Where a file uses the values of an import. Compilers drop an import with no such use."""
    outline = outline_of(project, importer)
    # Python drops none, and a component's template may spell a name in another way.
    if not statement.names or is_python(importer) or not importer.endswith(SCRIPT) or not outline:
        yield statement.start
        return
    text = project.text(importer)
    for _, local in statement.names:
        yield from (node.start_byte for node in uses(outline, text, local))
        name = Regex(re.escape(local.encode()))
        yield from (start for start, _ in _unreadable_with(outline, text, name))


def is_used(project: Project, importer: str, statement: Import) -> bool:
    return _is_used(project, importer, imports_of(project, importer).index(statement))


@fact
def _is_used(project: Project, importer: str, number: int) -> bool:
    statement = imports_of(project, importer)[number]
    return next(places_of_use(project, importer, statement), None) is not None


def _unreadable_with(outline: Outline, text: bytes, words: Regex[bytes]) -> list[Span]:
    spans = (outline.unreadable_around(*found.span()) for found in words.finditer(text))
    return list(dict.fromkeys(filter(None, spans)))

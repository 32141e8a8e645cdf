"""Who imports a script. Only the imports that could mean it are ever resolved."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from checkyourself.frameworks.pages import PAGE
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.resolution import resolve_script
from checkyourself.languages.javascript.specifiers import Import, imports_of, mentioned_specifiers
from checkyourself.languages.syntax import is_minified
from checkyourself.project.data import json_of, strings, table
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import COMPONENT, SCRIPT, folder_of, folders_above, name_of
from checkyourself.project.regex import Regex

# The part of a glob or a template literal that varies.
_WILDCARD = Regex(r"\$?\{[^}]{0,80}\}|\*\*/")
_PATTERN = "*"


class Edge(NamedTuple):
    importer: str
    statement: Import


@fact
def importers_of(project: Project, path: str) -> tuple[Edge, ...]:
    """The run-time imports of this file by the project's shipped code."""
    index = _importers_by_word(project)
    return tuple(
        Edge(importer, statement)
        for word in sorted({_PATTERN, *_words_for(project, path)})
        for importer, specifier in index.get(word, ())
        if _means(project, importer, specifier, path)
        for statement in imports_of(project, importer)
        if statement.specifier == specifier
    )


def _means(project: Project, importer: str, specifier: str, path: str) -> bool:
    if _word_of(specifier) != _PATTERN:
        return resolve_script(project, importer, specifier) == path
    pattern = _WILDCARD.sub("*", specifier) + "*"
    if specifier.startswith("."):
        return fnmatchcase(path, posixpath.normpath(posixpath.join(folder_of(importer), pattern)))
    below_alias = pattern.partition("/")[2]
    return below_alias[:1].isalnum() and fnmatchcase(f"/{path}", f"*/{below_alias}")


@fact
def _importers_by_word(project: Project) -> dict[str, list[tuple[str, str]]]:
    """Each importer and specifier, under the specifier's last word."""
    index: dict[str, list[tuple[str, str]]] = {}
    known: dict[bytes, tuple[str, str]] = {}
    for path in project.with_suffix(*SCRIPT, *COMPONENT, *PAGE):
        if is_shipped(project, path) and not is_minified(text := project.text(path)):
            for mention in sorted(mentioned_specifiers(text)):
                if mention not in known:
                    known[mention] = _word_of(mention.decode()), mention.decode()
                word, specifier = known[mention]
                index.setdefault(word, []).append((path, specifier))
    return index


def _word_of(specifier: str) -> str:
    if ("*" in specifier or "${" in specifier) and specifier.startswith((".", "/", "@/", "~/")):
        return _PATTERN
    return name_of(specifier.partition("?")[0].rstrip("/")).partition(".")[0].lstrip("@$~#")


def _words_for(project: Project, path: str) -> Iterator[str]:
    """The last words of the specifiers that can lead to this file."""
    yield (word := _word_of(path))
    if word == "index":
        yield from ("", _word_of(folder_of(path)))
    for folder in folders_above(path)[:-1]:
        yield from _exported_words(project, folder, word)


@fact
def _exported_words(project: Project, folder: str, word: str) -> tuple[str, ...]:
    """The names under which a package of the repository may export a file with this word."""
    manifest = table(json_of(project, folder + "package.json"))
    exports = table(manifest, "exports")
    subpaths = (key for key, value in exports.items() if "*" not in key and word in str(value))
    roots = [manifest.get(key) for key in ("exports", "main", "module", "source")]
    names = strings(manifest.get("name")) if word == "index" or word in str(roots) else ()
    return tuple(map(_word_of, (*names, *subpaths)))

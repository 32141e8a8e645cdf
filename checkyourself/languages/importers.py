"""Who imports a file, and so which files ship although their names say otherwise.

A search of the text lists what each file may import. Only the files that may matter are parsed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.edges import Edge
from checkyourself.languages.imports import imports_of, is_pattern, is_used, loads
from checkyourself.languages.lowered import is_python, language_of
from checkyourself.languages.pages import is_entry
from checkyourself.project.conventions import exports_handler
from checkyourself.project.facts import Project, fact, kept_fact
from checkyourself.project.paths import CODE, PAGE, Role, folder_of, name_of
from checkyourself.project.purposes import (
    TEST_LIBRARIES,
    has_production_twin,
    is_named_as_tooling,
    is_named_for_development,
)
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role, is_machine_made

_SUFFIX = Regex(r"(?:\.(?:[cm]?[jt]sx?|vue|svelte|astro|py))+$")
_ANY = "*"
# A bundler hands such a file over as text, or by its address, and does not run it.
_AS_DATA = ("?raw", "?url")


# Compared by identity: a gate would otherwise compare two graphs for each fact that asks.
@dataclass(frozen=True, eq=False)
class _Graph:
    # Each shipped file and a specifier that it may hold, under a key of the file that it may mean.
    mentions: dict[str, list[tuple[str, str]]]
    # The files whose names speak against them, and that the running app loads all the same.
    loaded: frozenset[str]
    # The shipped files that no syntax tree is made of.
    unparsed: tuple[str, ...]


class _Summary(NamedTuple):
    # Each specifier that the file may hold, after its key.
    mentions: tuple[tuple[str, str], ...]
    is_test: bool
    is_unparsed: bool


def importers_of(project: Project, path: str) -> Iterator[Edge]:
    """The run-time imports of this file by shipped code. A re-export is one."""
    for importer, specifier in _possible_importers(project, path):
        for statement in imports_of(project, importer):
            if statement.specifier == specifier:
                yield Edge(importer, statement)


@fact
def _possible_importers(project: Project, path: str) -> tuple[tuple[str, str], ...]:
    mentions = _graph(project).mentions
    found = (pair for key in _keys_of(path) for pair in mentions.get(key, ()))
    return tuple(sorted({pair for pair in found if loads(project, *pair, path)}))


@fact
def is_loaded(project: Project, path: str) -> bool:
    """Whether the running app loads a file that is named like a test, a sample or a tool."""
    return path in _graph(project).loaded


@fact
def unparsed_files(project: Project) -> tuple[str, ...]:
    return _graph(project).unparsed


@fact
def _graph(project: Project) -> _Graph:
    """Starts from the entries and the plainly named files, and takes in what those import."""
    shipped, running = set[str](), []
    doubtful: dict[str, list[str]] = {}
    loaded = set()
    for path in project.with_suffix(*CODE, *PAGE):
        if default_role(project, path) is Role.SHIPPED:
            shipped.add(path)
        if path in shipped and not (is_named_for_development(path) or is_named_as_tooling(path)):
            running.append(path)
        elif is_machine_made(path):
            continue
        elif is_entry(project, path):
            loaded.add(path)
            running.append(path)
        elif not path.endswith(PAGE):
            for key in _keys_of(path):
                doubtful.setdefault(key, []).append(path)
    while running:
        importer = running.pop()
        summary = _summary(project, importer)
        for key, specifier in () if summary.is_test else summary.mentions:
            for path in _meant(project, importer, specifier, doubtful.get(key)):
                if path not in loaded and _runs(project, importer, specifier, path):
                    loaded.add(path)
                    running.append(path)
    mentions: dict[str, list[tuple[str, str]]] = {}
    files = sorted(shipped | loaded)
    for path in files:
        for key, specifier in _summary(project, path).mentions:
            mentions.setdefault(key, []).append((path, specifier))
    unparsed = tuple(path for path in files if _summary(project, path).is_unparsed)
    return _Graph(mentions, frozenset(loaded), unparsed)


def _meant(project: Project, importer: str, specifier: str, among: list[str] | None) -> list[str]:
    if not among:
        return []
    if is_pattern(specifier):
        # A pattern also matches the tests beside the modules that it is meant for.
        matched = (path for path in among if loads(project, importer, specifier, path))
        return [path for path in matched if not _is_test(project, path)]
    path = language_of(importer).resolve(project, importer, specifier)
    return [path] if path in among else []


def _is_test(project: Project, path: str) -> bool:
    return default_role(project, path) is Role.TEST and (
        _summary(project, path).is_test or not exports_handler(project, path)
    )


def _runs(project: Project, importer: str, specifier: str, path: str) -> bool:
    """Settings for development are imported beside those for production, and not chosen there."""
    if is_named_for_development(path) and has_production_twin(project, path):
        return False
    statements = (each for each in imports_of(project, importer) if each.specifier == specifier)
    return any(is_used(project, importer, statement) for statement in statements)


@kept_fact
def _summary(project: Project, path: str) -> _Summary:
    found = sorted(map(bytes.decode, language_of(path).mentions(project.text(path))))
    keys = ((_key_of(project, path, specifier), specifier) for specifier in found)
    is_test = not TEST_LIBRARIES.isdisjoint(found) and any(
        each.specifier in TEST_LIBRARIES for each in imports_of(project, path)
    )
    mentions = tuple((key, specifier) for key, specifier in keys if key is not None)
    return _Summary(mentions, is_test, bool(why_unparsed(project, path)))


def _key_of(project: Project, importer: str, specifier: str) -> str | None:
    """A path ends in the name of its file or folder. Only resolving tells what an alias means."""
    if is_python(importer):
        return specifier.rpartition(".")[2]
    if specifier.endswith(_AS_DATA):
        return None
    if is_pattern(specifier):
        return _ANY
    if specifier.startswith("."):
        return _stem_of(specifier.partition("?")[0].rstrip("/"))
    return language_of(importer).resolve(project, importer, specifier)


def _keys_of(path: str) -> set[str]:
    stem = _stem_of(path)
    of_folder = ("", _stem_of(folder_of(path))) if stem in ("index", "__init__") else ()
    return {stem, *of_folder} if is_python(path) else {stem, *of_folder, path, _ANY}


def _stem_of(path: str) -> str:
    return _SUFFIX.sub("", name_of(path)).rstrip(".")

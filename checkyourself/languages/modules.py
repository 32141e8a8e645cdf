"""The module graph: what a top-level name or an export stands for, through every re-export."""

from typing import NamedTuple

from checkyourself.languages.ir import Node, Op
from checkyourself.languages.lowered import language_of, module_at
from checkyourself.project.facts import Project, fact


class Definition(NamedTuple):
    """An expression at the top level of one of the project's files."""

    path: str
    name: str
    node: Node
    # False for an export that is no variable of its module, as in `export default f(g)`.
    is_variable: bool = True


class Namespace(NamedTuple):
    """One of the project's modules, as a whole."""

    path: str


class PackageExport(NamedTuple):
    """Something that is imported from outside the project. The name is empty for all of it."""

    specifier: str
    name: str


class Missing(NamedTuple):
    """A name that one of the project's modules is asked for, and does not export."""

    name: str


Target = Definition | Namespace | PackageExport | Missing
_Seen = frozenset[tuple[str, str]]


@fact
def resolve_name(project: Project, path: str, name: str) -> Target | None:
    """What a top-level name stands for. None for a global of the language or the runtime."""
    return _name(project, path, name, frozenset())


@fact
def resolve_export(project: Project, path: str, name: str) -> Target | None:
    """None if the module has no such export. A cycle of re-exports defines nothing."""
    return _export(project, path, name, frozenset())


def resolve_import(project: Project, importer: str, specifier: str, name: str = "") -> Target:
    return _import(project, importer, specifier, name, frozenset())


def exported_names(project: Project, path: str) -> tuple[str, ...]:
    """A module's own exports, then those that it takes on with `export *`."""
    return tuple(dict.fromkeys((*_own_exports(project, path), *_starred(project, path))))


def _name(project: Project, path: str, name: str, seen: _Seen) -> Target | None:
    module = module_at(project, path)
    if name in module.names:
        node = module.names[name]
        return _loaded(project, path, node, seen) or Definition(path, name, node)
    if name in module.imports:
        return _import(project, path, *module.imports[name], seen)
    return _from_stars(project, path, name, seen) if language_of(path).exports_every_name else None


def _export(project: Project, path: str, name: str, seen: _Seen) -> Target | None:
    if (path, name) in seen:
        return None
    seen |= {(path, name)}
    if language_of(path).exports_every_name:
        return _name(project, path, name, seen)
    node = module_at(project, path).exports.get(name)
    if node is None:
        return _from_stars(project, path, name, seen)
    if node.op is Op.NAME:
        found = _name(project, path, node.text, seen)
    else:
        found = _loaded(project, path, node, seen)
    return found or Definition(path, name, node, is_variable=False)


def _loaded(project: Project, path: str, node: Node, seen: _Seen) -> Target | None:
    """What a re-export, `require("a")` or `require("a").b` stands for."""
    if node.op is Op.IMPORT:
        return _import(project, path, node.text, "", seen)
    if node.op is Op.MEMBER and node.parts[0].op is Op.IMPORT:
        found = _import(project, path, node.parts[0].text, node.text, seen)
        if not isinstance(found, Missing):  # Else it may be a member of the default export.
            return found
    return None


def _import(project: Project, importer: str, specifier: str, name: str, seen: _Seen) -> Target:
    language = language_of(importer)
    target = language.resolve(project, importer, specifier)
    if target and not name:
        return Namespace(target)
    if target and (found := _export(project, target, name, seen)):
        return found
    inner = language.submodule(specifier, name) if language.submodule and name else None
    if inner and (submodule := language.resolve(project, importer, inner)):
        return Namespace(submodule)
    if target is None:
        return PackageExport(specifier, name)
    packages = _starred_packages(project, target) if name != "default" else ()
    return PackageExport(packages[0], name) if len(packages) == 1 else Missing(name)


def _from_stars(project: Project, path: str, name: str, seen: _Seen) -> Target | None:
    source = _starred(project, path).get(name) if module_at(project, path).stars else None
    return _export(project, source, name, seen) if source else None


@fact
def _starred(project: Project, path: str) -> dict[str, str]:
    """The module that supplies each name which this one takes on, however indirectly."""
    sources: dict[str, str] = {}
    for source in reversed(_star_sources(project, path)):
        sources |= dict.fromkeys(_own_exports(project, source), source)
    sources.pop("default", None)
    return sources


@fact
def _starred_packages(project: Project, path: str) -> tuple[str, ...]:
    """The packages whose every export this module takes on, however indirectly."""
    found = (
        star
        for source in (path, *_star_sources(project, path))
        for star in module_at(project, source).stars
        if not star.startswith(".") and not language_of(source).resolve(project, source, star)
    )
    return tuple(dict.fromkeys(found))


def _star_sources(project: Project, path: str) -> list[str]:
    """By precedence: a module before its own sources, and a later one before an earlier."""
    found: dict[str, None] = {}
    waiting = _star_targets(project, path)
    while waiting:
        if (source := waiting.pop()) != path and source not in found:
            found[source] = None
            waiting += _star_targets(project, source)
    return list(found)


def _star_targets(project: Project, path: str) -> list[str]:
    resolve = language_of(path).resolve
    return [t for star in module_at(project, path).stars if (t := resolve(project, path, star))]


def _own_exports(project: Project, path: str) -> tuple[str, ...]:
    module = module_at(project, path)
    if language_of(path).exports_every_name:
        return (*module.names, *module.imports)
    return tuple(module.exports)

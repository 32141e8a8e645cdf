"""Whether a server action is an endpoint: Next.js publishes those that pages and components use."""

from collections.abc import Iterator

from checkyourself.languages.bindings import slot_of
from checkyourself.languages.browser import is_client_code
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.edges import WHOLE
from checkyourself.languages.files import shipped
from checkyourself.languages.importers import importers_of
from checkyourself.languages.imports import imports_of
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.server_parts import directive_of
from checkyourself.languages.lowered import module_at, unreadable_statements
from checkyourself.languages.modules import (
    Definition,
    Namespace,
    Target,
    exported_names,
    resolve_export,
    resolve_import,
    resolve_name,
)
from checkyourself.languages.search import named
from checkyourself.languages.shapes import MEMBERS, call_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT

_CLIENT = Keywords("use client")
_MARKUP = Keywords("/>", "</")
_MAX_ALIASES = 16


def is_action_used(project: Project, path: str, name: str) -> bool:
    """Whether browser code imports the action, or a page hands it to a component.

    With no component in the project to tell by, every action is taken to be in use.
    """
    if not _has_components(project):
        return True
    action = _followed(project, resolve_export(project, path, name))
    default = _followed(project, resolve_export(project, path, "default"))
    if (
        action is None
        and isinstance(default, Definition)
        and name in (default.name, default.node.text)
    ):
        action = default
    if directive_of(project, path) != "server":
        own = list(_places(project, path, name))
        if not own or any(map(_is_handed_over, own)):  # One with no name is written in its place.
            return True
    elif action is None:
        return True
    return action is not None and any(
        _identity(action) in _used_by(project, user) for user in _possible_users(project, path)
    )


@fact
def _has_components(project: Project) -> bool:
    marked = (p for p in project.containing(_CLIENT, SCRIPT) if directive_of(project, p))
    return any(shipped(project, (*project.with_suffix(".jsx", ".tsx"), *marked)))


def _possible_users(project: Project, path: str) -> Iterator[str]:
    """The file's importers, and those of each importer that may pass its exports on."""
    waiting, seen, followed = [path], {path}, {path}
    while waiting:
        for importer, statement in importers_of(project, waiting.pop()):
            if importer not in seen:
                seen.add(importer)
                yield importer
            if importer not in followed and (
                statement.is_re_export or _has_alias(project, importer)
            ):
                followed.add(importer)
                waiting.append(importer)


@fact
def _has_alias(project: Project, path: str) -> bool:
    """Whether the module exports something that it did not define."""
    targets = (resolve_export(project, path, name) for name in exported_names(project, path))
    followed = (_followed(project, target) for target in targets)
    return any(isinstance(t, Definition | Namespace) and t.path != path for t in followed)


@fact
def _used_by(project: Project, path: str) -> frozenset[object]:
    """The imported definitions that this file would have Next.js publish."""
    in_browser = is_client_code(project, path)
    renders = project.contains(path, _MARKUP) and directive_of(project, path) != "server"
    found: list[Target | None] = []
    exports = module_at(project, path).exports.values() if in_browser else ()
    for statement in imports_of(project, path) if in_browser or renders else ():
        if not statement.names and not statement.is_re_export:
            found.append(resolve_import(project, path, statement.specifier))
        for exported, local in statement.names:
            name = "" if exported == WHOLE else exported
            target = _followed(project, resolve_import(project, path, statement.specifier, name))
            places = list(_places(project, path, local))
            is_passed_on = any(export[:2] == (Op.NAME, local) for export in exports)
            if (in_browser and not (places or is_passed_on)) or unreadable_statements(
                project, path
            ):
                found.append(target)
            for place in places:
                member, place = _member(project, target, place)
                if _is_handed_over(place) or (in_browser and call_of(place)):
                    found.append(member)
    whole = (target.path for target in found if isinstance(target, Namespace))
    found += [resolve_export(project, at, n) for at in whole for n in exported_names(project, at)]
    return frozenset(_identity(_followed(project, target)) for target in found)


def _places(project: Project, path: str, name: str) -> Iterator[Cursor]:
    return (place for place in named(project, path, (name,)) if place.op is Op.NAME)


def _member(project: Project, target: Target | None, place: Cursor) -> tuple[Target | None, Cursor]:
    """What `actions.remove` stands for, given `actions`."""
    while isinstance(target, Namespace) and (access := place.holder(*MEMBERS)):
        place = access
        target = _followed(project, resolve_export(project, target.path, place.text))
    return target, place


def _is_handed_over(place: Cursor) -> bool:
    is_exported = place.parent is not None and place.parent.parent is None
    return not (is_exported or slot_of(place) or call_of(place))


def _followed(project: Project, target: Target | None) -> Target | None:
    """Through each `const remove = deleteUser`."""
    for _ in range(_MAX_ALIASES):
        if not isinstance(target, Definition) or target.node.op is not Op.NAME:
            break
        target = resolve_name(project, target.path, target.node.text)
    return target


def _identity(target: Target | None) -> object:
    return (target.path, target.name) if isinstance(target, Definition) else target

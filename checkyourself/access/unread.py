"""The code behind an entry file that has no syntax tree."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.handlers import handlers_in
from checkyourself.dataflow.effects import Action, Opacity
from checkyourself.languages.bundles import why_unparsed
from checkyourself.languages.edges import WHOLE
from checkyourself.languages.importers import importers_of
from checkyourself.languages.imports import imports_of, is_pattern
from checkyourself.languages.lowered import language_of, unreadable_statements
from checkyourself.languages.modules import Definition, Missing, resolve_import
from checkyourself.languages.pages import is_entry
from checkyourself.project.conventions import is_launched, is_routed
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import CODE


class Unread(NamedTuple):
    path: str
    reason: str
    # A statement's first and last line. Zero for a whole file.
    lines: tuple[int, int] = (0, 0)


@fact
def unread_code(project: Project, path: str) -> tuple[Unread, ...]:
    """In an entry file, in the files that it imports, and wherever else its handlers lead."""
    if why_unparsed(project, path):
        # A bundle holds so many words that any search may have taken it for an entry.
        is_served = is_routed(project, path) or is_launched(project, path)
        return _unread_in(project, path) if is_served else ()
    own = _unread_in(project, path)
    imported = dict.fromkeys(_imported(project, path)) if own or handlers_in(project, path) else {}
    reached = (e for handler in handlers_in(project, path) for e in handler.doing(Action.OPAQUE))
    imported |= dict.fromkeys(e.site.path for e in reached if e.opacity is Opacity.UNREADABLE)
    others = (other for other in imported if other != path)
    return (*own, *(unread for other in others for unread in _unread_in(project, other)))


def is_bundle_in_use(project: Project, path: str) -> bool:
    return is_entry(project, path) or any(importers_of(project, path))


def _imported(project: Project, path: str) -> Iterator[str]:
    """Each imported file, and the one that defines each imported name."""
    for statement in imports_of(project, path):
        if is_pattern(statement.specifier):
            continue
        target = language_of(path).resolve(project, path, statement.specifier)
        if target and target.endswith(CODE):
            yield target
            for name in (name for name, _ in statement.names if name != WHOLE):
                found = resolve_import(project, path, statement.specifier, name)
                if isinstance(found, Definition):
                    yield found.path
                elif isinstance(found, Missing):
                    yield from _starred(project, target)


@fact
def _starred(project: Project, path: str) -> list[str]:
    """Where a name that is not found may be defined, by a statement that cannot be read."""
    found, resolve = [path], language_of(path).resolve
    seen = {path}
    for source in found:
        for statement in imports_of(project, source):
            target = (
                resolve(project, source, statement.specifier) if statement.is_re_export else None
            )
            if target and target not in seen:
                seen.add(target)
                found.append(target)
    return found


@fact
def _unread_in(project: Project, path: str) -> tuple[Unread, ...]:
    if reason := why_unparsed(project, path):
        return (Unread(path, reason),)
    found, text, line, at = [], project.text(path), 1, 0
    for start, end in unreadable_statements(project, path):
        line, at = line + text.count(b"\n", at, start), start
        lines = line, line + text.count(b"\n", start, end)
        found.append(Unread(path, "a statement has a syntax error", lines))
    return tuple(found)

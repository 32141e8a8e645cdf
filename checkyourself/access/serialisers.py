"""Columns that an app takes out of its responses after the handlers have returned."""

import re

from checkyourself.languages.files import shipped
from checkyourself.languages.importers import importers_of
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_SUFFIXES = (".ts",)
_INTERCEPTS = Keywords("NestInterceptor")
_FOR_ALL = Keywords("useGlobalInterceptors(", "APP_INTERCEPTOR")
_FOR_ONE = Keywords("UseInterceptors(")
_REMOVES = (
    r"\bdelete\s+[\w.?]+\b{0}\b|\bomit\([^)]{{,200}}\b{0}\b"
    r"|\b{0}(?::\s*\w+)?,[\w\s,:]{{,200}}\.\.\.\w+\s*\}}\s*="
)


@fact
def is_intercepted(project: Project, controller: str, column: str) -> bool:
    """A NestJS interceptor of the app or the controller removes it, or a file that it imports."""
    users = set(shipped(project, project.containing(_FOR_ALL, _SUFFIXES)))
    users.update({controller}.intersection(project.containing(_FOR_ONE, _SUFFIXES)))
    written = project.containing(_INTERCEPTS, _SUFFIXES)
    used = {path for path in written if users & _with_importers(project, path)}
    removes = Regex(_REMOVES.format(re.escape(column)).encode())
    return bool(used) and any(
        removes.search(project.text(path)) and used & _with_importers(project, path)
        for path in project.with_suffix(*_SUFFIXES)
    )


def _with_importers(project: Project, path: str) -> set[str]:
    """Also those that import it through files that re-export it."""
    found, pending = {path}, [path]
    for file in pending:
        for importer, statement in importers_of(project, file):
            if importer not in found and statement.is_re_export:
                pending.append(importer)
            found.add(importer)
    return found

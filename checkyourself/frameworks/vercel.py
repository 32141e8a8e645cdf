"""Vercel's functions, in an `api` folder."""

from collections.abc import Iterator

from checkyourself.dataflow.values import (
    REPLY,
)
from checkyourself.frameworks import firebase, next_middleware
from checkyourself.frameworks.chain import Entry
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    exported_handlers,
    scripts_matching,
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_VERCEL = Regex(r"^((?:.*?/)??)(api/(?:[^_./][^/]*/)*[^_./][^/]*)\.[mc]?[jt]s$")


def files(project: Project) -> Iterator[str]:
    return (p for p in scripts_matching(project, _VERCEL) if _is_vercel(project, p))


def _is_vercel(project: Project, path: str) -> bool:
    """The folder is at a project's root, and is not a package of its own."""
    found = _VERCEL.search(path)
    root = found[1] if found else ""
    beside = (
        not root or project.exists(f"{root}package.json") or project.exists(f"{root}vercel.json")
    )
    return bool(found) and beside and "/src/" not in path


def entries(project: Project, path: str) -> Iterator[Entry]:
    if (found := _VERCEL.search(path)) and not firebase.is_firebase(project, path):
        route, wanted = url_of(found[2]), ("default", *HTTP_METHODS)
        for entry in exported_handlers(project, path, "Vercel", route, REPLY, *wanted):
            before, cause = next_middleware.layers(project, found[1], route, entry.method)
            yield entry._replace(layers=(*before, *entry.layers), cause=cause)

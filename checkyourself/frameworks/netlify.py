"""Netlify's functions and edge functions."""

from collections.abc import Iterator

from checkyourself.dataflow.values import (
    REQUEST,
)
from checkyourself.frameworks.chain import Entry
from checkyourself.frameworks.exports import (
    exported_handlers,
    scripts_matching,
)
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_NETLIFY = Regex(r"(?:^|/)netlify/(?:edge-)?functions/([^/]+?)(?:/(?:index|\1))?\.[mc]?[jt]s$")


def files(project: Project) -> Iterator[str]:
    return iter(scripts_matching(project, _NETLIFY))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _NETLIFY.search(path):
        route = f"/.netlify/functions/{found[1]}"
        yield from exported_handlers(project, path, "Netlify", route, REQUEST, "handler", "default")

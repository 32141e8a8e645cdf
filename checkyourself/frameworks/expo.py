"""Expo Router's API routes."""

from collections.abc import Iterator

from checkyourself.dataflow.sources import request_value
from checkyourself.frameworks.chain import Entry
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    exported_handlers,
    scripts_matching,
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex

_ROUTE = Regex(r"(?:^|/)app/(.*)\+api\.[jt]sx?$")


def files(project: Project) -> Iterator[str]:
    return iter(scripts_matching(project, _ROUTE))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _ROUTE.search(path):
        route, parameters = url_of(found[1]), request_value("params")
        yield from exported_handlers(project, path, "Expo", route, parameters, *HTTP_METHODS)

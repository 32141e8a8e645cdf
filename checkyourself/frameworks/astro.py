"""Astro: endpoints, behind the site's middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.values import REQUEST
from checkyourself.frameworks.chain import (
    Entry,
    Layer,
    handle,
    request_to,
)
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    exported,
    hooks_in,
    scripts_matching,
    url_of,
)
from checkyourself.project.facts import Project
from checkyourself.project.paths import folder_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies_in

_ASTRO = Regex(r"^((?:.*/)?)src/pages/(.*)\.[jt]s$")


def files(project: Project) -> Iterator[str]:
    return (p for p in scripts_matching(project, _ASTRO) if _is_astro(project, p))


def _is_astro(project: Project, path: str) -> bool:
    return "astro" in dependencies_in(project, folder_of(path))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _ASTRO.search(path):
        route, stem = url_of(found[2]), f"{found[1]}src/middleware"
        for method, function, site in exported(project, path, *HTTP_METHODS):
            hooks = hooks_in(project, stem, "onRequest", request_to(route, method))
            last = Layer(handle, function, site, (REQUEST,))
            yield Entry("Astro", method, route, site, (*hooks, last))

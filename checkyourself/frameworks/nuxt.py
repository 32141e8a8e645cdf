"""Nuxt: server routes, behind all of the server's middleware."""

from collections.abc import Iterator

from checkyourself.dataflow.values import REQUEST
from checkyourself.frameworks.chain import Entry, Layer, request_to, serving, unless_answered
from checkyourself.frameworks.exports import exported, scripts_matching, served, url_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex

_NUXT = Regex(r"^((?:.*/)?)server/(api/.*?|routes/.*?)(?:\.(get|post|put|patch|delete))?\.[jt]s$")
_NUXT_MIDDLEWARE = Regex(r"(?:^|/)server/middleware/")
_EVENT_HANDLER = Keywords("ventHandler(")


def files(project: Project) -> Iterator[str]:
    return (p for p in scripts_matching(project, _NUXT) if project.contains(p, _EVENT_HANDLER))


def entries(project: Project, path: str) -> Iterator[Entry]:
    if found := _NUXT.search(path):
        route = url_of(found[2].removeprefix("routes/"))
        yield from _nuxt(project, path, found[1], route, found[3] or "")


def _nuxt(project: Project, path: str, root: str, route: str, method: str) -> Iterator[Entry]:
    request = request_to(route, method.upper())
    before = [
        Layer(unless_answered, function, site, (request,))
        for file in scripts_matching(project, _NUXT_MIDDLEWARE)
        if file.startswith(f"{root}server/")
        for _, function, site in exported(project, file, "default")
    ]
    for _, function, site in served(project, path, "default"):
        yield Entry(
            "Nuxt",
            method.upper(),
            route,
            site,
            (*before, Layer(serving(function), function, site, (REQUEST,))),
        )

"""Cloudflare's Pages functions, and any module that exports `fetch` as a worker does."""

from collections.abc import Iterator

from checkyourself.dataflow.values import (
    REQUEST,
    UNKNOWN,
    External,
    List,
)
from checkyourself.frameworks import supabase
from checkyourself.frameworks.chain import Entry, Layer, is_handler, request_to, until_next
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    exported_handlers,
    script_at,
    scripts_matching,
    site_of,
    url_of,
)
from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, folders_above
from checkyourself.project.regex import Regex

_PAGES = Regex(r"(?:^|/)functions/((?:[^_/][^/]*/)*[^_/][^/]*)\.[jt]s$")
_ON_REQUEST = Keywords("onRequest")
_ENVIRONMENT = External("?env")
_FETCH = Keywords("async fetch(", "fetch: ", "  fetch(", "{ fetch")
_EXPORTS_FETCH = Regex(rb"export default \{|async fetch\(|fetch: async")


def files(project: Project) -> Iterator[str]:
    yield from (p for p in scripts_matching(project, _PAGES) if project.contains(p, _ON_REQUEST))
    yield from shipped(
        project, (p for p in project.containing(_FETCH, SCRIPT) if _may_export(project, p))
    )


@fact
def _may_export(project: Project, path: str) -> bool:
    return _EXPORTS_FETCH.search(project.text(path)) is not None


def entries(project: Project, path: str) -> Iterator[Entry]:
    if (found := _PAGES.search(path)) and project.contains(path, _ON_REQUEST):
        route, wanted = url_of(found[1]), (f"onRequest{m.title()}" for m in ("", *HTTP_METHODS))
        for entry in exported_handlers(project, path, "Cloudflare", route, REQUEST, *wanted):
            yield entry._replace(layers=(*_pages_middleware(project, entry), *entry.layers))
        return
    function = (export_of(project, path, "default") or UNKNOWN).field("fetch")
    if function and is_handler(function):
        site, route = site_of(project, path, "default"), supabase.edge_function(path)
        layers = supabase.layers(function, site, _ENVIRONMENT)
        yield Entry("Supabase" if route else "Cloudflare", "", route or "/", site, layers)


def _pages_middleware(project: Project, entry: Entry) -> Iterator[Layer]:
    """A `_middleware` file runs before the functions of its folder and of those below."""
    for folder in reversed(folders_above(entry.site.path)):
        path = script_at(project, f"{folder}_middleware")
        if path and (given := export_of(project, path, "onRequest")):
            site, request = (
                site_of(project, path, "onRequest"),
                request_to(entry.route, entry.method),
            )
            for function in given.items if isinstance(given, List) else (given,):
                yield Layer(until_next, function, site, (request,))

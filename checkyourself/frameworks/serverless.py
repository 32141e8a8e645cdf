"""Functions on Vercel, Netlify, Cloudflare and Firebase."""

from collections.abc import Iterator

from checkyourself.dataflow.sources import request_value
from checkyourself.dataflow.values import (
    REPLY,
    REQUEST,
    UNKNOWN,
    External,
    Function,
    List,
    Router,
    Value,
    Values,
    Wrapped,
)
from checkyourself.frameworks import next_middleware
from checkyourself.frameworks.chain import Entry, Layer, handle, is_handler, request_to, until_next
from checkyourself.frameworks.exports import (
    HTTP_METHODS,
    export_of,
    exported,
    script_at,
    scripts_matching,
    site_of,
    url_of,
)
from checkyourself.languages.files import shipped
from checkyourself.languages.lowered import function_at
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT, folders_above
from checkyourself.project.regex import Regex

_VERCEL = Regex(r"^((?:.*?/)??)(api/(?:[^_./][^/]*/)*[^_./][^/]*)\.[mc]?[jt]s$")
_NETLIFY = Regex(r"(?:^|/)netlify/(?:edge-)?functions/([^/]+?)(?:/(?:index|\1))?\.[mc]?[jt]s$")
_PAGES = Regex(r"(?:^|/)functions/((?:[^_/][^/]*/)*[^_/][^/]*)\.[jt]s$")
_SUPABASE = Regex(r"(?:^|/)supabase/functions/([^_/][^/]*)/")
_FIREBASE = Keywords("onCall(", "onRequest(", "onCall<")
_ON_REQUEST = Keywords("onRequest")
_WORKER = Keywords("async fetch(", "fetch: async")
_ENVIRONMENT = External("?env")


def files(project: Project) -> Iterator[str]:
    yield from (p for p in scripts_matching(project, _VERCEL) if _is_vercel(project, p))
    yield from scripts_matching(project, _NETLIFY)
    yield from (p for p in scripts_matching(project, _PAGES) if project.contains(p, _ON_REQUEST))
    for keywords in (_FIREBASE, _WORKER):
        yield from shipped(project, project.containing(keywords, SCRIPT))


def _is_vercel(project: Project, path: str) -> bool:
    """The folder is at a project's root, and is not a package of its own."""
    found = _VERCEL.search(path)
    root = found[1] if found else ""
    beside = (
        not root or project.exists(f"{root}package.json") or project.exists(f"{root}vercel.json")
    )
    return bool(found) and beside and "/src/" not in path


def edge_function(path: str) -> str:
    """The route of the Supabase function that a file belongs to, if any."""
    found = _SUPABASE.search(path)
    return f"/functions/v1/{found[1]}" if found else ""


def entries(project: Project, path: str) -> Iterator[Entry]:
    if project.contains(path, _FIREBASE) and b"firebase-functions" in project.text(path):
        yield from _firebase(project, path)
    elif found := _NETLIFY.search(path):
        yield from _each(
            project,
            path,
            "Netlify",
            f"/.netlify/functions/{found[1]}",
            REQUEST,
            "handler",
            "default",
        )
    elif (found := _VERCEL.search(path)) and _is_vercel(project, path):
        route = url_of(found[2])
        for entry in _each(project, path, "Vercel", route, REPLY, "default", *HTTP_METHODS):
            before, cause = next_middleware.layers(project, found[1], route, entry.method)
            yield entry._replace(layers=(*before, *entry.layers), cause=cause)
    elif (found := _PAGES.search(path)) and project.contains(path, _ON_REQUEST):
        wanted = (f"onRequest{method.title()}" for method in ("", *HTTP_METHODS))
        for entry in _each(project, path, "Cloudflare", url_of(found[1]), REQUEST, *wanted):
            yield entry._replace(layers=(*_pages_middleware(project, entry), *entry.layers))
    elif project.contains(path, _WORKER):
        function = (export_of(project, path, "default") or UNKNOWN).field("fetch")
        if function and is_handler(function):
            site, route = site_of(project, path, "default"), edge_function(path)
            last = Layer(handle, function, site, (REQUEST, _ENVIRONMENT))
            yield Entry("Supabase" if route else "Cloudflare", "", route or "/", site, (last,))


def _each(
    project: Project, path: str, host: str, route: str, second: Value, *wanted: str
) -> Iterator[Entry]:
    for name, function, site in exported(project, path, *wanted):
        method = name.removeprefix("onRequest").upper()
        layers = (Layer(handle, function, site, (REQUEST, second)),)
        yield Entry(host, method if method in HTTP_METHODS else "", route, site, layers)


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


def _firebase(project: Project, path: str) -> Iterator[Entry]:
    for name, function, site in exported(project, path):
        if not isinstance(function, Wrapped) or not function.name.endswith(("onCall", "onRequest")):
            continue
        inner = function.function
        if isinstance(inner, Router):
            continue
        arguments: Values = (REQUEST, REPLY)
        if function.name.endswith("onCall") and _takes_data_first(project, function):
            arguments = (request_value("body"), REQUEST)
        yield Entry("Firebase", "", name, site, (Layer(handle, inner, site, arguments),))


def _takes_data_first(project: Project, function: Wrapped) -> bool:
    """The first generation passes `(data, context)`, and the second one request."""
    inner = function.function
    if "v2" in function.name or not isinstance(inner, Function):
        return "v2" not in function.name
    parameters = function_at(project, *inner.closure.site[:3]).parameters
    return len(parameters) != 1 or parameters[0].pattern.text == "data"

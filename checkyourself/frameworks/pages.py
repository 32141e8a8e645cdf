"""The pages of an app that Next.js, React Router or Wouter routes."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.frameworks.addresses import REST, Segments, fits, fits_end, route_segments
from checkyourself.frameworks.exports import url_of
from checkyourself.languages.files import shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies, technologies

_BY_FILE = Regex(r"(?:^|/)(?:app/(.*?)/?(?:page|route)|pages/(.*))\.(?:[jt]sx?|mdx?)$")
_ROUTERS = ("react-router-dom", "react-router", "wouter")
# With one of these, pages also come from somewhere that is not read.
_OTHER_ROUTERS = ("@tanstack/react-router", "vite-plugin-pages", "next-intl", "@docusaurus/core")
_TABLES = Keywords("Route ", "Route\n", "Router(", "useRoutes(", "RouteObject")
_DECLARES = Regex(rb"<\w*Route\s|create\w+Router\(|useRoutes\(|RouteObject", linear=True)
_PATH = Regex(rb"""\bpath(?:=\{?|: *)(?:"([^"\n]*)"|'([^'\n]*)'|(string\b)|(\S))""", linear=True)
_TABLE_ELSEWHERE = Regex(
    rb"(?:create\w+Router|useRoutes)\(\s*\w+\s*[,)]|children: \w|\.\.\.\w*outes"
)
_FALLBACK = Regex(
    rb"""(?:path(?:=|: )["']/?\*["'],?\s*element(?:=\{|: )|<Route(?: component=\{|>\s*))"""
    rb"(?:\{\(\) => )?<?(?:Navigate|Redirect|Log[iI]n|Auth|Sign|Landing)",
    linear=True,
)
_MAX_SEGMENTS = 8


class Pages(NamedTuple):
    routes: frozenset[Segments]
    # A route's path may go on from its parent's, and which is whose parent is not known.
    may_nest: bool
    # An unknown path shows one of the app's own pages, which may be the one to sign in.
    falls_back: bool = False

    @property
    def names(self) -> list[str]:
        return [segment for route in self.routes for segment in route]

    def has(self, address: Segments) -> bool:
        if not self.may_nest:
            return any(fits_end(address, route) for route in self.routes)
        return len(address) > _MAX_SEGMENTS or any(
            fits(address, route)
            or (self._starts(address, route) and self.has(address[len(route) :]))
            for route in self.routes
        )

    @staticmethod
    def _starts(address: Segments, route: Segments) -> bool:
        return 0 < len(route) < len(address) and fits(address[: len(route)], route)


@fact
def pages_of(project: Project) -> Pages | None:
    """None unless one router makes them all, from paths that are written out."""
    frontends, installed = set(technologies(project, "frontend")), dependencies(project)
    if not frontends <= {"React", "Vite", "Next.js"} or not installed.isdisjoint(_OTHER_ROUTERS):
        return None
    if "Next.js" in frontends:
        found = filter(None, map(_BY_FILE.search, project.paths))
        routes = frozenset(route_segments(url_of(one[1] or one[2] or "")) for one in found)
        if "@auth0/nextjs-auth0" in installed:  # Its middleware serves these.
            routes |= {("auth", REST)}
        return Pages(routes, False) if routes and installed.isdisjoint(_ROUTERS) else None
    declared = list(_declared(project)) if not installed.isdisjoint(_ROUTERS) else []
    known = [route for route in declared if route is not None]
    is_whole = known and len(known) == len(declared)
    falls_back = any(_FALLBACK.search(project.text(path)) for path in _tables(project))
    return Pages(frozenset(known) - {(REST,)}, True, falls_back) if is_whole else None


def _tables(project: Project) -> Iterator[str]:
    return shipped(project, project.containing(_TABLES, SCRIPT))


def _declared(project: Project) -> Iterator[Segments | None]:
    for path in _tables(project):
        yield from _declared_in(project, path)


@fact
def _declared_in(project: Project, path: str) -> tuple[Segments | None, ...]:
    """None stands for a path that is computed."""
    if not _DECLARES.search(project.text(path)):
        return ()
    code = without_comments(project.text(path))
    if _TABLE_ELSEWHERE.search(code):
        return (None,)
    paths = (match for match in _PATH.finditer(code) if not match[3])
    return tuple(None if m[4] else route_segments((m[1] or m[2] or b"").decode()) for m in paths)

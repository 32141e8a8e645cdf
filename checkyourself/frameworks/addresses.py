"""The addresses that a project serves, where all of them could be listed."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.dataflow.values import HOLE
from checkyourself.frameworks.exports import HTTP_METHODS, url_of
from checkyourself.frameworks.routers import registered_paths
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.project.stack import is_understood, technologies

Segments = tuple[str, ...]
# In a route: any one segment, and all that may follow.
ONE, REST = ":", "*"
_LISTED = frozenset(
    ("Next.js", "SvelteKit", "Express", "Hono", "Fastify", "Koa", "FastAPI", "Flask", "tRPC")
)
_FILE_ROUTE = Regex(
    r"(?:^|/)(?:app/(.*?)/?route|routes/(.*?)/?\+server|(api/.*?)|(?:netlify/)?functions/(.*?))"
    r"\.\w+$"
)
_ANY_REST = Regex(r"\*|\.\.\.|\[\[|:path\}|<path:|[?+]$|\0")
_ANY_ONE = Regex(r"[:<{\[(]")


class Address(NamedTuple):
    # Empty if it answers any.
    method: str
    segments: Segments


@fact
def served_addresses(project: Project) -> tuple[Address, ...] | None:
    """None if some server's routes could not all be found."""
    if not is_understood(project) or not _LISTED.issuperset(technologies(project, "server")):
        return None
    registered = registered_paths(project)
    if registered is None:
        return None
    found = (Address(method, route_segments(path)) for method, path in registered)
    # A route for everything sends the page of a single-page app, or a 404.
    return (*(one for one in found if one.segments[:1] != (REST,)), *_by_file(project))


def _by_file(project: Project) -> Iterator[Address]:
    for path in project.with_suffix(*SCRIPT, *PYTHON):
        if found := _FILE_ROUTE.search(path):
            route = route_segments(url_of(next(filter(None, found.groups()), "")))
            has_methods = found[1] is not None or found[2] is not None
            methods = _methods_named(project, path) if has_methods else ()
            yield from (Address(method, route) for method in methods or ("",))


@fact
def _methods_named(project: Project, path: str) -> tuple[str, ...]:
    text = project.text(path)
    return () if b"export *" in text else tuple(m for m in HTTP_METHODS if m.encode() in text)


def route_segments(route: str) -> Segments:
    """In any framework's spelling. A prefix that is not known is left out."""
    parts = [part for part in route.lower().split("/") if part]
    while len(parts) > 1 and HOLE in parts[0]:
        del parts[0]
    return tuple(REST if _ANY_REST.search(p) else ONE if _ANY_ONE.search(p) else p for p in parts)


def fits(asked: Segments, route: Segments) -> bool:
    """Whether a route may serve an address, in which each HOLE stands for any text."""
    for at, segment in enumerate(route):
        if segment == REST:
            return True
        if at == len(asked):
            return False
        known, has_hole, _ = asked[at].partition(HOLE)
        if segment != ONE and not (segment.startswith(known) if has_hole else segment == known):
            return False
        if has_hole and at == len(asked) - 1:
            return True
    return len(asked) == len(route)


def fits_end(asked: Segments, route: Segments) -> bool:
    """The same where a client, a proxy or a locale may put a prefix before the address."""
    starts = (at for at, segment in enumerate(route) if at == 0 or segment not in (ONE, REST))
    return asked == route or any(fits(asked, route[at:]) for at in starts)

"""Route patterns: joining them, and whether middleware's pattern covers all of a route's URLs."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import NamedTuple
from zlib import crc32

from checkyourself.dataflow import texts
from checkyourself.dataflow.effects import Site
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import HOLE, Pattern, Value
from checkyourself.libraries import routes
from checkyourself.project.regex import Regex

# A part that is not known is a HOLE, a number that tells it from other such parts, and a HOLE.
_UNKNOWN = Regex(r"\0\d+\0")
_LITERAL = Regex(r"[\w/.~-]*(?![?+])")
_MAX_SAMPLES = 64
_LONGEST = 2000


class Piece(NamedTuple):
    """A part of a pattern: a regular expression for it, and texts that stand for all it matches."""

    regex: str
    samples: tuple[str, ...]


# Splits a pattern into pieces. None if it is not understood.
Dialect = Callable[[str], list[Piece] | None]


class Scope(NamedTuple):
    """The URLs for which middleware runs."""

    # Where its router is mounted.
    base: str = ""
    path: str | Pattern = ""
    # Whether the path must match a URL to its end, and not just its start.
    is_whole: bool = False

    @property
    def literal(self) -> str:
        """What every such URL starts with, in lower case."""
        path = self.path if isinstance(self.path, str) else ""
        return _literal(self.base + path).rstrip("/").lower()


EVERYWHERE = Scope()


def path_of(value: Value | None, site: Site) -> str:
    """A value as a path. Unknown parts are the same if they are one setting, or at one site."""
    if value is None:
        return ""
    settings = sorted(t.name for t in value.taints if t.source is Source.SETTING)
    number = crc32(repr(settings or site).encode())
    return texts.shown(value).replace(HOLE, f"{HOLE}{number}{HOLE}")


def joined(prefix: str, path: str) -> str:
    return f"{prefix.rstrip('/')}/{path.lstrip('/')}" if path.strip("/") else prefix


def shown(path: str) -> str:
    """The route, as findings name it."""
    return "/".join(("", *filter(None, _UNKNOWN.sub("", path).split("/"))))


def literal(text: str) -> Piece:
    return Piece("".join(c if c.isalnum() or not c.isascii() else f"\\{c}" for c in text), (text,))


def covers(dialect: Dialect, scope: Scope, route: str) -> bool | None:
    """Whether every URL of the route is in the scope. None if that cannot be told."""
    base, path = scope.base.rstrip("/"), scope.path
    if route == base or route.startswith(f"{base}/"):
        base, route = "", route.removeprefix(base)
    if isinstance(path, str) and HOLE in path and not base:
        path = joined("", path)
        shared = path[: path.rindex(HOLE) + 1]
        if route.startswith(shared):
            path, route = f"/x{path.removeprefix(shared)}", f"/x{route.removeprefix(shared)}"
    if not base and not path:
        return True
    known, has_hole, _ = route.partition(HOLE)
    urls = _samples(dialect, known.rpartition("/")[0] if has_hole else route)
    if urls and has_hole:
        urls = tuple(url + rest for url in urls for rest in ("", "/1", "/1/1"))
    outcomes = {_matches(dialect, Scope(base, path, scope.is_whole), url) for url in urls or ()}
    if outcomes == {True} or (False in outcomes and not has_hole):
        return outcomes == {True}
    ours, theirs = Scope(base, path).literal, _literal(route).lower()
    return None if ours.startswith(theirs) or theirs.startswith(ours) else False


def _literal(pattern: str) -> str:
    found = _LITERAL.match(pattern)
    return found[0] if found else ""


@lru_cache(maxsize=2**10)
def _samples(dialect: Dialect, route: str) -> tuple[str, ...] | None:
    pieces = dialect(route) if len(route) < _LONGEST else None
    count = 1
    for piece in pieces or ():
        count *= len(piece.samples)
    if pieces is None or not 0 < count <= _MAX_SAMPLES:
        return None
    return tuple(map("".join, product(*(piece.samples for piece in pieces))))


@lru_cache(maxsize=2**10)
def _regex(dialect: Dialect, pattern: str) -> str | None:
    pieces = dialect(pattern) if HOLE not in pattern and len(pattern) < _LONGEST else None
    return None if pieces is None else "".join(piece.regex for piece in pieces)


def _matches(dialect: Dialect, scope: Scope, url: str) -> bool | None:
    base = _regex(dialect, scope.base)
    if base is None:
        return None
    if base:
        if (rest := routes.rest_after(base, url)) is None:
            return False
        url = rest
    if isinstance(scope.path, Pattern):
        return routes.search(scope.path.text, url or "/")
    own = _regex(dialect, scope.path if scope.is_whole else scope.path.rstrip("/"))
    if own is None:
        return None
    return routes.search(f"^{own}{'$' if scope.is_whole else '(?:/|$)'}", url or "/")

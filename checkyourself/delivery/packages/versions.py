"""The order of versions, and ranges, as npm and PyPI define them."""

from functools import lru_cache
from typing import Any, NamedTuple

from checkyourself.model.advisory import NPM, Advisory, Event
from checkyourself.project.regex import Regex

_EXACT = Regex(r"[=v\s]*(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)\s*")


class Span(NamedTuple):
    """A run of affected versions."""

    # The version that ends it, if one is known.
    fixed: str = ""


@lru_cache(maxsize=2**14)
def rank(ecosystem: str, version: str) -> Any:
    """A value that sorts as the version does. None for text that is no version."""
    try:
        if ecosystem == NPM:
            from nodesemver import loose_key_function

            return loose_key_function(version)
        from packaging.version import Version

        return Version(version)
    except (ValueError, TypeError):
        return None


def exact(spec: str) -> str:
    """The one version that an npm range allows, or ""."""
    match = _EXACT.fullmatch(spec)
    return match[1] if match else ""


def lowest_allowed(spec: str) -> str:
    """Of a pin, or of a range such as `^1.2.3`. Otherwise ""."""
    return exact(spec.removeprefix(">").lstrip("^~"))


def rules_out(spec: str, version: str) -> bool:
    """Whether an npm range excludes the version. A tag or an address excludes none."""
    if spec.lstrip("^~") == version or not spec.lstrip("^~<>=v ")[:1].isdigit():
        return False
    import nodesemver

    try:
        return not nodesemver.satisfies(version, spec, loose=True, include_prerelease=True)
    except (ValueError, TypeError):
        return False


def span_around(advisory: Advisory, version: str) -> Span | None:
    """The run of affected versions that holds this one. None if it is not affected."""
    ecosystem = advisory.ecosystem
    own = rank(ecosystem, version)
    for events in advisory.ranges if own is not None else ():
        if span := _span_in(ecosystem, events, own):
            return span
    is_listed = version in advisory.versions or (
        own is not None and any(rank(ecosystem, listed) == own for listed in advisory.versions)
    )
    return Span() if is_listed else None


def _span_in(ecosystem: str, events: tuple[Event, ...], own: Any) -> Span | None:
    """The OSV format's own algorithm. A range with a bound that is no version tells nothing."""
    is_affected = ("introduced", "0") in events
    ranked = [(rank(ecosystem, at), kind, at) for kind, at in events if at != "0"]
    if any(bound is None for bound, _, _ in ranked):
        return None
    # At one version `fixed` sorts before `introduced`, and that before `last_affected`.
    for bound, kind, at in sorted(ranked):
        if bound > own or (bound == own and kind == "last_affected"):
            if kind != "introduced":
                return Span(at if kind == "fixed" else "") if is_affected else None
        else:
            is_affected = kind == "introduced"
    return Span() if is_affected else None


def lowest_fix(advisories: list[Advisory], version: str) -> str:
    """The lowest later version that none of them affects, or "" if there is none."""
    while spans := list(filter(None, (span_around(one, version) for one in advisories))):
        if not all(span.fixed for span in spans):
            return ""
        ecosystem = advisories[0].ecosystem
        version = max((span.fixed for span in spans), key=lambda fix: rank(ecosystem, fix))
    return version

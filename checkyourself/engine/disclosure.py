"""The last step before a result leaves the engine: source lines in, secrets out."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from checkyourself.credentials.redact import redact
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project

T = TypeVar("T")

# A longer line is minified or data, and says nothing in a frame.
_MAX_EXCERPT_BYTES = 400
_QUOTING_FIELDS = (
    "title",
    "risk",
    "fix",
    "evidence",
    "location",
    "place",
    "cause",
    "excerpt",
    "waiver",
)


def with_excerpts(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """Gives each finding its source line, unless a secret was found on that line."""
    findings = list(findings)
    secret_lines = {f.location[:2] for f in findings if f.secret and f.location}
    lines = lru_cache(maxsize=16)(lambda path: project.text(path).split(b"\n"))

    def framed(finding: Finding) -> Finding:
        at = finding.location
        if at is None or at[:2] in secret_lines or at[1:] == (1, 1, 1, 1):
            return finding
        line = b"".join(lines(at.path)[at.line - 1 : at.line])
        return (
            finding._replace(excerpt=line.decode()) if len(line) <= _MAX_EXCERPT_BYTES else finding
        )

    return [framed(finding) for finding in findings]


def redactor() -> Callable[[T], T]:
    """A function that redacts all the text in a finding, or in sequences and mappings."""
    text = cache(redact)

    @cache
    def finding(value: Finding) -> Finding:
        return value._replace(**{name: clean(getattr(value, name)) for name in _QUOTING_FIELDS})

    def clean(value: Any) -> Any:
        if type(value) is str:
            return text(value)
        if isinstance(value, Finding):
            return finding(value)
        if isinstance(value, tuple | list):
            return getattr(type(value), "_make", type(value))(map(clean, value))
        if isinstance(value, Mapping):
            return {clean(key): clean(item) for key, item in value.items()}
        return value

    return cast(Callable[[T], T], clean)

"""The last step before a result leaves the engine: source lines in, secrets out."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, TypeVar, cast

from checkyourself.credentials.known import KnownSecrets
from checkyourself.credentials.redact import redact
from checkyourself.engine.checking import checks_for, outcomes_of
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project, fact
from checkyourself.rules.catalogue import all_rules

T = TypeVar("T")

# A longer line is minified or data, and says nothing in a frame.
_MAX_EXCERPT_BYTES = 400
_QUOTING_FIELDS = (
    "title",
    "risk",
    "fix",
    "verification",
    "rollback",
    "evidence",
    "location",
    "place",
    "members",
    "cause",
    "root",
    "parts",
    "waiver",
)


def with_excerpts(project: Project, findings: Iterable[Finding]) -> list[Finding]:
    """Gives each finding its source line, unless a secret was found on that line."""
    secret_lines = {f.location[:2] for f in _secret_findings(project) if f.location}
    lines = lru_cache(maxsize=16)(lambda path: project.text(path).split(b"\n"))

    def framed(finding: Finding) -> Finding:
        at = finding.location
        finding = finding._replace(root=framed(finding.root)) if finding.root else finding
        if at is None or finding.secret or at[:2] in secret_lines or at[1:] == (1, 1, 1, 1):
            return finding
        line = b"".join(lines(at.path)[at.line - 1 : at.line])
        return (
            finding._replace(excerpt=line.decode()) if len(line) <= _MAX_EXCERPT_BYTES else finding
        )

    return [framed(finding) for finding in findings]


class Redactor:
    """Redacts all the text in a finding, or in sequences and mappings.

    Besides what `redact` recognises, it hides each value that a rule takes for a secret in one of
    the projects, even if that rule is off or its finding is waived.
    """

    def __init__(self, *projects: Project) -> None:
        self._known = KnownSecrets()
        self._text, self._finding = cache(self._clean_text), cache(self._clean_finding)
        for project in projects:
            self.learn(project)

    def learn(self, project: Project) -> None:
        for secret in {secret for f in _secret_findings(project) for secret in f.hides}:
            self._known.add(secret)
        self._text.cache_clear()
        self._finding.cache_clear()

    def __call__(self, value: T) -> T:
        return cast(T, self._clean(value))

    @contextmanager
    def errors(self) -> Iterator[None]:
        """For a step whose errors quote the project."""
        try:
            yield
        except UserError as error:
            raise UserError(self(error.message), error.code) from None

    def _clean(self, value: Any) -> Any:
        if type(value) is str:
            return self._text(value)
        if isinstance(value, Finding):
            return self._finding(value)
        if isinstance(value, tuple | list):
            return getattr(type(value), "_make", type(value))(map(self._clean, value))
        if isinstance(value, Mapping):
            return {self._clean(key): self._clean(item) for key, item in value.items()}
        return value

    def _clean_text(self, text: str) -> str:
        return redact(self._known.hide(text))

    def _clean_finding(self, finding: Finding) -> Finding:
        quoted = {name: self._clean(getattr(finding, name)) for name in _QUOTING_FIELDS}
        excerpt = "" if self._known.occur_in(finding.excerpt) else redact(finding.excerpt)
        return finding._replace(**quoted, excerpt=excerpt, hides=(), remedy=None)


@fact
def _secret_findings(project: Project) -> tuple[Finding, ...]:
    """Whatever the config says. A check that has run already costs nothing more."""
    rules = {id for id, rule in all_rules().items() if rule.secret or rule.meets_secrets}
    outcomes = (found for check in checks_for(rules) for found in outcomes_of(project, check))
    return tuple(o for o in outcomes if isinstance(o, Finding) and (o.secret or o.hides))

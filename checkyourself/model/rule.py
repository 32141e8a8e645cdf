"""A rule's definition: the one source of its findings, help and docs."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from checkyourself.model.finding import Finding, Location, Member, Remedy, SecretValue, Severity
from checkyourself.model.rubric import SURFACES


class Rule(NamedTuple):
    id: str
    title: str
    # The worst that it reports. A finding may be milder where the facts show less harm.
    severity: Severity
    surface: str
    # These three are plain words for someone who is not a security engineer.
    risk: str
    fix: str
    verify: str
    fires_on: str
    quiet_on: str
    # The idea to learn so that the defect does not return, as a short noun phrase.
    concept: str
    # How to undo the fix, where reverting the commit is not the answer.
    rollback: str = ""
    # Its subject is a secret: no source line is shown, and history is searched too.
    secret: bool = False
    # Only some of its findings involve a secret. Its checks run even when it is off, as those of
    # a `secret` rule do, to learn what to hide.
    meets_secrets: bool = False
    # Runs only with `--deep`.
    deep: bool = False
    # It compares two sides, so only a gate reports it. An ignore comment for it counts only in
    # the change that adds the comment.
    of_change: bool = False

    @property
    def category(self) -> str:
        return SURFACES[self.surface].category

    def finding(
        self,
        location: Location | None,
        subject: str,
        *,
        title: str = "",
        severity: Severity | None = None,
        risk: str = "",
        fix: str | Remedy = "",
        evidence: Iterable[str] = (),
        place: str = "",
        members: Iterable[Member] = (),
        cause: str = "",
        root: Finding | None = None,
        memory_key: int = 0,
        hides: Iterable[bytes] = (),
    ) -> Finding:
        """A finding of this rule.

        `subject` is what the finding is about, with no path, line or formatting in it. Only
        its hash is kept, so it may be a secret. Each piece of evidence reads `path:line note`.
        `hides` holds the values that the rule took for secrets, without their quotes.
        `root` is a finding about the cause, which need not be reported by itself.
        """
        severity = severity or self.severity
        return Finding(
            rule=self.id,
            severity=severity,
            category=self.category,
            surface=self.surface,
            title=title or self.title,
            risk=risk or self.risk,
            fix=(fix if isinstance(fix, str) else fix.advice) or self.fix,
            remedy=None if isinstance(fix, str) else fix,
            verification=self.verify,
            rollback=self.rollback,
            evidence=tuple(evidence) or ((str(location),) if location else ()),
            location=location,
            fingerprint=fingerprint_of(self.id, subject),
            place=place,
            members=tuple(m._replace(severity=max(m.severity, severity)) for m in members),
            cause=cause,
            root=root,
            secret=self.secret,
            memory_key=memory_key,
            omits_value=bool(memory_key),
            hides=tuple(map(SecretValue, hides)),
        )

    def member(
        self,
        subject: str,
        name: str = "",
        location: Location | None = None,
        severity: Severity = Severity.P0,
    ) -> Member:
        """`subject` should outlast a move, and `name` an edit. It is no worse than its finding."""
        return Member(fingerprint_of(self.id, subject), name, severity, location)


def fingerprint_of(rule: str, subject: str) -> str:
    text = f"{rule}\0{subject}".encode(errors="backslashreplace")
    return hashlib.sha256(text).hexdigest()[:24]

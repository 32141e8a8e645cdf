"""Whether a finding in another file is an old one that moved.

Many fingerprints say little more than their rule, so one defect that is fixed here and another
that is written there would pass for a move.
"""

from functools import cache

from checkyourself.assess.diff import Likeness
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.project.regex import Regex
from checkyourself.rules.catalogue import families
from checkyourself.rules.checks import FileCheck

_WORD = Regex(rb"\w+")
# The share of the shorter file's words that a renamed file keeps.
_KEPT = 0.5


def likeness(base: Project, head: Project) -> Likeness:
    """A move takes the finding's line along, however it is wrapped, or else its whole file."""
    # Any other finding is about the project, and its location is only an example.
    checks = (check for family in families() for check in family.checks)
    of_one_place = {rule.id for c in checks if isinstance(c, FileCheck) for rule in c.rules}

    @cache
    def lines(project: Project, path: str) -> list[bytes]:
        return [b" ".join(_WORD.findall(line)) for line in project.text(path).split(b"\n")]

    def line(project: Project, finding: Finding) -> bytes:
        number = finding.location.line if finding.location else 1
        return b"".join(lines(project, finding.path)[number - 1 : number])

    @cache
    def words(project: Project, path: str) -> frozenset[bytes]:
        return frozenset(_WORD.findall(project.text(path)))

    def is_renamed(old: str, new: str) -> bool:
        if head.exists(old) or base.exists(new):
            return False
        before, after = words(base, old), words(head, new)
        return len(before & after) >= _KEPT * min(len(before), len(after))

    def may_be(old: Finding, new: Finding) -> bool:
        says_more = any(member.fingerprint != new.fingerprint for member in new.members)
        is_known = new.secret or says_more or (new.place and new.place == old.place)
        if old.path == new.path or is_known or new.rule not in of_one_place:
            return True
        before, after = line(base, old), line(head, new)
        return before in after or after in before or is_renamed(old.path, new.path)

    return may_be

"""Examines each side of a gate under one config."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from checkyourself.assess.diff import pair
from checkyourself.assess.loosening import added_comments
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.checking import prepare, run_checks
from checkyourself.engine.disclosure import with_excerpts
from checkyourself.model.config import Config, InlineWaiver
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.project.waivers import inline_waivers
from checkyourself.source.comparison import Comparison


class Examined(NamedTuple):
    project: Project
    findings: list[Finding]
    skipped: list[Skipped]
    comments: list[InlineWaiver]

    def waived(self) -> "Examined":
        return self._replace(findings=self.waivers().apply(self.findings))

    def waivers(self) -> Waivers:
        return Waivers(self.project.config, self.comments, date.today())


def examine_sides(comparison: Comparison, config: Config, rules: Collection[str]) -> list[Examined]:
    """The head first: a work tree is the quickest to read, and the others reuse its facts."""
    head = Project(comparison.head.snapshot, config)
    olds = [Project(old.snapshot, config, head) for old in (comparison.base, *comparison.also_old)]
    sides = [head, *olds]
    prepare(sides, rules)
    return [_examined(side, rules) for side in sides]


def _examined(project: Project, rules: Collection[str]) -> Examined:
    findings, skipped = run_checks(project, rules)
    return Examined(project, with_excerpts(project, findings), skipped, inline_waivers(project))


def new_comments(head: Examined, olds: Sequence[Examined]) -> list[InlineWaiver]:
    """The ignore comments that the change adds, or puts a new secret under."""
    new = set(head.comments)
    now = head.waivers()
    for old in olds if new else ():
        then = old.waivers()
        pairing = pair(old.findings, head.findings)
        carried = {
            comment: earlier
            for before, after in pairing.pairs
            if (comment := now.comment_on(after)) and (earlier := then.comment_on(before))
        }
        borrowed = {now.comment_on(finding) for finding in pairing.added if finding.secret}
        new &= {*added_comments(old.comments, head.comments, carried), *borrowed}
    return sorted(c for c in new if all(differs(c.path, head, old) for old in olds))


def differs(path: str, head: Examined, old: Examined) -> bool:
    return head.project.version(path) != old.project.version(path)

"""Examines each side of a gate under one config, and pairs what they hold."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from typing import NamedTuple

from checkyourself.assess.approval import Request, settled, with_consequences
from checkyourself.assess.diff import Pairing, is_graver, pair
from checkyourself.assess.inheritance import in_hindsight, inherit
from checkyourself.assess.loosening import added_comments
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.checking import checks_for, prepare, run_change_checks, run_checks
from checkyourself.engine.deployed import with_deployed, without_repeats
from checkyourself.engine.disclosure import with_excerpts
from checkyourself.engine.memory import cached, remembered
from checkyourself.engine.moves import likeness
from checkyourself.engine.unread import made_legible, unreadable_code
from checkyourself.model.config import UNREADABLE, Config, InlineWaiver
from checkyourself.model.coverage import Skipped
from checkyourself.model.finding import Finding
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.waivers import inline_waivers
from checkyourself.rules.catalogue import rules_of_change
from checkyourself.rules.database.hindsight import was_there
from checkyourself.source.comparison import Comparison


class Examined(NamedTuple):
    project: Project
    findings: list[Finding]
    skipped: list[Skipped]
    # All of this side's, approved or not.
    waivers: Waivers


class Compared(NamedTuple):
    head: Examined
    # The base, and then any other parents.
    olds: list[Examined]
    pairing: Pairing
    # What the change adds or edits, and could not be read.
    unreadable: list[Finding]
    added_comments: list[InlineWaiver]
    requests: list[Request]
    change: Change


def compare(sides: Sequence[Project], rules: Collection[str], approved: bool) -> Compared:
    """The head is the first side. `approved` lets the change's own waivers count."""
    head, *olds = (_examined(side, rules) for side in sides)
    pairings = [
        pair(old.findings, head.findings, likeness(old.project, head.project)) for old in olds
    ]
    comments = _new_comments(head, olds, pairings)
    others = [*pairings[1:], *_with_lessons(olds[0], head, pairings[0], rules)]
    whole = inherit(pairings[0], others, _hiding(head.skipped, pairings[0]))
    changes = [Change(old.project, head.project, frozenset(comments)) for old in olds]
    whole = in_hindsight(whole, lambda finding: was_there(changes[0], finding))
    of_change = with_excerpts(head.project, run_change_checks(changes, rules))
    whole = with_deployed(changes[0], whole)
    whole = whole._replace(added=[*without_repeats(whole.added, of_change), *of_change])
    whole, requests = settled(whole, _counting(head, comments), comments, approved)
    pairing = Pairing(
        [both for both in whole.pairs if both.new.rule != UNREADABLE],
        _shown(whole.gone),
        _shown(with_consequences(whole.added, rules_of_change())),
    )
    return Compared(
        head._replace(findings=[*(both.new for both in pairing.pairs), *pairing.added]),
        [old._replace(findings=_shown(old.findings)) for old in olds],
        pairing,
        [finding for finding in whole.added if finding.rule == UNREADABLE],
        sorted(comments),
        requests,
        changes[0],
    )


def _with_lessons(
    base: Examined, head: Examined, pairing: Pairing, rules: Collection[str]
) -> list[Pairing]:
    """What the base would show if it knew what the head teaches. Those flaws are old."""
    worse = {f.rule for f in (*pairing.added, *(b.new for b in pairing.pairs if is_graver(b)))}
    checks = [check for check in checks_for(worse.intersection(rules)) if check.derived]
    if not checks:
        return []
    taught = base.project.taught_by(head.project)
    found = base.waivers.apply(with_excerpts(taught, run_checks(taught, worse, checks).findings))
    return [pair(found, head.findings, likeness(base.project, head.project))]


def _counting(head: Examined, added: Collection[InlineWaiver]) -> Waivers:
    """A comment that let one change open something does not let the next open it further."""
    spent = rules_of_change()
    comments = (c for c in inline_waivers(head.project) if c.rule not in spent or c in added)
    return Waivers(head.project.config, comments, date.today())


def _hiding(skipped: Sequence[Skipped], pairing: Pairing) -> list[Skipped]:
    """A statement that has become unreadable may hold any finding that its file had."""
    broken = {finding.path for finding in pairing.added if finding.rule == UNREADABLE}
    return [s._replace(line=0) if s.end_line and s.path in broken else s for s in skipped]


def _shown(findings: Sequence[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.rule != UNREADABLE]


@contextmanager
def prepared(
    comparison: Comparison, config: Config, rules: Collection[str]
) -> Iterator[list[Project]]:
    """The head first: a work tree is the quickest to read, and the others reuse its facts."""
    head = remembered(comparison.head.snapshot, config)
    olds = (Project(old.snapshot, config, head) for old in (comparison.base, *comparison.also_old))
    sides = [head, *(made_legible(old, head) for old in olds)]
    with cached(comparison.repository.top / comparison.repository.prefix, sides):
        prepare(sides, rules)
        yield sides


def _examined(project: Project, rules: Collection[str]) -> Examined:
    found, skipped = run_checks(project, rules)
    found = [*with_excerpts(project, found), *unreadable_code(project, skipped)]
    waivers = Waivers(project.config, inline_waivers(project), date.today())
    return Examined(project, waivers.apply(found), skipped, waivers)


def _new_comments(
    head: Examined, olds: Sequence[Examined], pairings: Sequence[Pairing]
) -> set[InlineWaiver]:
    """The ignore comments that the change writes."""
    comments = inline_waivers(head.project)
    new = set(comments)
    for old, pairing in zip(olds, pairings, strict=True):
        carried = {
            comment: earlier
            for before, after in pairing.pairs
            if (comment := head.waivers.comment_on(after))
            and (earlier := old.waivers.comment_on(before))
        }
        added = added_comments(inline_waivers(old.project), comments, carried)
        new &= {c for c in added if head.project.version(c.path) != old.project.version(c.path)}
    return new

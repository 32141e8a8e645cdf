"""What a change asks a reviewer to approve."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import closing
from datetime import date

from checkyourself.access.required.unmatched import unmatched
from checkyourself.assess.approval import of_comment
from checkyourself.assess.loosening import config_loosenings, is_covered
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.advisories import Source, committed_edits, supply
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.settings import lenient_config, valid_config
from checkyourself.engine.sides import Compared, compare, prepared
from checkyourself.model.config import Config
from checkyourself.model.finding import Finding, Location
from checkyourself.model.results import Loosening
from checkyourself.rules.catalogue import all_rules
from checkyourself.source.comparison import Comparison


def loosenings(compared: Compared, base: Config, head: Config) -> list[Loosening]:
    """A finding that needs an entry which the change writes is listed as that entry."""
    written = _written(base, head)
    stretched = (r.loosening for r in compared.requests if not any(written.entries_on(r.waived)))
    found = (
        *config_loosenings(base, head, all_rules()),
        *_coverage_loosenings(compared, base, head),
        *map(of_comment, compared.added_comments),
        *stretched,
    )
    return list(dict.fromkeys(found))


def unmatched_rules(compared: Compared, base: Config, head: Config) -> Iterator[str]:
    """A team rule that a change writes does not count yet, but a slip in it is told now."""
    for requirement in head.require:
        for one in (
            () if requirement in base.require else unmatched(compared.head.project, requirement)
        ):
            yield f"Under `require`, {one.sentence} That part of the rule will check nothing."


def terms(
    comparison: Comparison, deep: bool, advisories: Source | None = None
) -> Counter[Hashable]:
    """All that approving this change approves, in a form that outlasts unrelated commits."""
    with closing(comparison):
        head = valid_config(comparison.head.snapshot)
        base, _ = lenient_config(comparison.base.snapshot)
        rules = enabled_rules(base, deep)
        with prepared(comparison, base, rules) as sides:
            supply(sides, advisories)
            compared = compare(sides, rules, approved=False)
            return Counter(_terms(compared, base, head))


def _terms(compared: Compared, base: Config, head: Config) -> Iterator[Hashable]:
    for kind, target, reason, _ in config_loosenings(base, head, all_rules()):
        # The order of patterns and each `!` among them decide what one excludes.
        yield kind, target, {"exclude": head.exclude, "require": head.require}.get(kind, reason)
    entries = [entry for entry in head.suppress if entry not in base.suppress]
    yield from entries
    for loosening in _coverage_loosenings(compared, base, head):
        yield compared.head.project.version(loosening.target)
    yield from committed_edits([compared.head.project, compared.olds[0].project]).items()
    yield from ((comment.rule, comment.reason) for comment in compared.added_comments)
    ids = {entry.id for entry in entries}
    by_id = (finding for finding in compared.head.findings if finding.id in ids)
    for finding in (*(request.waived for request in compared.requests), *by_id):
        yield from _identity(finding)


def _identity(finding: Finding) -> Iterator[Hashable]:
    whole = finding.fingerprint, finding.memory_key, finding.place, finding.severity
    yield whole
    yield from ((whole, member.fingerprint, member.severity) for member in finding.members)


def _written(base: Config, head: Config) -> Waivers:
    entries = tuple(entry for entry in head.suppress if not is_covered(entry, base))
    return Waivers(head._replace(suppress=entries), (), date.today())


def _coverage_loosenings(compared: Compared, base: Config, head: Config) -> Iterator[Loosening]:
    path = head.coverage_path
    if path and compared.head.project.text(path) != compared.olds[0].project.text(
        base.coverage_path
    ):
        yield Loosening("coverage", path, "New evidence for the score", Location(path))

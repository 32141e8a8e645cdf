"""Ranks findings and critical Unknown rows, and picks the next batch."""

from collections.abc import Collection, Iterable, Mapping

from checkyourself.assess.batch import next_causes, rank
from checkyourself.assess.guidance import WHAT_TO_INSPECT, guide_to
from checkyourself.model.audit import Backlog, BacklogItem
from checkyourself.model.coverage import Row
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rubric import CATEGORIES, SURFACES, is_critical
from checkyourself.model.rule import Rule

_URGENCY = {
    Severity.P0: "A P0 puts the app at risk now",
    Severity.P1: "A P1 must be fixed before launch",
    Severity.P2: "A P2 should be fixed soon",
    Severity.P3: "A P3 is tidying",
}
_REVERT = "Make the fix in a commit of its own, and undo it with `git revert`."
_KEEP_REVOKED = (
    "Never bring the old value back. If the app fails, correct the new value where it is set."
)


def backlog(
    findings: Collection[Finding],
    rows: Iterable[Row],
    rules: Mapping[str, Rule],
    only: Collection[str] = (),
) -> Backlog:
    """`only` names the findings and rules to take the batch from."""
    by_id = {finding.id: _item(finding, rules.get(finding.rule)) for finding in findings}
    gaps = (_gap(row) for row in rows if is_critical(row.category) and not row.settled)
    items = sorted((*by_id.values(), *gaps), key=lambda item: rank(item.finding))
    causes = (tuple(by_id[f.id] for f in cause) for cause in next_causes(findings, only))
    return Backlog(tuple(items), tuple(causes))


def _item(finding: Finding, rule: Rule | None) -> BacklogItem:
    """A finding's own advice comes first, then its rule's, then its category's."""
    guide = guide_to(finding.category)
    fix, verify, rollback = (rule.fix, rule.verify, rule.rollback) if rule else ("", "", "")
    advised = finding._replace(
        fix=finding.fix or fix or f"Remove the cause of this: {finding.title}",
        verification=finding.verification or verify or guide.verification,
        rollback=finding.rollback or rollback or (_KEEP_REVOKED if finding.secret else _REVERT),
    )
    return BacklogItem(advised, _why(finding), rule.concept if rule else guide.concept)


def _why(finding: Finding) -> str:
    if not finding.status.unresolved:
        cost = "still costs points" if finding.status.costs_points else "costs no points"
        return f"It is {finding.status}, so it is in no batch, and it {cost}."
    category = CATEGORIES.get(finding.category)
    if category is None:
        return f"{_URGENCY[finding.severity]}."
    standing = "is critical and carries" if category.critical else "carries"
    return f"{_URGENCY[finding.severity]}, and {category.id} {standing} {category.weight} points."


def _gap(row: Row) -> BacklogItem:
    needed = "; ".join(text.rstrip(".") for text in row.missing_evidence)
    finding = Finding(
        id=row.id,
        severity=Severity.P2,
        category=row.category,
        surface=row.id,
        title=f"Unknown: {SURFACES[row.id].name}",
        risk=f"Still needed: {needed}." if needed else "Nobody has recorded a review of this.",
        fix=f"Review it, and record the evidence in row {row.id} of the coverage file. "
        + " ".join(WHAT_TO_INSPECT[row.id]),
        verification="Run `checkyourself coverage --check FILE --project .`, then score again.",
        rollback="Set the row back to Unknown. No code changes.",
    )
    why = "An Unknown in a critical category earns nothing and caps the score."
    return BacklogItem(finding, why, guide_to(row.category).concept, gap=True)

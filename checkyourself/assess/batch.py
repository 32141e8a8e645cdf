"""Groups the findings that one edit would settle, and picks the next batch of them."""

from collections.abc import Collection, Hashable, Iterable, Iterator

from checkyourself.assess.approval import ACCESS_SURFACES
from checkyourself.model.audit import BATCH_SIZE
from checkyourself.model.errors import UserError, suggestion
from checkyourself.model.finding import Finding
from checkyourself.model.rubric import category_order

Cause = list[Finding]


def rank(finding: Finding) -> tuple[str, int, str]:
    return finding.severity, category_order(finding.category), finding.id


def next_causes(findings: Iterable[Finding], only: Collection[str] = ()) -> list[Cause]:
    """The first causes of the worst severity, or of the findings and rules that `only` names."""
    waiting = sorted((finding for finding in findings if finding.status.unresolved), key=rank)
    if not only:
        causes = _grouped(waiting)
        return [c for c in causes if c[0].severity is causes[0][0].severity][:BATCH_SIZE]
    known = {name.lower(): name for f in waiting for name in (f.id, f.rule) if name}
    for name in only:
        if name.lower() not in known:
            advice = suggestion(name, known.values()) or " `checkyourself backlog` lists them."
            message = f"No unresolved finding has the id or the rule '{name}'.{advice}"
            raise UserError(message, "unknown-finding")
    wanted = {name.lower() for name in only}

    def is_other(finding: Finding) -> bool:
        return wanted.isdisjoint((finding.id.lower(), finding.rule.lower()))

    causes = _grouped(sorted(waiting, key=is_other))
    return [cause for cause in causes if not is_other(cause[0])][:BATCH_SIZE]


def _grouped(findings: list[Finding]) -> list[Cause]:
    """A finding joins the first cause that it has a tie to, so that the order is kept."""
    causes: list[Cause] = []
    holders: dict[Hashable, int] = {}
    for finding in findings:
        ties = list(_ties(finding))
        position = min((holders[tie] for tie in ties if tie in holders), default=len(causes))
        if position == len(causes):
            causes.append([])
        causes[position].append(finding)
        for tie in ties:
            holders.setdefault(tie, position)
    return causes


def _ties(finding: Finding) -> Iterator[Hashable]:
    rule, path = finding.rule, finding.path
    if rule and finding.cause:
        yield "cause", rule, finding.cause
    if finding.secret and finding.fingerprint and (finding.memory_key or not finding.omits_value):
        yield "credential", finding.fingerprint, finding.memory_key
    if not (rule and finding.location):
        return
    if finding.secret:
        yield "file of secrets", path
    if finding.fix:
        yield "edit", rule, path, finding.fix
    yield "line", rule, path, finding.location.line
    if finding.place and finding.surface in ACCESS_SURFACES:
        yield "entry point or table", path, finding.place

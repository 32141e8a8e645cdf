"""One finding for one cause.

Rules report each thing that is open, and name its root where they know it. Waivers and pairing work
on those parts, so each keeps its id and a new one is new. Only a result gathers them.
"""

from collections.abc import Iterable, Sequence

from checkyourself.model.finding import AFFECTS, Finding, Member, by_priority
from checkyourself.model.wording import first_few

_NAMED = 3


def gathered(findings: Iterable[Finding]) -> list[Finding]:
    """Worst first. A part that is waived by itself stays apart, with its own reason."""
    groups: dict[tuple[str, bool], list[Finding]] = {}
    alone = []
    for finding in sorted(findings, key=by_priority):
        if finding.root:
            groups.setdefault((finding.root.id, finding.status.unresolved), []).append(finding)
        else:
            alone.append(finding)
    for (id, is_open), parts in groups.items():
        root, others = parts[0].root, groups.get((id, not is_open), ())
        is_one = is_open or (not others and len({(p.status, p.waiver) for p in parts}) == 1)
        # The cause itself may be a finding, and no two may have its id.
        is_taken = any(other.id == id for other in others)
        if root and is_one and not is_taken and _says_more(root, parts):
            alone.append(whole(root, parts))
        else:
            alone += parts
    return sorted(alone, key=by_priority)


def _says_more(root: Finding, parts: Sequence[Finding]) -> bool:
    """One part speaks for itself, unless the app's design puts it in another light."""
    return len(parts) > 1 or (root.covers_later and parts[0].rule == root.rule)


def whole(root: Finding, parts: Sequence[Finding]) -> Finding:
    """The cause, with what it opens. It is as severe as its worst part, up to its own severity."""
    parts = sorted(parts, key=by_priority)
    opened = [part for part in parts if part.id != root.id]
    severity, first = max(root.severity, parts[0].severity), parts[0]
    named = (f"`{part.place}`" for part in opened if part.place not in ("", root.place))
    places = first_few(list(dict.fromkeys(named)), _NAMED)
    shown = root if root.location else first
    exceptions = list(dict.fromkeys(part.exception for part in parts if part.exception))
    suits_none = not root.location and all(part.exception for part in parts)
    return root._replace(
        fix=" ".join(exceptions if suits_none else [root.fix, *exceptions]),
        title=f"{root.title}{AFFECTS}{places}" if places else root.title,
        severity=severity,
        status=first.status,
        waiver=first.waiver,
        location=shown.location,
        excerpt=shown.excerpt,
        cause=next((f"{part.title}." for part in opened if part.title != root.title), ""),
        evidence=(*root.evidence, *(f"{part.location} {part.title}" for part in opened)),
        members=tuple(
            Member(part.fingerprint, part.place, max(part.severity, severity), part.location)
            for part in parts
        ),
        parts=tuple(parts),
    )


def apart(findings: Iterable[Finding]) -> list[Finding]:
    """Each cause as its parts again, with the status that it has now."""
    return [
        part._replace(status=finding.status, waiver=finding.waiver)
        for finding in findings
        for part in finding.parts or (finding,)
    ]

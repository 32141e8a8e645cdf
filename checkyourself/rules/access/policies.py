"""Protections that a change takes away from tables, views, buckets and database functions."""

from collections.abc import Iterator

from checkyourself.access.changes.tables.comparison import differences
from checkyourself.access.changes.tables.differences import Widening
from checkyourself.access.changes.tables.gains import Fate
from checkyourself.access.changes.tables.sentences import by_gravity, sentence
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.wording import first_few
from checkyourself.project.change import Change
from checkyourself.rules.access.removed import REMOVED
from checkyourself.rules.checks import change_check

_SEVERITIES = {Fate.REMOVED: Severity.P0, Fate.WEAKENED: Severity.P1}
_SHOWN = 5


@change_check(REMOVED)
def removed_conditions(change: Change) -> Iterator[Finding]:
    """One finding for each statement, so a helper's is one for all that it guards."""
    by_cause: dict[Location, list[Widening]] = {}
    for found in sorted(differences(change).widenings, key=by_gravity):
        if found.fate > Fate.EXTENDED:
            by_cause.setdefault(found.at, []).append(found)
    return map(_finding, by_cause.values())


def _finding(widenings: list[Widening]) -> Finding:
    worst, by_name = widenings[0], dict[str, list[Widening]]()
    for found in widenings:
        name = f"{found.subject.name}()" if found.subject.kind == "function" else found.subject.name
        bucket = "the bucket " if found.subject.place.startswith("bucket ") else ""
        by_name.setdefault(f"{bucket}`{name}`", []).append(found)
    first, *others = by_name
    title = sentence(by_name[first], first)
    title += f" The condition was at `{worst.was}`." if worst.was and worst.needed else ""
    title += f" It also affects {first_few(others, _SHOWN)}." if others else ""
    return REMOVED._replace(surface="S05" if worst.subject.kind == "function" else "S07").finding(
        worst.at,
        "\n".join((worst.verb, worst.needed, *sorted(by_name))),
        title=title,
        severity=_SEVERITIES.get(worst.fate, Severity.P2),
        risk="Browsers query this directly, so its rules are all that guard it, and they now let "
        "in callers who were refused before.",
        fix="Put the condition back. If opening this is intended, say why in a comment above the "
        "statement: `checkyourself: ignore[protection-removed] REASON`.",
        evidence=[
            *([f"{worst.was} the base has the condition here"] if worst.was else []),
            *(f"{worst.at} {sentence(found, name)}" for name, found in by_name.items()),
        ],
        place=worst.subject.place,
    )

"""The wording that the rules about taking over an account share."""

from collections.abc import Iterable, Iterator

from checkyourself.access.harms.harm import Harm
from checkyourself.model.finding import Finding
from checkyourself.model.rule import Rule
from checkyourself.rules.handlers.outcomes import outcome_of, severity_of, worst_of
from checkyourself.rules.handlers.report import Hit, Subject, plainly


def open_to_anyone(
    subject: Subject, rule: Rule, harms: Iterable[Harm], note: str
) -> Iterator[Finding]:
    """One finding for a handler, about the worst of these."""
    if found := list(harms):
        harm = worst_of(found)
        yield subject.finding(
            rule,
            harm.effect,
            f"lets anyone {outcome_of(harm)}",
            note,
            subject=(plainly(harm.column),),
            hits=(Hit.of(one, one.column) for one in found),
            severity=severity_of(harm),
        )

"""The finding about a cause that several findings share."""

from checkyourself.model.finding import Finding, Severity


def root_like(part: Finding, title: str, fingerprint: str) -> Finding:
    """It has one part's rule and risk, and is shown as severe as its worst part."""
    return Finding(
        Severity.P0,
        part.category,
        title,
        rule=part.rule,
        risk=part.risk,
        verification=part.verification,
        rollback=part.rollback,
        surface=part.surface,
        fingerprint=fingerprint,
    )

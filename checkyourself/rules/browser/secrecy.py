"""Findings whose line may hold a password or a key."""

from checkyourself.model.finding import Finding, SecretValue


def without_source_line(finding: Finding, *values: str) -> Finding:
    """For a line that may hold a password. The values are hidden wherever else they stand."""
    hides = tuple(SecretValue(value.encode()) for value in values if value)
    return finding._replace(secret=True, hides=hides)

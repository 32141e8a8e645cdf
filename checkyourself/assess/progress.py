"""What the score would be after the next fixes, by its own arithmetic."""

from collections.abc import Collection, Sequence

from checkyourself.assess.batch import next_causes
from checkyourself.assess.score import score
from checkyourself.model.coverage import Row
from checkyourself.model.finding import Finding
from checkyourself.model.score import Progress, ScoreMode


def progress(
    findings: Sequence[Finding], rows: Sequence[Row], mode: ScoreMode, only: Collection[str] = ()
) -> Progress:
    batch = {finding.id for cause in next_causes(findings, only) for finding in cause}
    after = score((finding for finding in findings if finding.id not in batch), rows, mode)
    cleared = score((finding for finding in findings if not finding.is_blocker), rows, mode)
    return Progress(after.blockers, after.score, cleared.score)

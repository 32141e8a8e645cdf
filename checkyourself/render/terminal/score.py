"""A score for a person: the number, where its points went, and what would raise it."""

from collections.abc import Sequence

from checkyourself.model.coverage import RowStatus
from checkyourself.model.rubric import CATEGORIES, FLOOR_NOTICE, SURFACES
from checkyourself.model.score import CategoryScore, Progress, Score
from checkyourself.model.wording import in_tenths
from checkyourself.render.json_score import points
from checkyourself.render.progress import ahead, moved
from checkyourself.render.terminal.findings import counts_in_words, write_notes
from checkyourself.render.terminal.page import SEVERITY_TONES, Page, Tone

STATUS_TONES: dict[RowStatus | None, Tone] = {
    RowStatus.PASS: "green",
    RowStatus.FINDING: "red",
    RowStatus.UNKNOWN: "yellow",
    RowStatus.NOT_APPLICABLE: "dim",
    None: "dim",
}
_SHOWN = 5
_BAR = 10


def score_text(
    score: Score, progress: Progress, page: Page, *, verbose: bool = False, quiet: bool = False
) -> str:
    if not quiet:
        write_moved(page, score, progress)
    page.line(
        (f"Score {score.score}/100", "bold"),
        f" ({score.mode}, {score.confidence} confidence)",
        f"  {counts_in_words(score.counts) or 'no unresolved findings'}",
    )
    if not quiet:
        for cap in score.caps_applied:
            if cap.cap < score.raw_score:
                page.prose(f"{cap.reason}.", label=f"Capped at {cap.cap}: ", label_tone="yellow")
        page.prose(" ".join(ahead(score, progress)))
        if score.potential > score.score:
            page.prose(f"Today it would be {score.potential} if every Unknown were Pass.")
        page.gap()
        for category in score.per_category:
            _write_category(page, category)
        _write_penalties(page, score, verbose)
        _write_needed(page, score, verbose)
    return finished(page, () if quiet else score.warnings)


def write_moved(page: Page, score: Score, progress: Progress) -> None:
    for position, sentence in enumerate(moved(score, progress)):
        page.prose(sentence, tone="yellow" if position else "bold")


def finished(page: Page, warnings: Sequence[str]) -> str:
    """The page's text, closed by the warnings and the floor notice."""
    if warnings:
        write_notes(page, warnings, verbose=True)
    page.gap()
    page.line((FLOOR_NOTICE, "dim"))
    return page.text()


def write_more(page: Page, left: int) -> None:
    if left > 0:
        page.line("    ", (f"and {left:,} more; -v shows them", "dim"))


def _write_category(page: Page, score: CategoryScore) -> None:
    category = CATEGORIES[score.id]
    filled = round(score.awarded * _BAR / category.weight)
    status = RowStatus.FINDING if score.penalties else score.coverage_status
    page.line(
        f"{category.id:<4}{in_tenths(score.awarded):>4}/{category.weight:<3}",
        ("█" * filled, STATUS_TONES[status]),
        ("░" * (_BAR - filled), "dim"),
        f"  {category.name}",
        (f"  -{in_tenths(score.lost_to_findings)} findings" * bool(score.lost_to_findings), "red"),
        (f"  -{in_tenths(score.lost_to_unknown)} Unknown" * bool(score.lost_to_unknown), "yellow"),
    )


def _write_penalties(page: Page, score: Score, verbose: bool) -> None:
    penalties = [penalty for category in score.per_category for penalty in category.penalties]
    penalties.sort(key=lambda penalty: (penalty.severity, -penalty.points))
    shown = penalties if verbose else penalties[:_SHOWN]
    if shown:
        page.heading("Findings that cost points")
    for penalty in shown:
        text = f"{penalty.title} ({penalty.rule or penalty.finding_id}, -{points(penalty.points)})"
        page.prose(text, label=f"{penalty.severity}  ", label_tone=SEVERITY_TONES[penalty.severity])
    write_more(page, len(penalties) - len(shown))


def _write_needed(page: Page, score: Score, verbose: bool) -> None:
    needs = sorted(score.manual_evidence_needed, key=lambda n: -CATEGORIES[n.category].weight)
    shown = needs if verbose else needs[:_SHOWN]
    if shown:
        page.heading("Evidence that would raise it")
    for need in shown:
        name = SURFACES[need.surface].name
        page.prose(name, label=f"{need.surface} ")
        for text in need.needed:
            if not text.endswith(name):
                page.prose(text, indent=4, tone="dim")
    write_more(page, len(needs) - len(shown))

"""A scan for a person: the verdict, the score and what to fix first."""

from checkyourself.model.finding import Severity
from checkyourself.model.results import ScanResult
from checkyourself.model.rubric import CATEGORIES, FLOOR_NOTICE, SURFACES
from checkyourself.model.score import ScoreMode
from checkyourself.model.wording import counted
from checkyourself.render.progress import ahead, moved, to_fix
from checkyourself.render.terminal.findings import (
    by_cause,
    by_rule,
    counts_in_words,
    write_advisories,
    write_group,
    write_notes,
    write_rows,
    write_skipped,
)
from checkyourself.render.terminal.page import Page

_FIRST = 3
_ROWS = 4
_SIGNALS = 6


def scan_text(result: ScanResult, page: Page, *, verbose: bool = False, quiet: bool = False) -> str:
    _write_verdict(page, result)
    if quiet:
        page.line((FLOOR_NOTICE, "dim"))
        return page.text()
    if result.score.blockers:
        outlook = (*moved(result.score, result.progress), *ahead(result.score, result.progress))
        said = f"{to_fix(result.score)}."
        page.prose(" ".join(sentence for sentence in outlook if sentence != said))
    signals = result.inventory.stack_signals
    stack = ", ".join(signals if verbose else signals[:_SIGNALS])
    page.prose(f"{counted(result.files_scanned, 'file')}{stack and '; '}{stack}", tone="dim")

    unresolved = [finding for finding in result.findings if finding.status.unresolved]
    groups = by_cause(unresolved) if verbose else by_rule(unresolved)
    if groups:
        page.heading("Fix first")
    for group in groups if verbose else groups[:_FIRST]:
        brief = not verbose and group[0].severity > Severity.P1
        write_group(page, group, verbose=verbose, brief=brief)
        if not brief:
            page.gap()
    if groups[_FIRST:] and not verbose:
        page.heading("Then")
        serious = sum(group[0].severity <= Severity.P1 for group in groups[_FIRST:])
        write_rows(page, groups[_FIRST:], result.rules, max(_ROWS, serious))
    write_skipped(page, result.skipped, verbose)
    if verbose:
        _write_waived(page, result)
        _write_unknown(page, result)
    write_notes(page, result.notes, verbose)
    page.gap()
    write_advisories(page, result.advisories)
    if not verbose:
        start = "`checkyourself next` starts on the fixes; " if unresolved else ""
        page.prose(f"{start}-v shows everything; `explain RULE` tells more.", tone="dim")
    page.line((FLOOR_NOTICE, "dim"))
    return page.text()


def _write_verdict(page: Page, result: ScanResult) -> None:
    score = result.score
    counts = score.counts
    if counts["P0"]:
        page.line(("DO NOT SHIP", "red"), f"  {result.project}: {to_fix(score)}")
    elif counts["P1"]:
        page.line(("NOT READY", "yellow"), f"  {result.project}: {to_fix(score)}")
    else:
        page.line(("NO BLOCKER FOUND", "green"), f"  {result.project}")
    basis = (
        "estimate"
        if score.mode is not ScoreMode.COVERAGE_BACKED
        else f"{score.confidence} confidence"
    )
    unknown = sum(not row.settled for row in result.surfaces if row.category in CATEGORIES)
    doubt = f"; {score.potential} with evidence for {counted(unknown, 'unknown area')}"
    waived = sum(not finding.status.unresolved for finding in result.findings)
    tally = ", ".join(filter(None, (counts_in_words(counts), f"{waived:,} waived" * bool(waived))))
    page.line(
        (f"Score {score.score}/100", "bold"),
        f" ({basis}{doubt if score.potential > score.score else ''})",
        f"  {tally or 'no findings'}",
    )


def _write_waived(page: Page, result: ScanResult) -> None:
    waived = [(finding, finding.waiver) for finding in result.findings if finding.waiver]
    if waived:
        page.heading("Waived")
    for finding, waiver in waived:
        text = f"{finding.rule} {finding.location or ''} ({finding.status}): {waiver.reason}"
        page.prose(text, label=f"{finding.severity}  ", label_tone="dim")


def _write_unknown(page: Page, result: ScanResult) -> None:
    unknown = [row for row in result.surfaces if not row.settled and row.category in CATEGORIES]
    if unknown:
        page.heading("Unknown, and the evidence that would settle it")
    for row in unknown:
        page.prose(SURFACES[row.id].name, label=f"{row.id} ")
        for needed in row.missing_evidence:
            page.prose(needed, indent=4, tone="dim")

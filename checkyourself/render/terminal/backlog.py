"""The backlog, the next batch and the check of a fix, for a person."""

from collections.abc import Sequence
from itertools import pairwise

from checkyourself.model.audit import Audit, Backlog, BacklogItem
from checkyourself.model.finding import Finding, count_unresolved
from checkyourself.model.verification import Verdict, Verification
from checkyourself.model.wording import clipped, counted, first_few
from checkyourself.render.progress import ahead
from checkyourself.render.terminal.findings import counts_in_words, further_places, write_group
from checkyourself.render.terminal.page import SEVERITY_TONES, Page, Tone
from checkyourself.render.terminal.score import finished, write_more, write_moved

_ROWS = 30
_INDENT = 4
_STEPS = 6
_SAME_CAUSE = 8
_WHAT_NOW = {
    "fix": "makes a checked patch where it can",
    "next --prompt": "hands these to a coding agent",
    "verify ID": "checks a fix",
    "waive ID --reason WHY": "sets a wrong or accepted one aside",
}
_VERDICTS: dict[Verdict, tuple[str, Tone]] = {
    Verdict.FIXED: ("FIXED", "green"),
    Verdict.REMOVED: ("REMOVED", "yellow"),
    Verdict.WAIVED: ("WAIVED", "yellow"),
    Verdict.OPEN: ("OPEN", "red"),
    Verdict.UNKNOWN: ("COULD NOT TELL", "yellow"),
}


def backlog_text(
    backlog: Backlog, warnings: Sequence[str], page: Page, *, verbose: bool = False
) -> str:
    findings = [item.finding for item in backlog.items if not item.gap]
    gaps = len(backlog.items) - len(findings)
    tally = counts_in_words(count_unresolved(findings)) or "no unresolved findings"
    unknown = f"; {counted(gaps, 'critical surface')} Unknown" if gaps else ""
    page.line(("Backlog", "bold"), f"  {tally}{unknown}")
    page.gap()
    batch = backlog.ids_in_batch
    for item in backlog.items if verbose else backlog.items[:_ROWS]:
        if verbose:
            _write_item(page, item)
        else:
            _write_row(page, item.finding, item.finding.id in batch)
    write_more(page, 0 if verbose else len(backlog.items) - _ROWS)
    if backlog.batch and not verbose:
        page.gap()
        page.prose("`checkyourself next` shows the next batch with its fixes.", tone="dim")
    return finished(page, warnings)


def next_text(backlog: Backlog, audit: Audit, page: Page, *, verbose: bool = False) -> str:
    score, progress = audit.score, audit.progress
    write_moved(page, score, progress)
    if not backlog.causes:
        page.line(("Nothing to fix next", "green"), "  No finding is unresolved.")
        return finished(page, score.warnings)
    start = "Score" if score.blockers or progress.movement else "No blocker found. Score"
    page.prose(" ".join((f"{start} {score.score}/100.", *ahead(score, progress))))
    if not score.blockers and score.potential > score.score:
        page.prose(
            f"With evidence for what is Unknown it would be {score.potential}: "
            "`checkyourself coverage --emit` starts on that."
        )
    page.gap()
    findings = sum(map(len, backlog.causes))
    size = counted(len(backlog.causes), "cause")
    size += f" of {findings:,} findings" if findings > len(backlog.causes) else ""
    behind = f", with {counted(backlog.remaining, 'finding')} behind" if backlog.remaining else ""
    page.line(("Next batch", "bold"), f"  {size}{behind}")
    for first, *rest in backlog.causes:
        _write_item(page, first, verbose)
        others = [item.finding for item in rest]
        _write_others(page, "With the same cause:", first.finding, others, verbose)
    page.gap()
    if len(backlog.causes) > 1:
        page.prose("They are the most severe. Whether they are safe to fix together is not known.")
    for command, purpose in _WHAT_NOW.items():
        page.line((f"  checkyourself {command:<25}", "cyan"), (purpose, "dim"))
    return finished(page, score.warnings)


def verification_text(result: Verification, page: Page) -> str:
    verdict, reason, finding = result.fate
    word, tone = _VERDICTS[verdict]
    page.prose(reason, label=f"{word}  ", label_tone=tone)
    page.gap()
    if verdict is Verdict.OPEN:
        write_group(page, [finding], verbose=True)
        page.prose(", ".join(further_places(finding)), indent=_INDENT, label="Also: ")
    else:
        _write_title(page, finding, 0)
    if verdict in (Verdict.FIXED, Verdict.REMOVED, Verdict.UNKNOWN):
        page.prose(finding.verification, indent=_INDENT, label="Try:  ")
    if result.new:
        page.heading("New since then")
    for new in result.new:
        _write_title(page, new, 0)
    page.gap()
    left = counted(result.blockers, "blocker is", "blockers are")
    page.prose(f"{left} left: `checkyourself next`." if result.blockers else "No blocker is left.")
    return finished(page, ())


def _write_item(page: Page, item: BacklogItem, verbose: bool = True) -> None:
    finding = item.finding
    page.gap()
    _write_title(page, finding, 0)
    told = (str(finding.location), *(f"{part.location} {part.title}" for part in finding.parts))
    steps = [step for step in finding.evidence if step not in told]
    for step in steps if verbose else steps[:_STEPS]:
        in_file = finding.path and step.startswith(f"{finding.path}:")
        shown = f"line {step[len(finding.path) + 1 :]}" if in_file else step
        page.prose(shown, indent=_INDENT + 2, tone="dim")
    write_more(page, 0 if verbose else len(steps) - _STEPS)
    places = further_places(finding)
    parts = {
        "Also": first_few(places, len(places) if verbose else _SAME_CAUSE),
        "Why": "" if finding.parts else finding.cause,
        "Risk": finding.risk,
        "Fix": finding.fix,
        "Verify": finding.verification,
        "Undo": finding.rollback,
        "Order": item.why_this_order if verbose else "",
    }
    for label, text in parts.items():
        page.prose(text, indent=_INDENT, label=f"{label + ':':<8}")
    _write_others(page, "It stands for:", finding, finding.parts, verbose)


def _write_others(
    page: Page, heading: str, first: Finding, rest: Sequence[Finding], verbose: bool
) -> None:
    """Of each, only what it does not share with the one before it."""
    if rest:
        page.line(" " * _INDENT, (heading, "bold"))
    for before, finding in pairwise((first, *(rest if verbose else rest[:_SAME_CAUSE]))):
        if finding.title == before.title:
            _write_place(page, finding, 2 * _INDENT)
        else:
            _write_title(page, finding, _INDENT)
        if finding.fix not in (first.fix, before.fix):
            page.prose(finding.fix, indent=2 * _INDENT, label="Fix: ")
    write_more(page, 0 if verbose else len(rest) - _SAME_CAUSE)


def _write_row(page: Page, finding: Finding, in_batch: bool) -> None:
    """With its id, which `verify`, `waive` and `--only` take."""
    severity = f"{finding.severity}  ", SEVERITY_TONES[finding.severity]
    page.line(severity, clipped(finding.title, page.width - _INDENT))
    remark = "next batch" if in_batch else "" if finding.status.unresolved else finding.status
    words = filter(None, (finding.id, str(finding.location or ""), remark))
    page.line(" " * _INDENT, ("  ".join(words), "dim"))


def _write_title(page: Page, finding: Finding, indent: int) -> None:
    tone = SEVERITY_TONES[finding.severity]
    page.prose(finding.title, indent=indent, label=f"{finding.severity}  ", label_tone=tone)
    _write_place(page, finding, indent + _INDENT)


def _write_place(page: Page, finding: Finding, indent: int) -> None:
    where = f"{finding.location}  " if finding.location else ""
    page.line(" " * indent, (where, "cyan"), (finding.id, "dim"))

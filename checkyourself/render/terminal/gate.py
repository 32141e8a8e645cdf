"""A gate's result for a person: the verdict, the score's change, and what is new."""

from itertools import groupby

from checkyourself.model.access import Shift
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.finding import count_unresolved
from checkyourself.model.results import GateResult, Side
from checkyourself.model.rubric import FLOOR_NOTICE
from checkyourself.model.wording import counted, printable
from checkyourself.render.access import CHANGE_TITLE, shift_tally
from checkyourself.render.progress import of_change
from checkyourself.render.release import RELEASE_TITLE, topic_tally
from checkyourself.render.scope import scope_sentences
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
from checkyourself.render.terminal.page import Page, Tone

_IN_FULL = 5
_ROWS = 8
_NAMED = 3
_SHIFTS = 12
_TONES: dict[Shift, Tone] = {
    Shift.OPENED: "red",
    Shift.UNCONFIRMED: "yellow",
    Shift.ADDED: "cyan",
    Shift.TIGHTENED: "green",
    Shift.REMOVED: "dim",
}


def gate_text(result: GateResult, page: Page, *, verbose: bool = False, quiet: bool = False) -> str:
    _write_verdict(page, result)
    if not quiet:
        for sentence in scope_sentences(result, len(result.scope.left_out) if verbose else _NAMED):
            page.prose(sentence, tone="dim")
        _write_changes(page, result, verbose)
        _write_access(page, result, verbose)
        _write_release(page, result, verbose)
        _write_waivers(page, result, verbose)
        write_skipped(page, result.skipped, verbose)
        write_notes(page, result.notes, verbose)
        page.gap()
        write_advisories(page, result.advisories)
        page.line(("Reproduce: ", "bold"), result.reproduce)
    page.line((FLOOR_NOTICE, "dim"))
    return page.text()


def _write_verdict(page: Page, result: GateResult) -> None:
    diff = result.diff
    if diff.regressions:
        counts = counts_in_words(count_unresolved(change.finding for change in diff.regressions))
        page.line(("BLOCKED", "red"), f"  This change brings {counts}.")
    elif result.blocked:
        reason = f"lowers the score, and it is below the minimum of {result.below_min_score}"
        page.line(("BLOCKED", "red"), f"  This change {reason}.")
    elif not result.scope.files_changed:
        where = f" in {result.prefix}" if result.prefix else ""
        page.line(("PASSED", "green"), f"  The change is empty: no file{where} differs.")
    elif diff.fail_on is None:
        page.line(("PASSED", "green"), "  The gate is set never to fail on a finding.")
    else:
        levels = [severity for severity in diff.new_counts if severity <= diff.fail_on]
        named = " or ".join(filter(None, (", ".join(levels[:-1]), levels[-1])))
        page.line(("PASSED", "green"), f"  This change brings no {named}.")
    page.prose(of_change(result), tone="bold")
    compared = f"{_named(result.head)} against {_named(result.base)}"
    if result.base.score and result.head.score:
        before, after = result.base.score.score, result.head.score.score
        change = (
            f"{before} → {after} ({after - before:+})" if before != after else f"{after}, unchanged"
        )
        page.line((f"Score {change}", "bold"), (f"  {compared}", "dim"))
    else:
        page.line((f"Compared {compared}", "dim"))


def _named(side: Side) -> str:
    if not side.commit:
        return side.ref
    return (
        side.commit[:7] if side.commit.startswith(side.ref) else f"{side.ref} ({side.commit[:7]})"
    )


def _write_changes(page: Page, result: GateResult, verbose: bool) -> None:
    diff = result.diff
    groups = by_cause(change.finding for change in diff.regressions)
    shown = groups if verbose else groups[:_IN_FULL]
    for group in shown:
        page.gap()
        write_group(page, group, verbose=verbose, most=20)
    if rest := [finding for group in groups[len(shown) :] for finding in group]:
        page.heading("Also blocking (-v shows each)")
        write_rows(page, by_rule(rest), result.rules, len(rest))

    blocking = {change.finding.id for change in diff.regressions}
    mild = [f for f in diff.added if f.status.unresolved and f.id not in blocking]
    fixed = [finding for finding in diff.resolved if not finding.waiver]
    for heading, findings in (("New, not blocking", mild), ("Fixed", fixed)):
        if findings:
            page.heading(heading)
            rows = [[finding] for finding in findings] if verbose else by_rule(findings)
            write_rows(page, rows, result.rules, len(rows) if verbose else _ROWS)
    new = blocking | {finding.id for finding in diff.added}
    old = count_unresolved(both.new for both in diff.pairs if both.new.id not in new)
    if result.head.score and any(old.values()):
        page.gap()
        words = f"Already there, so not blocking: {counts_in_words(old)}."
        page.prose(f"{words} `checkyourself scan` lists them.", tone="dim")


def _write_access(page: Page, result: GateResult, verbose: bool) -> None:
    if not result.access:
        return
    page.heading(f"{CHANGE_TITLE} ({shift_tally(result.access)})")
    shown = result.access if verbose else result.access[:_SHIFTS]
    width = max(len(change.shift) for change in shown) + 2
    for shift, subject, detail, location in shown:
        text = printable(f"`{subject}` {detail}" + (f" ({location})" if location else ""))
        page.prose(text, indent=2, label=shift.ljust(width), label_tone=_TONES[shift])
    if left := len(result.access) - len(shown):
        page.line("  ", (f"and {left:,} more (-v shows each)", "dim"))


def _write_release(page: Page, result: GateResult, verbose: bool) -> None:
    if not result.release:
        return
    page.heading(f"{RELEASE_TITLE} ({topic_tally(result.release)})")
    width = max(len(item.topic) for item in result.release) + 2
    for topic, group in groupby(result.release, key=lambda item: item.topic):
        items, label = list(group), topic.ljust(width)
        for _, subject, detail, location in items if verbose else items[:_ROWS]:
            where = f" ({location})" if location and location.path != subject else ""
            text = printable(f"`{subject}` {detail}{where}")
            page.prose(text, indent=2, label=label, label_tone="cyan")
        if not verbose and (left := len(items[_ROWS:])):
            page.line("  ", " " * width, (f"and {left:,} more (-v shows each)", "dim"))


def _write_waivers(page: Page, result: GateResult, verbose: bool) -> None:
    added = result.waivers_added
    if not added:
        return
    page.heading(f"This change adds {counted(len(added), 'waiver')}")
    for waiver in added if verbose else added[:_ROWS]:
        page.prose(f"{waiver.target}: {waiver.reason} ({waiver.kind}, {waiver.location})", indent=4)
    if not verbose and len(added) > _ROWS:
        page.line("    ", (f"and {len(added) - _ROWS:,} more", "dim"))
    if result.waivers_trusted:
        page.prose(f"They count here. A pull request will need the label {WAIVER_LABEL}.")
    else:
        page.prose(
            "They do not count yet, because a change cannot approve itself. Pass --trust-waivers, "
            f"or give the pull request the label {WAIVER_LABEL}."
        )

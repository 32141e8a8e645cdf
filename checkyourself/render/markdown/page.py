"""The summary of a scan or a gate, from the verdict down to the command that repeats it."""

import shlex
from bisect import bisect_right
from collections.abc import Sequence

from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.finding import count_unresolved
from checkyourself.model.results import GateResult, ScanResult, Side
from checkyourself.model.rubric import CATEGORIES, FLOOR_NOTICE
from checkyourself.model.score import Score, ScoreMode
from checkyourself.model.wording import clipped, counted, in_tenths
from checkyourself.render.markdown.sections import Section, Sections
from checkyourself.render.markdown.site import Site
from checkyourself.render.markdown.text import code, code_block, folded, prose, table
from checkyourself.render.progress import of_change
from checkyourself.render.release import advisory_sentence
from checkyourself.render.review import Result, triage
from checkyourself.render.scope import scope_sentences
from checkyourself.render.terminal.findings import counts_in_words

# GitHub drops a job summary that is over 1 MiB.
MOST_BYTES = 1_000_000
# No entry is shorter, which bounds the search for how many fit.
_SHORTEST_ENTRY = 10
# How many paths of each kind that was left out are named, and at what length.
_NAMED, _PATH = 5, 200
_UNLINKED = Site()

Block = str | Section


def summary(
    result: Result, site: Site = _UNLINKED, *, most_bytes: int = MOST_BYTES, preparation: str = ""
) -> str:
    """The page in at most `most_bytes` of UTF-8. `preparation` precedes the last command."""
    sections = Sections(result, site)
    if isinstance(result, GateResult):
        blocks, by_worth = _gate_blocks(result, sections)
    else:
        blocks, by_worth = _scan_blocks(result, sections)
    command = code_block(f"{preparation}\n{_command(result)}".lstrip(), "sh")
    blocks += [
        advisory_sentence(result.advisories, code),
        f"{FLOOR_NOTICE} To repeat them on your machine:",
        command,
    ]
    return _fitted(blocks, by_worth, most_bytes)


def failure_summary(message: str) -> str:
    """The page of a run that reached no verdict."""
    return f"## ⚠️ checkyourself could not run\n\n{prose(message)}\n\nNothing was judged.\n"


def _fitted(blocks: Sequence[Block], by_worth: Sequence[Section], most_bytes: int) -> str:
    """Keeps as many entries as fit, taking them from the sections in order of worth."""

    def page(entries: int) -> str:
        shown = {}
        for section in by_worth:
            shown[section] = min(section.size, entries)
            entries -= shown[section]
        texts = (b if isinstance(b, str) else b.show(shown[b]) for b in blocks)
        return "\n\n".join(filter(None, texts)) + "\n"

    def size(entries: int) -> int:
        return len(page(entries).encode())

    most = min(sum(section.size for section in by_worth), most_bytes // _SHORTEST_ENTRY)
    # Doubling first keeps the work in proportion to the page, however many findings there are.
    bound = 64
    while bound < most and size(bound) <= most_bytes:
        bound *= 2
    bound = min(bound, most)
    if size(bound) <= most_bytes:
        return page(bound)
    return page(max(0, bisect_right(range(bound), most_bytes, key=size) - 1))


def _gate_blocks(result: GateResult, sections: Sections) -> tuple[list[Block], list[Section]]:
    found = triage(result)
    blocking = sections.in_full("New findings that block", found.serious)
    mild = sections.in_full("New findings that do not block", found.mild)
    fixed, waivers = sections.fixed(result), sections.waivers(result)
    old, skipped, notes = sections.old(found.old), sections.skipped(), sections.notes()
    access, release = sections.access(result), sections.release(result)
    before, after = result.base.score, result.head.score
    blocks: list[Block] = [
        _heading(result, *_gate_verdict(result)),
        of_change(result),
        _score_change(result, sections.site),
        "<br>".join(scope_sentences(result, _NAMED, lambda path: code(clipped(path, _PATH)))),
        blocking,
        _how_to_waive(result),
        access,
        release,
        mild,
        fixed,
        waivers,
        notes,
        _categories({"Base": before, "Head": after}) if before and after else "",
        old,
        skipped,
    ]
    return blocks, [blocking, waivers, notes, access, release, mild, skipped, fixed, old]


def _scan_blocks(result: ScanResult, sections: Sections) -> tuple[list[Block], list[Section]]:
    found, score = triage(result), result.score
    serious = sections.in_full("Fix before you ship", found.serious)
    mild = sections.in_full("Fix next", found.mild)
    skipped, notes = sections.skipped(), sections.notes()
    tally = counts_in_words(score.counts) or "no findings"
    blocks: list[Block] = [
        _heading(result, *_scan_verdict(score)),
        f"**Score {score.score}** out of 100{_basis(score)} · {tally} in "
        + counted(result.files_scanned, "file"),
        serious,
        mild,
        notes,
        _categories({"Points": score}),
        skipped,
    ]
    return blocks, [serious, notes, skipped, mild]


def _heading(result: Result, mark: str, verdict: str) -> str:
    project = f" in {code(result.prefix.rstrip('/'))}" if result.prefix else ""
    return f"## {mark} checkyourself{project}: {verdict}"


def _gate_verdict(result: GateResult) -> tuple[str, str]:
    diff = result.diff
    if diff.regressions:
        counts = counts_in_words(count_unresolved(change.finding for change in diff.regressions))
        return "❌", f"blocked, this change brings {counts}"
    if result.blocked:
        return "❌", f"blocked, the score fell and is below {result.below_min_score}"
    if not result.scope.files_changed:
        return "✅", "passed, as the change is empty"
    if diff.fail_on is None:
        return "✅", "passed, as the gate is set never to fail on a finding"
    worse = "" if diff.fail_on == "P0" else " or worse"
    return "✅", f"passed, nothing new at {diff.fail_on}{worse}"


def _scan_verdict(score: Score) -> tuple[str, str]:
    if count := score.counts["P0"]:
        return "❌", f"do not ship, {counted(count, 'P0 is', 'P0 are')} open"
    if count := score.counts["P1"]:
        return "⚠️", f"not ready, {count:,} P1 to fix before launch"
    return "✅", "no blocker found"


def _score_change(result: GateResult, site: Site) -> str:
    # A reviewer knows the branch's commit, and has never seen the merge that was checked.
    head = _named(result.head) if site.branch == site.checked else code(site.branch[:7])
    compared = f"{head} against {_named(result.base)}"
    before, after = result.base.score, result.head.score
    if not (before and after):
        return f"Compared {compared}."
    change = f"{after.score - before.score:+}" if after.score != before.score else "no change"
    return f"**Score {before.score} → {after.score}** ({change}){_basis(after)} · {compared}"


def _basis(score: Score) -> str:
    backed = score.mode is ScoreMode.COVERAGE_BACKED
    return f", with {score.confidence} confidence" if backed else ", estimated from the code"


def _named(side: Side) -> str:
    if not side.commit:
        return prose(side.ref)
    commit = code(side.commit[:7])
    return commit if side.commit.startswith(side.ref) else f"{code(side.ref)} ({commit})"


def _how_to_waive(result: GateResult) -> str:
    if not result.diff.regressions:
        return ""
    return (
        "> **Is a finding wrong, or a risk that you accept?** Put "
        "`checkyourself: ignore[RULE] reason` in a comment on its line, or add a `suppress` entry "
        "to `.checkyourself.yml`. The waiver counts once a reviewer gives the pull request the "
        f"label `{WAIVER_LABEL}`."
    )


def _categories(columns: dict[str, Score]) -> str:
    """The last score is the one whose coverage and caps are shown."""
    *_, score = columns.values()
    rows = (
        (
            CATEGORIES[last.id].name,
            *(in_tenths(side.awarded) for side in (*earlier, last)),
            str(CATEGORIES[last.id].weight),
            last.coverage_status.value,
        )
        for *earlier, last in zip(*(side.per_category for side in columns.values()), strict=True)
    )
    heads = ("Category", *(f"{name}:" for name in columns), "Out of:", "Coverage")
    remarks = [f"- At most {cap.cap}: {prose(cap.reason)}" for cap in score.caps_applied]
    if score.potential > score.score:
        remarks.append(f"- With evidence for all that is Unknown, it would be {score.potential}.")
    body = "\n\n".join(filter(None, (table(heads, rows), "\n".join(remarks))))
    return folded("The score by category", body)


def _command(result: Result) -> str:
    if isinstance(result, GateResult):
        return result.reproduce
    path = [f"./{result.prefix}"] if result.prefix else []
    export = [word for data in result.advisories[1:] for word in ("--advisories", data.source)]
    return shlex.join(["checkyourself", "scan", *path, *["--deep"] * result.deep, *export])

"""The checked fixes of a change that lie on lines which a review can comment on."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from difflib import SequenceMatcher

from checkyourself.assess.causes import apart
from checkyourself.engine.fixing import bench_for, worked_through
from checkyourself.engine.settings import valid_config
from checkyourself.engine.trial import Bench, State, examined
from checkyourself.fixes.migration import Destination
from checkyourself.fixes.offers import may_be_in_place
from checkyourself.model.finding import Finding, Location
from checkyourself.model.fix import Replacement, Suggestion
from checkyourself.project.facts import Project
from checkyourself.project.paths import suffix_of
from checkyourself.source.comparison import Comparison

_MOST = 10
# GitHub shows three lines around a change, by a diff that may differ a little from this one.
_CONTEXT = 2
_MOST_LINES_BETWEEN = 30


def suggestions(comparison: Comparison, new: Sequence[Finding]) -> list[Suggestion]:
    """Each is checked alone, since any may be taken without the others."""
    ids = {finding.id for finding in apart(new) if may_be_in_place(finding)}
    if not ids:
        return []
    with closing(comparison):
        head = Project(comparison.head.snapshot, valid_config(comparison.head.snapshot))
        bench = bench_for(head, Project(comparison.base.snapshot, head.config, head))
        state = examined(bench, head)
        groups: dict[str, list[Finding]] = {}
        for finding in (finding for finding in state.findings if finding.id in ids):
            is_sql = finding.path.endswith(".sql")
            groups.setdefault(finding.path if is_sql else finding.id, []).append(finding)
        found: list[Suggestion] = []
        for group in list(groups.values())[:_MOST]:
            if not any(group[0].id == done.id for one in found for done in one.findings):
                found += _suggestion(bench, state, group)
        return bench.clean(found)


def _suggestion(bench: Bench, state: State, findings: list[Finding]) -> Iterator[Suggestion]:
    head, base, path = bench.project, bench.base or bench.project, findings[0].path
    if path.endswith(".sql"):
        if not _is_new(head, base, path):
            return
        start = head.text(path).decode().rstrip() + "\n\n"
        bench = bench._replace(destination=Destination(path, path, start=start))
    fixes, _, after = worked_through(bench, state, findings)
    parts = [part for edited in after.files for part in _parts(head, base, after.project, edited)]
    if fixes and all(parts):
        yield Suggestion(
            tuple(finding for fix in fixes for finding in fix.findings),
            " ".join(filter(None, (text for fix in fixes for text in (fix.summary, fix.caveat)))),
            tuple(filter(None, parts)),
        )


def _is_new(head: Project, base: Project, path: str) -> bool:
    """A migration that was only renamed has run already."""
    old = base.with_suffix(suffix_of(path))
    return path not in old and all(map(head.exists, old))


def _parts(head: Project, base: Project, fixed: Project, path: str) -> Iterator[Replacement | None]:
    """None for an edit that lies outside the change's diff."""
    before, now, after = (
        side.text(path).decode().removesuffix("\n").split("\n") for side in (base, head, fixed)
    )
    hunks = SequenceMatcher(None, before, now, autojunk=False).get_grouped_opcodes(_CONTEXT)
    shown = [range(hunk[0][3], hunk[-1][4]) for hunk in hunks] if head.exists(path) else []
    runs: list[tuple[range, int, int, int, int]] = []
    for kind, start, stop, first, last in SequenceMatcher(
        None, now, after, autojunk=False
    ).get_opcodes():
        if kind == "equal":
            continue
        if start == stop:  # An insertion takes the line before it along, or else the one after.
            back = bool(start) and any(start - 1 in hunk for hunk in shown)
            start, first = start - back, first - back
            stop, last = stop + (not back), last + (not back)
        hunk = next((hunk for hunk in shown if start in hunk and stop - 1 in hunk), None)
        if hunk is None:
            yield None
            return
        if runs and runs[-1][0] == hunk and start - runs[-1][2] <= _MOST_LINES_BETWEEN:
            _, start, _, first, _ = runs.pop()
        runs.append((hunk, start, stop, first, last))
    for _, start, stop, first, last in runs:
        yield Replacement(Location(path, start + 1, 1, stop, 1), tuple(after[first:last]))

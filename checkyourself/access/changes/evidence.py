"""Whether the change itself edited the code that enforced a guard, or the code that attached it.

Two maps can also differ because the analysis sees one side less well. That is never a finding.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from checkyourself.access.handler import Handler
from checkyourself.access.sites import line_of
from checkyourself.dataflow.effects import Effect, Field, Site
from checkyourself.dataflow.guards import Clause
from checkyourself.dataflow.taint import FROM_CALLER, Source
from checkyourself.languages.cursor import root_of
from checkyourself.languages.files import is_shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.shapes import STORES
from checkyourself.project.change import Change, Hunk
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.project.regex import Regex

# How far a statement's, a call's and a handler's opening lines are taken to reach.
LONGEST_TEST = 30
_LONGEST_CALL = 12
_LONGEST_HEADER = 25
_SHORT_EDIT = 3
_REWRITE = 40
_DEFINITIONS = (b"def ", b"async def ", b"class ", b"@")
_WORD = Regex(rb"[A-Za-z_]\w*")
_SHORTEST_NAME = 4
_PARAMETER = Regex(r"/[\[<{:$*].*")


class Edit(NamedTuple):
    path: str
    hunk: Hunk


def words_of(change: Change, edit: Edit) -> tuple[set[str], set[str]]:
    """The names in the lines that a short edit replaces, and in those that replace them."""
    if max(map(len, edit.hunk)) > _SHORT_EDIT:
        return set(), set()
    before, after = (
        {word.decode() for n in numbers for word in _WORD.findall(lines[n - 1])}
        for side, numbers in zip((change.base, change.head), edit.hunk, strict=True)
        for lines in [side.text(edit.path).split(b"\n")]
    )
    return before, after


def lines_of(project: Project, site: Site, most: int) -> tuple[int, int]:
    """A site's first and last line. One that is longer holds a handler, or a long block."""
    first = line_of(project, site)
    count = project.text(site.path).count(b"\n", site.start, site.end)
    return first, first + (count if count <= most else 0)


def edit_of(change: Change, site: Site, most: int = _LONGEST_CALL) -> Edit | None:
    if site.path not in change.paths:
        return None
    hunk = change.edits(site.path).touch(*lines_of(change.base, site, most))
    return hunk and Edit(site.path, hunk)


def header_of(project: Project, site: Site) -> tuple[int, int]:
    """The lines of an entry point from its first decorator to the start of its body."""
    lines = [line.strip() for line in project.text(site.path).split(b"\n")]
    first = last = line_of(project, site)
    depth = 0
    for number in range(first - 1, max(first - _LONGEST_HEADER, 0), -1):
        line = lines[number - 1]
        depth += line.count(b")") - line.count(b"(")
        if depth <= 0 and not line.startswith((b"@", b"//", b"#")):
            break
        first = number if depth <= 0 else first
    last += _reach(lines[last - 1 : first + _LONGEST_HEADER])
    if lines[line_of(project, site) - 1].startswith(b"class "):  # Its attributes configure it.
        while last < len(lines) and not lines[last].startswith(_DEFINITIONS):
            last += 1
    return first, last


def _reach(lines: list[bytes]) -> int:
    """How many come before the one that opens a body, or ends a route whose body is elsewhere."""
    depth, is_decorator = 0, False
    for count, (line, following) in enumerate(pairwise(lines)):
        is_decorator = line.startswith(b"@") or (is_decorator and depth > 0)
        depth += line.count(b"(") - line.count(b")")
        is_closed = depth <= 0 and line.endswith((b")", b"),")) and not is_decorator
        if _opens_body(line) or (is_closed and not following.startswith((b".", b"@", b"def "))):
            return count
    return max(len(lines) - 1, 0)


def _opens_body(line: bytes) -> bool:
    return line.endswith((b"=> {", b") {", b"> {", b":", b";")) and not line.endswith(b"({")


def edit_at(change: Change, handler: Handler, places: Sequence[Effect]) -> Edit | None:
    """An edit of a refusal, of a call on the way to it, or of the entry point's own first lines."""
    for place in places:
        sites = ((place.site, LONGEST_TEST), *((s, _LONGEST_CALL) for s in reversed(place.trail)))
        if edit := next(filter(None, (edit_of(change, *site) for site in sites)), None):
            return edit
    if edit := next(filter(None, (_edit_of_setting(change, p.site) for p in places)), None):
        return edit
    path = handler.site.path
    if path in change.paths and any(_is_before_body(handler, place) for place in places):
        hunk = change.edits(path).touch(*header_of(change.base, handler.site))
        return hunk and Edit(path, hunk)
    return None


def _edit_of_setting(change: Change, site: Site) -> Edit | None:
    """An edit of the name of the class attribute that lists a check."""
    cursor = root_of(change.base, site.path).at(*site[1:3]) if site.path in change.paths else None
    store = cursor and cursor.around(*STORES, Op.FUNCTION)
    if not store or store.op is Op.FUNCTION or not store.is_part(Op.CLASS):
        return None
    return edit_of(change, Site(site.path, *store.part(0).span))


def _is_before_body(handler: Handler, place: Effect) -> bool:
    """Whether middleware, a wrapper, a decorator or a dependency may have led there."""
    return (
        len(place.trail) != 1
        or place.site.path != handler.site.path
        or (place.site.start <= handler.site.start)
    )


def is_rewritten(change: Change, edit: Edit, places: Sequence[Effect]) -> bool:
    """Whether much of the file is new, and it names the guard as often as it did.

    Then the guard has most likely moved to where it is not seen.
    """
    if sum(len(hunk.new) for hunk in change.edits(edit.path).hunks) < _REWRITE:
        return False
    before, after = change.base.text(edit.path), change.head.text(edit.path)
    sites = (s for place in places for s in (place.site, *reversed(place.trail)))
    site = next((s for s in sites if s.path == edit.path and edit_of(change, s)), None)
    if site is None:
        return False
    written = before[site.start : site.end].partition(b"\n")[0]
    name = site.name.encode() or max(_WORD.findall(written), key=len, default=b"")
    return 0 < before.count(name) <= after.count(name)


def edit_near(change: Change, places: Sequence[Effect]) -> Edit | None:
    """The edit that is nearest to a refusal, in its file or in one that leads to it."""
    for site in (site for place in places for site in (place.site, *reversed(place.trail))):
        if site.path in change.paths and (hunks := change.edits(site.path).hunks):
            line = line_of(change.base, site)
            return Edit(site.path, min(hunks, key=lambda hunk: abs(hunk.old.start - line)))
    return None


def edit_within(change: Change, handler: Handler) -> Edit | None:
    """An edit inside any function that the handler ran, the smallest first."""
    edited = (Site(*span) for span in handler.runs if span[0] in change.paths)
    spans = sorted(edited, key=lambda site: (site.end - site.start, site))
    return next(filter(None, (edit_of(change, site, site.end) for site in spans)), None)


def edit_naming(
    change: Change, handler: Handler, clause: Clause, places: Sequence[Effect]
) -> Edit | None:
    """An edit elsewhere that names the guard or the route: a table of roles, a list of paths."""
    wanted = [
        word.encode() for word in _names(handler, clause, places) if len(word) >= _SHORTEST_NAME
    ]
    for path in sorted(path for path in change.paths if path.endswith(CODE)):
        edits = change.edits(path)
        if not any(word in edits.words for word in wanted) or not is_shipped(change.base, path):
            continue
        for hunk in edits.hunks if change.base.exists(path) else ():
            before = b"\n".join(edits.before[n - 1] for n in hunk.old)
            after = b"\n".join(edits.after[n - 1] for n in hunk.new)
            if any(before.count(word) != after.count(word) for word in wanted):
                return Edit(path, hunk)
    return None


def _names(handler: Handler, clause: Clause, places: Sequence[Effect]) -> Iterator[str]:
    for guard in clause:
        yield from (name.rpartition(" ")[2] for name in (*guard.names, guard.subject))
    for place in places:
        yield from (site.name for site in (*place.trail, place.site) if site != handler.site)
    segments = _PARAMETER.sub("", handler.route).strip("/").split("/")
    if handler.route.startswith("/"):
        yield from (
            "/" + "/".join(segments[start:end])
            for start in (0, 1)
            for end in range(start + 1, len(segments) + 1)
        )


def edit_of_filter(change: Change, query: Effect, key: Field) -> Edit | None:
    """An edit of a query, or one on the way to it that takes out the column or its value."""
    if edit := edit_of(change, query.site, 4 * LONGEST_TEST):
        return edit
    wanted = {key.column, *(t.last for t in key.tainted_by(Source.SESSION, *FROM_CALLER))}
    wanted -= {"id", "row", ""}
    paths = (site.path for site in (query.site, *reversed(query.trail)))
    for path in (*dict.fromkeys(paths), *sorted(change.paths)):
        if path in change.paths and path.endswith(CODE) and is_shipped(change.base, path):
            edits = change.edits(path)
            for hunk in edits.hunks:
                before = b"\n".join(edits.before[n - 1] for n in hunk.old)
                after = b"\n".join(edits.after[n - 1] for n in hunk.new)
                if any(before.count(w.encode()) > after.count(w.encode()) for w in wanted):
                    return Edit(path, hunk)
    return None

"""New migrations that do not come after all those that have run."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.histories import History, parents_of, revision_of
from checkyourself.database.migrations.django_operations import parsed
from checkyourself.database.migrations.pending import Pending
from checkyourself.database.tools import journal_times
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of

# For each file of a history, those that it follows.
_Graph = dict[str, list[str]]


class Misplaced(NamedTuple):
    path: str
    other: str
    # It and the other both end the history. Otherwise it comes before the other, which has run.
    is_fork: bool = False


def misplaced_in(change: Change, pending: Pending) -> Iterator[Misplaced]:
    renamed = {edit.new for edit in pending.rewritten if edit.how == "renamed"}
    applied = [p for p in pending.after.files if p not in pending.added and p not in renamed]
    if not (applied and pending.added):
        return
    if pending.tool in ("Alembic", "Django"):
        yield from _in_graph(change, pending, applied)
    elif times := journal_times(change.head, pending.after.folder):
        newest = max(applied, key=lambda path: times.get(path, 0))
        early = (p for p in pending.added if p in times and times[p] <= times.get(newest, 0))
        yield from (Misplaced(path, newest) for path in early)
    else:
        versioned = [path for path in applied if not name_of(path).startswith(("R__", "after"))]
        turns = {path: turn for turn, path in enumerate(pending.after.files)}
        early = (p for p in pending.added if versioned and turns[p] < turns[versioned[-1]])
        yield from (Misplaced(path, versioned[-1]) for path in early)


def _in_graph(change: Change, pending: Pending, applied: list[str]) -> Iterator[Misplaced]:
    graph = _graph(change.head, pending.after)
    # One that stands in for those which the change deletes is a squash.
    if all(edit.how != "deleted" for edit in pending.rewritten):
        for path in applied:
            parents = graph.get(path, ())
            yield from (Misplaced(early, path) for early in parents if early in pending.added)
    ends = _ends(graph)
    if len(ends) > max(len(_ends(_graph(change.base, pending.before))), 1):
        for path in [end for end in ends if end in pending.added and graph[end]][-1:]:
            if b"branch_labels = (" not in change.head.text(path):
                yield Misplaced(path, next(end for end in ends if end != path), is_fork=True)


def _graph(project: Project, history: History) -> _Graph:
    if history.tool == "Alembic":
        paths = {revision_of(project, path): path for path in history.files}
        parents = {path: parents_of(project, path) for path in history.files}
    else:
        paths = {name_of(path).removesuffix(".py"): path for path in history.files}
        paths |= {old: path for path in history.files for old in parsed(project, path).replaces}
        parents = {path: parsed(project, path).follows for path in history.files}
    return {path: [paths[p] for p in parents[path] if p in paths] for path in paths.values()}


def _ends(graph: _Graph) -> list[str]:
    followed = {parent for parents in graph.values() for parent in parents}
    return [path for path in graph if path not in followed]

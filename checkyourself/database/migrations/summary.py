"""The migrations that a change brings, and the risks of each, for a gate's summary."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.migrations.order import misplaced_in
from checkyourself.database.migrations.release import Release, releases
from checkyourself.project.change import Change


class ToRun(NamedTuple):
    path: str
    tool: str
    # Phrases such as "drops `notes.title`".
    risks: tuple[str, ...]


def migrations_to_run(change: Change) -> list[ToRun]:
    """Each history's new migrations, in the order of running."""
    found: list[ToRun] = []
    for release in releases(change):
        risks: dict[str, dict[str, None]] = {path: {} for path in release.pending.added}
        for path, risk in _risks(change, release):
            risks.get(path, {})[risk] = None
        found += (ToRun(path, release.runner, tuple(said)) for path, said in risks.items())
    return found


def _risks(change: Change, release: Release) -> Iterator[tuple[str, str]]:
    for removal in release.removals:
        if removal.renamed_to:
            yield removal.step.path, f"renames `{removal.label}` to `{removal.renamed_to}`"
        elif removal.is_back:
            if removal.loses_data and removal.is_known and not removal.is_copied:
                yield removal.step.path, f"drops and recreates `{removal.label}`"
        elif removal.is_known or not removal.step.is_guarded:
            yield removal.step.path, f"drops `{removal.label}`"
    for step in release.emptied:
        yield step.path, f"empties `{step.table}`"
    for table, column, step, _ in release.required:
        yield step.path, f"requires `{table}.{column}`, with no default"
    for lock in release.locks:
        yield lock.step.path, f"locks `{lock.table}` {lock.work}"
    for step in release.refused:
        yield step.path, "uses `CONCURRENTLY` in a transaction"
    for misplaced in misplaced_in(change, release.pending):
        yield misplaced.path, "forks the history" if misplaced.is_fork else "is out of order"

"""Which migrations a change adds, edits and deletes. Those of the base are taken to have run."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.database.histories import History, histories, may_be_migration, revision_of
from checkyourself.database.migrations.django_operations import parsed
from checkyourself.database.migrations.layout import layout_of
from checkyourself.database.migrations.reading import steps_by_file
from checkyourself.database.migrations.steps import REMOVING, Step
from checkyourself.database.tools import JOURNAL, migration_at
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex

_WORD = Regex(r"\w+|[^\w\s\"`]")


class Rewritten(NamedTuple):
    """A migration of the base that the head does not hold as it was."""

    # "edited", "renamed" or "deleted".
    how: str
    old: str
    new: str = ""
    # The steps that only the head's has, and those that only the base's has.
    gained: tuple[Step, ...] = ()
    lost: tuple[Step, ...] = ()


class Pending(NamedTuple):
    """One history, on both sides."""

    before: History
    after: History
    added: tuple[str, ...]
    rewritten: tuple[Rewritten, ...]
    # What is about to run. An edit may be to a migration that has not run yet, so its drops count.
    steps: tuple[Step, ...]

    @property
    def tool(self) -> str:
        return self.after.tool


def pending_in(change: Change) -> list[Pending]:
    """One for each history that the change touches."""
    sides = (change.base, change.head)
    if not any(may_be_migration(side, path) for path in change.paths for side in sides):
        return []
    return [
        _pending(change, before, after)
        for before, after in _paired(change)
        if before.files != after.files or not change.paths.isdisjoint(_inputs(after))
    ]


def _inputs(history: History) -> tuple[str, ...]:
    return *history.files, f"{history.folder}/{JOURNAL}"


def _paired(change: Change) -> Iterator[tuple[History, History]]:
    """By their folders, or else by the migrations that they share, since a folder may move."""
    olds = {(history.folder, history.tool): history for history in histories(change.base)}
    unpaired = []
    for after in histories(change.head):
        if before := olds.pop((after.folder, after.tool), None):
            yield before, after
        else:
            unpaired.append(after)
    for after in unpaired:
        names = set(_by_identity(change.head, after))
        shared = {
            key: len(names.intersection(_by_identity(change.base, old)))
            for key, old in olds.items()
        }
        key = max(shared, key=lambda key: shared[key], default=None)
        yield olds.pop(key) if key and shared[key] else after._replace(files=()), after
    yield from ((before, before._replace(files=())) for before in olds.values())


def _by_identity(project: Project, history: History) -> dict[str, str]:
    """Each file, by what its tool records of it once it has run."""
    found: dict[str, str] = {}
    for path in history.files:
        name = path.removeprefix(f"{history.folder}/")
        if history.tool == "Alembic":
            name = revision_of(project, path)
        elif history.tool == "SQL" and (migration := migration_at(project, path)):
            is_by_version = migration.tool != "Sqitch" and name.lstrip("Vv")[:1].isdigit()
            version = name.partition("__" if migration.tool == "Flyway" else "_")[0]
            name = version if is_by_version and version not in found else name
        found[name] = path
    return found


def _pending(change: Change, before: History, after: History) -> Pending:
    olds, news = _by_identity(change.base, before), _by_identity(change.head, after)
    # Where several files share a version, the path tells which is which.
    same = set(before.files).intersection(after.files) if before.tool == "SQL" else set()
    olds, news = (
        {path if path in same else key: path for key, path in side.items()} for side in (olds, news)
    )
    was, now = steps_by_file(change.base, before), steps_by_file(change.head, after)
    added = [path for key, path in news.items() if key not in olds]
    squashed = {name for path in after.files for name in _replaced(change.head, after, path)}
    rewritten = []
    for key, path in olds.items():
        if key in news:
            if change.base.version(path) == change.head.version(news[key]) or _runs_again(path):
                continue
            gained, lost = _only_in(now[news[key]], was[path]), _only_in(was[path], now[news[key]])
            if gained or lost:
                rewritten.append(Rewritten("edited", path, news[key], gained, lost))
        elif name_of(path).removesuffix(".py") in squashed:
            continue
        elif twin := next((p for p in added if was[path] and _is_same(was[path], now[p])), None):
            added.remove(twin)
            rewritten.append(Rewritten("renamed", path, twin))
        else:
            rewritten.append(Rewritten("deleted", path, lost=was[path]))
    ran = {name_of(path).removesuffix(".py") for path in before.files}
    added = [path for path in added if ran.isdisjoint(_replaced(change.head, after, path))]
    new = set(added)
    edits = {edit.new: edit.gained for edit in rewritten}
    steps = (
        step
        for path in after.files
        for step in (now[path] if path in new else edits.get(path, ()))
        if path in new or _takes_away(step, change, before, after)
    )
    return Pending(before, after, tuple(added), tuple(rewritten), tuple(steps))


def _takes_away(step: Step, change: Change, before: History, after: History) -> bool:
    """Whether an edit's step leaves a new database without something that the base's has."""
    old, new = layout_of(change.base, before), layout_of(change.head, after)
    names = step.table.name, step.column
    return step.do in REMOVING and old.has(*names) and not new.has(*names)


def _replaced(project: Project, history: History, path: str) -> tuple[str, ...]:
    return parsed(project, path).replaces if history.tool == "Django" else ()


def _runs_again(path: str) -> bool:
    """Flyway runs a repeatable migration whenever it changes."""
    return name_of(path).startswith(("R__", "afterMigrate"))


def _essence(step: Step) -> object:
    """What it does, however it is laid out. Code that moves data may be refactored freely."""
    if step.is_sql:
        return tuple(_WORD.findall(step.text.lower()))
    fields = tuple(field._replace(default=bool(field.default) * "set") for field in step.fields)
    return step.do, step.table, step.column, step.to, fields


def _only_in(steps: tuple[Step, ...], others: tuple[Step, ...]) -> tuple[Step, ...]:
    known = set(map(_essence, others))
    return tuple(step for step in steps if _essence(step) not in known)


def _is_same(steps: tuple[Step, ...], others: tuple[Step, ...]) -> bool:
    return list(map(_essence, steps)) == list(map(_essence, others))

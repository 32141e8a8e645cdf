"""Opens a project. A server keeps the last one's facts, so that a run of calls costs one scan.

The facts are keyed by the content of the files that they read, as between the sides of a gate.
Every call hashes every file again, so nothing depends on a clock or on being told of an edit.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from checkyourself.engine.settings import valid_config
from checkyourself.model.caching import is_caching
from checkyourself.model.config import Config
from checkyourself.model.finding import Finding
from checkyourself.model.verification import Reported
from checkyourself.project.facts import Project, unrecorded
from checkyourself.source.disk import DiskSnapshot, project_snapshot
from checkyourself.source.repository import find_repository, project_folder
from checkyourself.source.snapshot import Snapshot

_COMMITS = 4


class _Memory:
    def __init__(self) -> None:
        self.last: tuple[DiskSnapshot, Project] | None = None
        # The latest scan that held each finding, by the project's folder and the finding's id.
        self.reported: dict[tuple[Path, str], Reported] = {}
        self.commits: dict[Hashable, Reported] = {}


_memories: list[_Memory] = []


@contextmanager
def remembering() -> Iterator[None]:
    """For the life of a server. Its calls take turns."""
    _memories.append(_Memory())
    try:
        yield
    finally:
        _memories.pop()


@contextmanager
def opened(
    path: str | Path,
    *,
    identified: bool = False,
    config_of: Callable[[Snapshot], Config] = valid_config,
) -> Iterator[Project]:
    """The work tree as it is now. With `identified`, a commit can reuse its facts."""
    folder = project_folder(path)
    with closing(project_snapshot(folder)) as snapshot, watching():
        if identified or _memories:
            snapshot.identify(_object_format(folder), outside=bool(_memories))
        project = remembered(snapshot, config_of(snapshot))
        with cached(folder, [project]):
            yield project


def cached(folder: Path, sides: Sequence[Project]) -> AbstractContextManager[None]:
    """Uses the cache on disk where a command has asked for it. The head is the first side."""
    if not is_caching():
        return nullcontext()
    from checkyourself.engine.cache.facts import kept

    repository, snapshot = find_repository(folder), sides[0].snapshot
    if isinstance(snapshot, DiskSnapshot):
        snapshot.identify(repository.object_format if repository else "sha1", outside=True)
    return kept(folder, repository.top if repository else folder, sides)


def remembered(snapshot: Snapshot, config: Config) -> Project:
    """A project with the last one's facts. Use it within `watching`, once its files have ids."""
    if not (_memories and isinstance(snapshot, DiskSnapshot)):
        return Project(snapshot, config)
    memory = _memories[-1]
    last = memory.last[1] if memory.last and memory.last[0].folder == snapshot.folder else None
    memory.last = snapshot, _project(snapshot, config, last)
    return memory.last[1]


@contextmanager
def watching() -> Iterator[None]:
    """A file that is edited during the work may be read under the id of its old bytes."""
    memory = _memories[-1] if _memories else _Memory()
    before = memory.last
    try:
        yield
    finally:
        if memory.last and memory.last is not before:
            snapshot, project = memory.last
            project.snapshot.close()
            if snapshot.was_edited():
                memory.last, memory.commits = None, {}


def note_reported(folder: Path, reported: Reported, shown: Iterable[Finding] | None = None) -> None:
    """An id does not say what it stood for, so a server keeps that for `verify`."""
    for memory in _memories[-1:]:
        for finding in reported.findings if shown is None else shown:
            for each in (finding, *finding.parts):
                memory.reported[folder, each.id] = reported


def of_commit(key: Hashable, examine: Callable[[], Reported]) -> Reported:
    """What a commit holds never changes, so a server examines it once."""
    commits = _memories[-1].commits if _memories else {}
    commits[key] = commits.pop(key) if key in commits else examine()
    if len(commits) > _COMMITS:
        del commits[next(iter(commits))]
    return commits[key]


def last_reported(folder: Path, id: str) -> Reported | None:
    return _memories[-1].reported.get((folder, id)) if _memories else None


def _object_format(folder: Path) -> str:
    repository = find_repository(folder)
    return repository.object_format if repository else "sha1"


def _project(snapshot: DiskSnapshot, config: Config, last: Project | None) -> Project:
    if last is None or unrecorded(last.snapshot, last.config) != unrecorded(snapshot, config):
        return Project(snapshot, config)
    is_same = (last.snapshot.files, last.config) == (snapshot.files, config)
    # A file with no id could not be opened, and may be a different one by now.
    return last if is_same and all(snapshot.files.values()) else Project(snapshot, config, last)

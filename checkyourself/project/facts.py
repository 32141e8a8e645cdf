"""A project as facts and rules see it, and the memory that makes a fact cost once.

A fact is a pure function of the project. While one runs, the project records which other facts
and files it asks for. The other side of a gate reuses the value if none of those changed.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from checkyourself.model.config import Config
from checkyourself.model.coverage import Skipped
from checkyourself.model.errors import UserError
from checkyourself.model.patterns import PathPatterns
from checkyourself.project.contents import Contents, version_of
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, folder_of, name_of, suffix_of
from checkyourself.source.snapshot import MAX_FILES, Snapshot

P = ParamSpec("P")
T = TypeVar("T")
# The surface of code that the project takes from elsewhere, and that no manifest lists.
DEPENDENCIES = ("S02",)
_Key = tuple[Any, ...]
_LESSONS: set[Hashable] = set()


class _Entry(NamedTuple):
    value: Any
    # What it asked for, in order. None if that is not known, so that it is never reused.
    inputs: tuple[_Key, ...] | None


def fact(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """Computes a function once per project and arguments, and once for both sides if it can.

    The arguments are positional and hashable. The value is never changed afterwards, and holds
    no reference to the project. A fact must not ask for itself, directly or through others.
    """

    @functools.wraps(function)
    def remembered(project: "Project", /, *args: P.args, **_: P.kwargs) -> T:
        value: T = project._recall((function, *args))
        return value

    return remembered


def lesson(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """A fact about what the authors mean, such as who owns a table, drawn from all their code.

    A change may teach it without causing anything. So a gate can ask what its base would show if
    it knew as much as its head.
    """
    _LESSONS.add(function)
    return fact(function)


class Project:
    """Paths are relative to the project, with `/`.

    Listings hold the project's own files that the config does not exclude. `exists` and `text`
    also reach excluded files and, through `../`, the rest of a monorepo.
    """

    def __init__(self, snapshot: Snapshot, config: Config, other: "Project | None" = None) -> None:
        self.snapshot = snapshot
        self.config = config
        self.contents: Contents = other.contents if other else Contents()
        self._earlier: dict[_Key, _Entry] = other._entries if other else {}
        self._entries: dict[_Key, _Entry] = {}
        self._asking: list[dict[_Key, None]] = [{}]
        self._masks: dict[str, int] = {}
        self._masks_know = 0
        self._checking: set[_Key] = set()
        self._teacher: Project | None = None
        self._excluded = PathPatterns(config.exclude)
        self._paths = tuple(filter(self._is_own, sorted(snapshot.files)))
        if len(self._paths) > MAX_FILES:
            raise UserError(
                f"The project has {len(self._paths):,} files, and at most {MAX_FILES:,} are read. "
                "Add the folders that are not yours to `exclude` in .checkyourself.yml.",
                "too-many-files",
            )

    @property
    def paths(self) -> tuple[str, ...]:
        """Every file, sorted."""
        paths: tuple[str, ...] = self._recall((_all_paths,))
        return paths

    @property
    def outside(self) -> tuple[str, ...]:
        """The repository's files beyond a project that is a subfolder, as `../` paths."""
        paths: tuple[str, ...] = self._recall((_outside_paths,))
        return paths

    def exists(self, path: str) -> bool:
        found: bool = self._recall((_exists, path))
        return found

    def listing(self, folder: str) -> frozenset[str]:
        """The names of the files for which `exists` holds, right in one folder."""
        names: frozenset[str] = self._recall((_listing, folder))
        return names

    def text(self, path: str) -> bytes:
        """The file as UTF-8 with `\\n` line ends. Empty if it is absent, unreadable or opaque."""
        return self.contents.text(self.snapshot, path) if self.version(path) else b""

    def version(self, path: str) -> Hashable:
        """A value that changes when the file does. None if there is no such file."""
        version: Hashable = self._recall((_version, path))
        return version

    def named(self, *names: str) -> tuple[str, ...]:
        """The files with one of these names, in any folder."""
        return _grouped(self, name_of, names)

    def with_suffix(self, *suffixes: str) -> tuple[str, ...]:
        """The files with one of these lower-case suffixes, such as ".ts"."""
        return _grouped(self, suffix_of, suffixes)

    def containing(self, keywords: Keywords, suffixes: tuple[str, ...]) -> tuple[str, ...]:
        """The files that hold any of the keywords, and have one of the suffixes if any is given."""
        paths: tuple[str, ...] = self._recall((_containing, keywords, suffixes))
        return paths

    def contains(self, path: str, keywords: Keywords) -> bool:
        if not self.version(path):
            return False
        return bool(self._mask_of((path,), keywords)[path] & keywords.mask)

    def unread(self) -> list[Skipped]:
        """The files that were asked for and could not be read."""
        unread = self.contents.unread
        mine = (unread.get(version_of(self.snapshot, path)) for path in self._paths)
        links = (
            Skipped(path, f"left out: it is a {link.kind}", DEPENDENCIES, line=1)
            for path, link in self.snapshot.links.items()
            if link.kind == "submodule" or path.endswith(CODE)
        )
        unlisted = (each for each in (*self.snapshot.skipped, *links) if self._is_own(each.path))
        return [*unlisted, *(filter(None, mine) if unread else ())]

    def adopt(self, fact: Callable[["Project", str], T], path: str, value: T) -> None:
        """Takes a fact's value that another process computed for this project."""
        self._entries.setdefault((getattr(fact, "__wrapped__", fact), path), _Entry(value, None))

    def assume(self, fact: Callable[["Project", str], T], argument: str, value: T) -> None:
        """Gives a fact a value from outside the project, and forgets what rested on another."""
        key = (getattr(fact, "__wrapped__", fact), argument)
        stale = {key} if key in self._entries and self._entries[key].value != value else set()
        while stale:
            for each in stale:
                del self._entries[each]
            stale = {k for k, e in self._entries.items() if not stale.isdisjoint(e.inputs or ())}
        self._entries[key] = _Entry(value, None)

    def taught_by(self, other: "Project") -> "Project":
        """The same files, with the other's answer for each lesson."""
        pupil = Project(self.snapshot, self.config, self)
        pupil._teacher = other
        return pupil

    def _is_own(self, path: str) -> bool:
        return not path.startswith("../") and not self._excluded.matches(self.config.prefix + path)

    @functools.cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self.snapshot.files:
            folders.setdefault(folder_of(path), []).append(name_of(path))
        return folders

    def _mask_of(self, paths: tuple[str, ...], keywords: Keywords) -> dict[str, int]:
        if keywords.mask > self._masks_know:
            self._masks = {}
        if absent := [path for path in paths if path not in self._masks]:
            masks = self.contents.masks(self.snapshot, absent, keywords)
            self._masks.update(zip(absent, masks, strict=True))
            self._masks_know = self.contents.known_keywords
        return self._masks

    def _recall(self, key: _Key) -> Any:
        self._asking[-1][key] = None
        entry = self._entries.get(key)
        if entry is None:
            entry = self._entries[key] = self._evaluate(key)
        return entry.value

    def _evaluate(self, key: _Key) -> _Entry:
        function, *args = key
        self._asking.append({})
        try:
            if function in _DIRECT:
                return _Entry(function(self, *args), None)
            if self._teacher and function in _LESSONS:
                return _Entry(self._teacher._recall(key), None)
            earlier = self._earlier.get(key)
            inputs = earlier.inputs if earlier else None
            if earlier and inputs is not None and self._are_unchanged(key, inputs):
                return earlier
            self._asking[-1].clear()
            return _Entry(function(self, *args), tuple(self._asking[-1]))
        finally:
            self._asking.pop()

    def _are_unchanged(self, key: _Key, inputs: tuple[_Key, ...]) -> bool:
        """Code that defines a value through itself can make a fact one of its own inputs."""
        if key in self._checking:
            return False
        self._checking.add(key)
        try:
            return all(map(self._is_unchanged, inputs))
        finally:
            self._checking.discard(key)

    def _is_unchanged(self, key: _Key) -> bool:
        earlier = self._earlier.get(key)
        if earlier is None:  # It raised an error on the other side.
            return False
        try:
            value = self._recall(key)
        except UserError:
            raise
        except Exception:  # The fact that asked may be ready for this error.
            return False
        return value is earlier.value or bool(value == earlier.value)


def _all_paths(project: Project) -> tuple[str, ...]:
    return project._paths


def _outside_paths(project: Project) -> tuple[str, ...]:
    return tuple(sorted(path for path in project.snapshot.files if path.startswith("../")))


def _exists(project: Project, path: str) -> bool:
    return path in project.snapshot.files


def _listing(project: Project, folder: str) -> frozenset[str]:
    return frozenset(project._folders.get(folder, ()))


def _version(project: Project, path: str) -> Hashable:
    return version_of(project.snapshot, path) if path in project.snapshot.files else None


def _containing(project: Project, words: Keywords, suffixes: tuple[str, ...]) -> tuple[str, ...]:
    paths = project.with_suffix(*suffixes) if suffixes else project.paths
    masks, wanted = project._mask_of(paths, words), words.mask
    return tuple(path for path in paths if masks[path] & wanted)


_DIRECT = frozenset((_all_paths, _outside_paths, _exists, _listing, _version, _containing))


@fact
def _groups(project: Project, key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in project.paths:
        groups.setdefault(key(path), []).append(path)
    return groups


@fact
def _grouped(project: Project, key: Callable[[str], str], of: tuple[str, ...]) -> tuple[str, ...]:
    groups = _groups(project, key)
    return tuple(sorted(path for value in set(of) for path in groups.get(value, ())))

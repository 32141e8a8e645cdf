"""A project as facts and rules see it, and the memory that makes a fact cost once.

A fact is a pure function of the project. While one runs, the project records which other facts
and files it asks for. Another state of the project reuses the value if none of those changed.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, TypeVar

from checkyourself.model.config import Config
from checkyourself.model.coverage import Skipped
from checkyourself.model.errors import UserError
from checkyourself.model.patterns import PathPatterns
from checkyourself.project.contents import Contents, version_of
from checkyourself.project.keywords import Keywords, keywords_named
from checkyourself.project.paths import CODE, folder_of, name_of, suffix_of
from checkyourself.project.reuse import positions
from checkyourself.project.reuse.earlier import Earlier, Present
from checkyourself.project.reuse.entries import ABSENT, TRAITS, Entries, Entry, Key, declare
from checkyourself.source.snapshot import MAX_FILES, Snapshot

P = ParamSpec("P")
T = TypeVar("T")
# The surface of code that the project takes from elsewhere, and that no manifest lists.
DEPENDENCIES = ("S02",)


def fact(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """Computes a function once per project and arguments, and once for both sides if it can.

    The arguments are positional and hashable. The value is never changed afterwards, and holds
    no reference to the project. A fact must not ask for itself, directly or through others.
    """
    return _remembered(function)


def kept_fact(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """A fact whose value is kept between runs. Its arguments are texts, numbers or tuples of them.

    Its value is made of those, named tuples, enums, frozen sets and dicts.
    """
    return _remembered(function, is_kept=True)


def movable_fact(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """A kept fact about the code that its arguments hold, wherever in its files that code lies.

    Its value has no dict, and tells positions only as spans, never as lines or bare offsets.
    """
    return _remembered(function, is_kept=True, is_movable=True)


def lesson(
    function: Callable[Concatenate["Project", P], T],
) -> Callable[Concatenate["Project", P], T]:
    """A fact about what the authors mean, such as who owns a table, drawn from all their code.

    A change may teach it without causing anything. So a gate can ask what its base would show if
    it knew as much as its head.
    """
    return _remembered(function, is_lesson=True)


def _remembered(
    function: Callable[Concatenate["Project", P], T], **traits: bool
) -> Callable[Concatenate["Project", P], T]:
    declare(function, **traits)

    @functools.wraps(function)
    def remembered(project: "Project", /, *args: P.args, **_: P.kwargs) -> T:
        value: T = project._recall((function, *args))
        return value

    return remembered


def key_of(fact: Callable[..., object], *arguments: Hashable) -> Key:
    return getattr(fact, "__wrapped__", fact), *arguments


class Project:
    """Paths are relative to the project, with `/`.

    Listings hold the project's own files that the config does not exclude. `exists` and `text`
    also reach excluded files and, through `../`, the rest of a monorepo.
    """

    def __init__(self, snapshot: Snapshot, config: Config, other: "Project | None" = None) -> None:
        self.snapshot = snapshot
        self.config = config
        self.contents: Contents = other.contents if other else Contents()
        self.entries = Entries()
        # How many of them were run, and not reused.
        self.computed = 0
        self._earlier: list[Earlier] = []
        self._asking: list[dict[Key, None]] = [{}]
        self._running: set[Key] = set()
        self._masks: dict[str, int] = {}
        self._masks_know = 0
        self._teacher: Project | None = None
        self._excluded = PathPatterns(config.exclude)
        self._paths = tuple(filter(self._is_own, sorted(snapshot.files)))
        if len(self._paths) > MAX_FILES:
            raise UserError(
                f"The project has {len(self._paths):,} files, and at most {MAX_FILES:,} are read. "
                "Add the folders that are not yours to `exclude` in .checkyourself.yml.",
                "too-many-files",
            )
        if other:
            self.consult(other.entries)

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
        return _grouped(self, "name", names)

    def with_suffix(self, *suffixes: str) -> tuple[str, ...]:
        """The files with one of these lower-case suffixes, such as ".ts"."""
        return _grouped(self, "suffix", suffixes)

    def containing(self, keywords: Keywords, suffixes: tuple[str, ...]) -> tuple[str, ...]:
        """The files that hold any of the keywords, and have one of the suffixes if any is given."""
        paths: tuple[str, ...] = self._recall((_containing, keywords.name, suffixes))
        return paths

    def holding(self, text: str, suffixes: tuple[str, ...]) -> tuple[str, ...]:
        """As `containing`, for a text that comes from the project. Each costs a pass of its own."""
        paths: tuple[str, ...] = self._recall((_holding, text, suffixes))
        return paths

    def contains(self, path: str, keywords: Keywords) -> bool:
        found: bool = self._recall((_contains, path, keywords.name))
        return found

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

    def consult(self, entries: Entries) -> None:
        """Reuses the facts of another state where they hold, before those of any other."""
        present = Present(self.entries, self._recall, _version, key_of(layout_of)[0])
        self._earlier.insert(0, Earlier(entries, present))

    def knows(self, key: Key) -> bool:
        """Whether a fact can be had without following any code again."""
        known = self.entries.get(key)
        if known and known.value is not ABSENT:
            return True
        return any(earlier.carries(key) for earlier in self._earlier)

    def assume(self, fact: Callable[["Project", str], T], argument: str, value: T) -> None:
        """Gives a fact a value from outside the project, and forgets what rested on another."""
        key = key_of(fact, argument)
        stale = {key} if key in self.entries and self.entries[key].value != value else set()
        while stale:
            for each in stale:
                del self.entries[each]
            stale = {k for k, e in self.entries.items() if not stale.isdisjoint(e.inputs or ())}
            for earlier in self._earlier:
                earlier.forget()
        self.entries[key] = Entry(value, None)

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

    def _recall(self, key: Key) -> Any:
        entry = self.entries.get(key)
        if entry is None or entry.value is ABSENT:
            return self._run(key)
        self._asking[-1][key] = None
        return entry.value

    def _run(self, key: Key) -> Any:
        """A run that raises an error is not remembered, nor one within another of the same fact,
        as when code defines a value through itself. Its asker rests on all that it asked for.
        """
        is_nested, asker, asked = key in self._running, self._asking[-1], dict[Key, None]()
        self._running.add(key)
        self._asking.append(asked)
        try:
            entry = self._evaluate(key)
            if not is_nested:
                self.entries.put(key, entry)
            asked = dict.fromkeys(entry.inputs or ()) if is_nested else {key: None}
            return entry.value
        except RecursionError:
            asked = {key: None}  # It may go otherwise from elsewhere, so its asker is not reused.
            raise
        finally:
            self._asking.pop()
            asker.update(asked)
            if not is_nested:
                self._running.remove(key)

    def _evaluate(self, key: Key) -> Entry:
        function, *args = key
        if function in _DIRECT:
            return Entry(function(self, *args), None)
        traits = TRAITS[function]
        if self._teacher and traits.is_lesson:
            return Entry(self._teacher._recall(key), None)
        if self._earlier and (entry := self._reused(key, traits.is_movable)):
            return entry
        self._asking[-1].clear()
        self.computed += 1
        if traits.is_lesson:
            self._recall((_is_taught,))
        value, carried = function(self, *args), self.entries.get(key)
        return Entry(value, tuple(self._asking[-1]), carried.digest if carried else b"")

    def _reused(self, key: Key, is_movable: bool) -> Entry | None:
        for earlier in self._earlier if is_movable else ():
            if entry := earlier.moved(key):
                return entry
        for earlier in self._earlier:
            if entry := earlier.unchanged(key):
                return entry
        return None


def unrecorded(snapshot: Snapshot, config: Config) -> tuple[object, ...]:
    """What a fact may read without the project noticing. Waivers are applied after the facts."""
    settings = config._replace(suppress=(), path=config.path if config.require else "")
    return snapshot.prefix, snapshot.links, snapshot.skipped, settings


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


def _containing(project: Project, name: str, suffixes: tuple[str, ...]) -> tuple[str, ...]:
    paths, words = (
        project.with_suffix(*suffixes) if suffixes else project.paths,
        keywords_named(name),
    )
    masks, wanted = project._mask_of(paths, words), words.mask
    return tuple(path for path in paths if masks[path] & wanted)


def _contains(project: Project, path: str, name: str) -> bool:
    words = keywords_named(name)
    return path in project.snapshot.files and bool(
        project._mask_of((path,), words)[path] & words.mask
    )


def _holding(project: Project, text: str, suffixes: tuple[str, ...]) -> tuple[str, ...]:
    wanted, read = text.encode(errors="surrogatepass"), project.contents.text
    return tuple(p for p in project.with_suffix(*suffixes) if wanted in read(project.snapshot, p))


def _is_taught(project: Project) -> bool:
    return project._teacher is not None


_DIRECT: frozenset[Callable[..., object]] = frozenset(
    (
        *(_all_paths, _outside_paths, _exists, _listing, _version),
        *(_containing, _contains, _holding, _is_taught),
    )
)
for _direct in _DIRECT:
    declare(_direct)


@kept_fact
def layout_of(project: Project, path: str) -> bytes:
    """Whatever takes spans from a file asks for this, so that they can be moved after an edit."""
    return positions.layout(project.text(path))


_GROUPINGS: dict[str, Callable[[str], str]] = {"name": name_of, "suffix": suffix_of}


@fact
def _groups(project: Project, by: str) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in project.paths:
        groups.setdefault(_GROUPINGS[by](path), []).append(path)
    return groups


@fact
def _grouped(project: Project, by: str, of: tuple[str, ...]) -> tuple[str, ...]:
    groups = _groups(project, by)
    return tuple(sorted(path for value in set(of) for path in groups.get(value, ())))

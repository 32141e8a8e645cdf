"""The text of files, read once and shared by both sides of a gate."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

import webencodings

from checkyourself.model.coverage import Skipped
from checkyourself.project.keywords import Keywords, Prefilter, prefilter
from checkyourself.project.regex import Regex
from checkyourself.source.snapshot import Snapshot, is_opaque

T = TypeVar("T")

# Enough for a large app's code, which `Project.holding` goes through many times.
_TEXT_BUDGET = 48 * 2**20
# A syntax tree takes some 25 times the memory of its source.
_TREE_BUDGET = 2**18
_WIDE_WORD = Regex(rb"(?:[ -~]\x00{1,3}){8}", linear=True)
_NARROW_LINE = Regex(rb"[\x00\n][\t -~]{12,}\r?(?:\n[^\x00]|\n?$)", linear=True)
_BINARY_START = Regex(rb"[^\x00]*?[\x01-\x08\x0e-\x1a]")
_GARBLED = (
    "not read: it mixes UTF-8 with UTF-16, as `>>` does in Windows PowerShell, or is UTF-16 or "
    "UTF-32 with no byte order mark. Type the garbled lines again and save it as UTF-8"
)


class Recent(Generic[T]):
    """Keeps the values used last, up to a total size, but at least `fewest` of them."""

    def __init__(self, budget: int, fewest: int = 1) -> None:
        self._fewest = fewest
        self._room = budget
        self._items: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        if key not in self._items:
            return None
        self._items.move_to_end(key)
        return self._items[key][0]

    def put(self, key: Hashable, value: T, size: int) -> None:
        self._items[key] = value, size
        self._room -= size
        while self._room < 0 and len(self._items) > self._fewest:
            self._room += self._items.popitem(last=False)[1][1]


def version_of(snapshot: Snapshot, path: str) -> Hashable:
    """Equal for two files only if they have the same path and content."""
    return path, snapshot.files[path] or snapshot


def is_never_text(path: str) -> bool:
    """Whether its name is that of an image, a font, an archive or the like."""
    return is_opaque(path, b"\0")


class Contents:
    """Text is UTF-8 with `\\n` line ends, however the file was saved. An opaque file has none."""

    def __init__(self) -> None:
        self._texts: Recent[bytes] = Recent(_TEXT_BUDGET)
        # A large module must outlast the few that one of its functions calls into.
        self.trees: Recent[object] = Recent(_TREE_BUDGET, fewest=8)
        self.unread: dict[Hashable, Skipped] = {}
        self._prefilter: Prefilter | None = None
        self._masks: dict[Hashable, int] = {}

    def text(self, snapshot: Snapshot, path: str) -> bytes:
        text = self._texts.get(version_of(snapshot, path))
        return text if text is not None else next(self._load(snapshot, [path]))[1]

    @property
    def known_keywords(self) -> int:
        return self._prefilter.known if self._prefilter else 0

    def masks(self, snapshot: Snapshot, paths: Iterable[str], wanted: Keywords) -> list[int]:
        """For each file, the bits of the keywords that it holds."""
        if self._prefilter is None or wanted.mask > self._prefilter.known:
            self._prefilter, self._masks = prefilter(), {}
        versions = {path: version_of(snapshot, path) for path in paths}
        absent = []
        for path, version in versions.items():
            if version not in self._masks:
                if (text := self._texts.get(version)) is None:
                    absent.append(path)
                else:
                    self._masks[version] = self._prefilter.mask(text)
        for path, text in self._load(snapshot, absent):
            self._masks[versions[path]] = self._prefilter.mask(text)
        return [self._masks[version] for version in versions.values()]

    def _load(self, snapshot: Snapshot, paths: list[str]) -> Iterator[tuple[str, bytes]]:
        for path, data in snapshot.read_all(paths):
            version, text = version_of(snapshot, path), b""
            if isinstance(data, OSError):
                self.unread[version] = Skipped(path, f"not read: {data.strerror}")
            elif not is_opaque(path, data):
                decoded, encoding = webencodings.decode(data, webencodings.UTF8)
                text = decoded.encode()
                if b"\r" in text:
                    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                # `>>` appends UTF-16 in Windows PowerShell, and UTF-8 in any other shell.
                if _is_wide(text) or (encoding.name != "utf-8" and _NARROW_LINE.search(data)):
                    self.unread[version] = Skipped(path, _GARBLED)
            self._texts.put(version, text, len(text))
            yield path, text


def _is_wide(text: bytes) -> bool:
    """Whether NUL bytes separate some letters, so that no search would find those words.

    Binary formats hold such text too, but have padding or start with a control code.
    """
    if b"\0" not in text or b"\0" * 5 in text or _BINARY_START.match(text):
        return False
    return bool(_WIDE_WORD.search(text))

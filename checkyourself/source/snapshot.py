"""A project's files at one moment, wherever they are kept."""

import codecs
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from checkyourself.model.coverage import Skipped
from checkyourself.model.errors import UserError

MAX_FILES = 500_000
MAX_TEXT_BYTES = 512 * 2**20
HEAD_BYTES = 8000

# Formats that hold no searchable text. Any other file is searched, NUL bytes or not.
_OPAQUE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .gif .webp .avif .heic .ico .icns .bmp .tif .tiff .psd .woff .woff2 .ttf "
    ".otf .eot .mp3 .mp4 .m4a .mov .avi .mkv .webm .wav .ogg .flac .zip .gz .tgz .bz2 .xz .zst "
    ".7z .rar .jar .whl .pdf .docx .xlsx .pptx .so .dylib .dll .exe .wasm .node .glb .mo".split()
)
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Link(NamedTuple):
    """An entry that is not followed."""

    # "submodule" or "symlink".
    kind: str
    # The commit, or the blob that holds the link's text. Empty where git has none yet.
    target: str


class Snapshot(ABC):
    """Regular files only: no symlink, submodule or LFS object is followed.

    Paths use `/` and are relative to the project. Where the project is a subfolder, the rest of
    its repository is readable through paths that start with `../`.
    """

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        # Each path with its git object id, or None where only reading it can tell.
        self.files: dict[str, str | None] = {}
        self.links: dict[str, Link] = {}
        # The folders that could not be opened.
        self.skipped: list[Skipped] = []

    def add(self, repository_path: str, blob: str | None) -> None:
        self.files[self.relative(repository_path)] = blob

    def relative(self, repository_path: str) -> str:
        if repository_path.startswith(self.prefix):
            return repository_path[len(self.prefix) :]
        return posixpath.relpath(f"/{repository_path}", f"/{self.prefix}")

    @abstractmethod
    def read(self, path: str) -> bytes:
        """A file's bytes; of an opaque file, only the start. Raises OSError if it is unreadable."""

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | OSError]]:
        """Many files, one at a time, in any order."""
        for path in paths:
            try:
                yield path, self.read(path)
            except OSError as error:
                yield path, error

    def close(self) -> None:  # noqa: B027 (most snapshots hold nothing open)
        """Ends any process that reads for this snapshot."""


def is_opaque(path: str, head: bytes) -> bool:
    """Whether a file is an image, an archive or the like, by both its name and its content."""
    return (
        posixpath.splitext(path)[1].lower() in _OPAQUE_SUFFIXES
        and b"\0" in head[:HEAD_BYTES]
        and not head.startswith(_UTF16_MARKS)
    )


def read_limited(path: str, size: int, read: Callable[[int], bytes]) -> bytes:
    """Reads a file of `size` bytes, stopping early if it has no text to search."""
    if size <= 2**20:
        return read(size)
    head = read(HEAD_BYTES)
    if is_opaque(path, head):
        return head
    if size > MAX_TEXT_BYTES:
        raise UserError(
            f"{path} is larger than {MAX_TEXT_BYTES // 2**20} MB, the most that is read. "
            "Add it to `exclude` in .checkyourself.yml.",
            "file-too-large",
        )
    return head + read(size - len(head))

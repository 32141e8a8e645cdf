"""Snapshots read from the file system: a work tree, or a folder with no git."""

import os
import posixpath
import re
import stat
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import webencodings

from checkyourself.model.coverage import Skipped
from checkyourself.model.patterns import PathPatterns
from checkyourself.source.git import failure
from checkyourself.source.objects import REGULAR_FILE, SUBMODULE, BlobReader, blob_id, records
from checkyourself.source.repository import Repository, find_repository
from checkyourself.source.snapshot import Link, Snapshot, read_limited

# A folder with no git cannot say what it would track. These are never a project's own files.
_INSTALLED = frozenset(
    ".git .hg .svn node_modules .venv venv __pycache__ .tox .mypy_cache .pytest_cache "
    ".ruff_cache .next .nuxt .svelte-kit .turbo .terraform".split()
)
# Git only warns of a folder whose files it could not list.
_NOT_OPENED = re.compile(r"(?s)could not open directory '(.*?)/?': ([^\n]*)")


class DiskSnapshot(Snapshot):
    def __init__(self, top: Path, prefix: str = "", reader: BlobReader | None = None) -> None:
        super().__init__(prefix)
        self.folder = os.path.join(top, prefix)
        self._reader = reader
        # Files that a sparse checkout leaves off the disk.
        self.sparse: dict[str, str] = {}
        self._stamps: dict[str, tuple[int, ...]] = {}

    def read(self, path: str) -> bytes:
        if self._reader and path in self.sparse:
            return self._reader.read(path, self.sparse[path])
        with open(self.folder + path, "rb") as file:
            return read_limited(path, os.fstat(file.fileno()).st_size, file.read)

    def identify(self, object_format: str, outside: bool = False) -> None:
        """Gives each file the id that git would, so that an unchanged one is examined once.

        The bytes are hashed here because git's own answer would run the user's filters, and
        would trust `assume-unchanged`. `outside` takes in the rest of a monorepo.
        """
        for path, blob in self.files.items():
            if blob is None and (outside or not path.startswith("../")):
                # A file that cannot be opened is reported when it is read.
                with suppress(OSError), open(self.folder + path, "rb", buffering=0) as file:
                    status = os.fstat(file.fileno())
                    size, self._stamps[self.folder + path] = status.st_size, _stamp(status)
                    chunks = iter(partial(file.read, min(size, 2**20)), b"")
                    self.files[path] = blob_id(object_format, size, chunks)

    def was_edited(self) -> bool:
        """Whether a file was written to after it got its id, even with the bytes that it had."""
        try:
            return any(_stamp(os.stat(path)) != then for path, then in self._stamps.items())
        except OSError:
            return True

    def close(self) -> None:
        if self._reader:
            self._reader.close()


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def project_snapshot(folder: Path) -> DiskSnapshot:
    """What a scan of `folder` reads: its work tree, or the folder itself if git has none of it."""
    repository = find_repository(folder)
    if repository:
        snapshot = work_tree_snapshot(repository)
        if not repository.prefix or any(not path.startswith("../") for path in snapshot.files):
            return snapshot
    return folder_snapshot(folder)


def work_tree_snapshot(repository: Repository) -> DiskSnapshot:
    """The files that git tracks or would track, as they are on disk."""
    snapshot = DiskSnapshot(repository.top, repository.prefix, BlobReader(repository.git))
    top = os.path.join(repository.top, "")

    @cache
    def is_real_folder(folder: str) -> bool:
        return not folder or (
            is_real_folder(posixpath.dirname(folder)) and not os.path.islink(top + folder)
        )

    listing = ("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
    done = repository.git.attempt(*listing)
    if done.returncode:
        raise failure(listing[0], done.stderr)
    for folder, why in _NOT_OPENED.findall(os.fsdecode(done.stderr)):
        snapshot.skipped.append(Skipped(f"{snapshot.relative(folder)}/", f"not read: {why}"))
    for record in records(done.stdout):
        fields, name = (b"?", record[2:]) if record[:1] == b"?" else record.split(b"\t", 1)
        path = os.fsdecode(name)
        # Git lists a repository that it does not track with a last slash.
        if fields[2:].startswith(SUBMODULE) or path.endswith("/"):
            commit = b"".join(fields.split()[2:3]).decode()
            snapshot.links[snapshot.relative(path.rstrip("/"))] = Link("submodule", commit)
            continue
        try:
            mode = os.lstat(top + path).st_mode
        except (FileNotFoundError, NotADirectoryError):
            if fields.startswith(b"S " + REGULAR_FILE):
                blob = fields.split()[2].decode()
                snapshot.add(path, blob)
                snapshot.sparse[snapshot.relative(path)] = blob
            continue
        except OSError:
            mode = stat.S_IFREG  # Reported when the file is read.
        if stat.S_ISREG(mode) and is_real_folder(path.rpartition("/")[0]):
            snapshot.add(path, None)
        elif stat.S_ISLNK(mode):
            text = os.fsencode(os.readlink(top + path))
            blob = blob_id(repository.object_format, len(text), [text])
            snapshot.links[snapshot.relative(path)] = Link("symlink", blob)
    return snapshot


def folder_snapshot(top: Path) -> DiskSnapshot:
    """The files that git would track if the folder became a repository."""
    snapshot = DiskSnapshot(top)
    pending: list[tuple[str, list[tuple[str, PathPatterns]]]] = [("", [])]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = list(os.scandir(top / folder))
            if any(e.name == ".gitignore" and e.is_file(follow_symlinks=False) for e in entries):
                text = webencodings.decode(snapshot.read(f"{folder}.gitignore"), "utf-8")[0]
                ignores = [(folder, PathPatterns(text.splitlines())), *ignores]
        except OSError as error:
            snapshot.skipped.append(Skipped(folder or ".", f"not read: {error.strerror}"))
            continue
        for entry in entries:
            path, is_folder = folder + entry.name, entry.is_dir(follow_symlinks=False)
            verdicts = (rules.decide(path[len(at) :], folder=is_folder) for at, rules in ignores)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if is_folder and entry.name not in _INSTALLED:
                pending.append((f"{path}/", ignores))
            elif entry.is_file(follow_symlinks=False):
                snapshot.add(path, None)
            elif entry.is_symlink():
                snapshot.links[path] = Link("symlink", "")
    return snapshot

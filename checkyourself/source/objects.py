"""Snapshots read from git's object store: a commit, or the index."""

import contextlib
import hashlib
import os
import stat
import subprocess
import threading
from collections.abc import Iterable, Iterator
from typing import IO, cast

from checkyourself.model.errors import UserError
from checkyourself.source.git import Git
from checkyourself.source.repository import Repository
from checkyourself.source.snapshot import Link, Snapshot, read_limited

REGULAR_FILE = b"100"
SUBMODULE = b"160000"
# Up to this many blobs are not worth a second git process.
_FEW = 20
_LARGEST_FROM_DISK = 2**20


class BlobReader:
    """One `git cat-file --batch`, started on first use."""

    def __init__(self, git: Git) -> None:
        self._git = git
        # By the id of the process that started it: a forked child must not share the pipes.
        self._processes: dict[int, subprocess.Popen[bytes]] = {}

    def read(self, path: str, blob: str) -> bytes:
        requests, answers = self._pipes()
        _send(requests, [blob])
        return _receive(answers, path)

    def read_all(self, files: list[tuple[str, str]]) -> Iterator[tuple[str, bytes]]:
        """Asks for all the blobs at once, so that git inflates while the caller works."""
        bulk, sender = BlobReader(self._git), None
        try:
            requests, answers = bulk._pipes()
            sender = threading.Thread(target=_send, args=(requests, [blob for _, blob in files]))
            sender.start()
            for path, _ in files:
                yield path, _receive(answers, path)
        finally:
            bulk.close(sender)

    def close(self, sender: threading.Thread | None = None) -> None:
        if process := self._processes.pop(os.getpid(), None):
            with contextlib.suppress(OSError), process:
                process.kill()
                if sender and sender.is_alive():
                    sender.join()

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        process = self._processes.get(os.getpid())
        if process is None:
            process = self._git.start("cat-file", "--batch", stderr=subprocess.DEVNULL)
            self._processes[os.getpid()] = process
        return cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)


def _send(requests: IO[bytes], blobs: list[str]) -> None:
    # If git has died, the reader finds out and says so.
    with contextlib.suppress(OSError):
        requests.write("".join(f"{blob}\n" for blob in blobs).encode())
        requests.flush()


def _receive(answers: IO[bytes], path: str) -> bytes:
    header = answers.readline().split()
    if len(header) == 3:
        size = int(header[2])
        data = read_limited(path, size, answers.read)
        left = size - len(data) + 1
        while left and (chunk := answers.read(min(left, 2**20))):
            left -= len(chunk)
        if not left:
            return data
    raise UserError(
        f"git could not supply {path}. In a partial clone, fetch the missing files with "
        "`git fetch --refetch --no-filter`; otherwise check the repository with `git fsck`.",
        "object-missing",
    )


class ObjectSnapshot(Snapshot):
    def __init__(self, repository: Repository, reader: BlobReader | None = None) -> None:
        super().__init__(repository.prefix)
        self._reader = reader or BlobReader(repository.git)
        self._folder = os.path.join(repository.top, repository.prefix)
        self._object_format = repository.object_format

    def read(self, path: str) -> bytes:
        data = self._from_disk(path)
        return self._reader.read(path, cast(str, self.files[path])) if data is None else data

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | OSError]]:
        others = []
        for path in paths:
            if (data := self._from_disk(path)) is None:
                others.append((path, cast(str, self.files[path])))
            else:
                yield path, data
        if len(others) > _FEW:
            yield from self._reader.read_all(others)
        else:
            yield from ((path, self._reader.read(path, blob)) for path, blob in others)

    def _from_disk(self, path: str) -> bytes | None:
        """The work tree's copy, if it is this very blob: hashing is quicker than inflating."""
        with contextlib.suppress(OSError):
            status = os.lstat(self._folder + path)
            if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_FROM_DISK:
                with open(self._folder + path, "rb", buffering=0) as file:
                    data = file.read(status.st_size)
                if blob_id(self._object_format, len(data), [data]) == self.files[path]:
                    return data
        return None

    def close(self) -> None:
        self._reader.close()


def commit_snapshot(repository: Repository, commit: str | None) -> Snapshot:
    """The tree of a commit, or the empty tree for None."""
    snapshot = ObjectSnapshot(repository)
    if commit:
        for record in records(repository.git.run("ls-tree", "-r", "-z", "--full-tree", commit)):
            fields, path = record.split(b"\t", 1)
            mode, _, blob = fields.split()
            _add(snapshot, path, mode, blob)
    return snapshot


def index_snapshot(repository: Repository) -> Snapshot:
    """What git would commit now. Inside a hook that is the index named by GIT_INDEX_FILE."""
    snapshot = ObjectSnapshot(repository)
    for record in records(repository.git.run("ls-files", "-z", "--stage")):
        fields, path = record.split(b"\t", 1)
        mode, blob, stage = fields.split()
        if stage != b"0":
            raise UserError(
                f"{os.fsdecode(path)} has an unresolved merge conflict. "
                "Resolve it, `git add` it and run this again.",
                "unmerged-index",
            )
        _add(snapshot, path, mode, blob)
    return snapshot


def _add(snapshot: Snapshot, path: bytes, mode: bytes, target: bytes) -> None:
    if mode.startswith(REGULAR_FILE):
        snapshot.add(os.fsdecode(path), target.decode())
    else:
        kind = "submodule" if mode == SUBMODULE else "symlink"
        snapshot.links[snapshot.relative(os.fsdecode(path))] = Link(kind, target.decode())


def blob_id(object_format: str, size: int, chunks: Iterable[bytes]) -> str:
    """The id that git gives to this content."""
    digest = hashlib.new(object_format, b"blob %d\0" % size)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def records(output: bytes) -> list[bytes]:
    return output.split(b"\0")[:-1]

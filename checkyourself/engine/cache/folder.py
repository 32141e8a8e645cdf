"""The cache's files: private to the user, replaced whole, and bounded in size."""

import os
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import platformdirs

MAX_BYTES = 200 * 2**20


def cache_folder() -> Path:
    return platformdirs.user_cache_path("checkyourself", appauthor=False)


def read(file: Path) -> bytes:
    """Raises OSError if it is absent or another's, and `zlib.error` if it is damaged."""
    with file.open("rb") as opened:
        status = os.fstat(opened.fileno())
        if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            raise PermissionError(file)
        data = zlib.decompress(opened.read())
    with suppress(OSError):
        os.utime(file)
    return data


def write(file: Path, data: bytes) -> None:
    """Another run sees the old file or the new one, even if this one is killed."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, partial = tempfile.mkstemp(dir=file.parent, suffix=".partial")
    try:
        with open(descriptor, "wb") as opened:
            opened.write(zlib.compress(data, 1))
        os.replace(partial, file)
    finally:
        Path(partial).unlink(missing_ok=True)
    _evict(file.parent)


def _evict(folder: Path) -> None:
    """The files that were used longest ago go first. What a killed run left is among them."""
    room = MAX_BYTES
    files = [(entry.stat(), entry.path) for entry in os.scandir(folder) if entry.is_file()]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        room -= status.st_size
        if room < 0:
            os.unlink(path)

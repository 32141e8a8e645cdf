"""Writes a file whole or not at all, and never through a symlink."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from checkyourself.model.errors import UserError

_LOCK_SECONDS = 10


def write_atomically(
    path: str | Path, text: str | bytes, *, overwrite: bool = True, within: Path | None = None
) -> None:
    """Writes bytes, or text as UTF-8 with the line ends given, making folders as needed.

    `within` is the checkout whose links are not trusted, by default the working directory.
    """
    target = Path(path)
    with _explained(target):
        refuse_links(target, within)
        mode = _mode_to_keep(target, overwrite)
        target.parent.mkdir(parents=True, exist_ok=True)
        data = text.encode("utf-8", "backslashreplace") if isinstance(text, str) else text
        _replace(target, data, mode)


@contextmanager
def locked(target: Path) -> Iterator[None]:
    """Lets one process at a time read and replace a file, by a lock file beside it."""
    with _explained(target):
        refuse_links(target)
        _mode_to_keep(target, overwrite=True)
        target.parent.mkdir(parents=True, exist_ok=True)
        lock = target.with_name(f"{target.name}.lock")
        deadline = time.monotonic() + _LOCK_SECONDS
        while not _created(lock):
            if time.monotonic() > deadline:
                raise _refusal(target, f"another run holds '{lock}'. If none does, delete that")
            time.sleep(0.02)
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


def refuse_links(target: Path, within: Path | None = None) -> None:
    """A repository can hold a link to any file, or to any folder, on the machine.

    Linked folders outside it are the machine's own, as /tmp is on macOS.
    """
    checkout = Path(os.path.realpath(within or "."))
    for path in filter(Path.is_symlink, (target, *target.parents)):
        holder = Path(os.path.realpath(path.parent))
        if path == target or (holder.is_relative_to(checkout) and holder != holder.parent):
            raise _refusal(target, f"'{path}' is a symlink. Remove it or choose another path")


def _mode_to_keep(target: Path, overwrite: bool) -> int | None:
    if not target.exists():
        return None
    mode = target.stat().st_mode
    if not stat.S_ISREG(mode):
        raise _refusal(target, "it is not a regular file. Name a file, or - for stdout")
    if not overwrite:
        raise UserError(f"'{target}' already exists. To replace it, pass --force.", "file-exists")
    return stat.S_IMODE(mode)


def _replace(target: Path, data: bytes, mode: int | None) -> None:
    draft = target.with_name(f".checkyourself-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if mode is not None:
                draft.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _created(path: Path) -> bool:
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise _refusal(target, f"{reason}. Choose another path") from error


def _refusal(target: Path, why: str) -> UserError:
    return UserError(f"Cannot write '{target}': {why}.", "write-failed")

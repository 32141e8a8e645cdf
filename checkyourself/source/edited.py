"""A snapshot with some files replaced in memory."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping

from checkyourself.source.snapshot import Snapshot


class EditedSnapshot(Snapshot):
    """None deletes a file. The others keep their ids, so facts about them are reused."""

    def __init__(self, under: Snapshot, contents: Mapping[str, bytes | None]) -> None:
        super().__init__(under.prefix)
        self.links, self.skipped = under.links, under.skipped
        self._under = under
        self._contents = {path: data for path, data in contents.items() if data is not None}
        self.files = {path: blob for path, blob in under.files.items() if path not in contents}
        self.files |= {p: hashlib.sha256(data).hexdigest() for p, data in self._contents.items()}

    def read(self, path: str) -> bytes:
        return self._contents[path] if path in self._contents else self._under.read(path)

    def read_all(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | OSError]]:
        wanted = list(paths)
        yield from ((path, self._contents[path]) for path in wanted if path in self._contents)
        yield from self._under.read_all([path for path in wanted if path not in self._contents])

"""What a gate read, and what it left out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from checkyourself.languages.files import is_shipped
from checkyourself.model.coverage import Skipped
from checkyourself.model.results import LeftOut, Omission, Scope
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, suffix_of
from checkyourself.project.stack import CODE_SUFFIXES
from checkyourself.source.comparison import Comparison
from checkyourself.source.disk import DiskSnapshot
from checkyourself.source.snapshot import is_opaque


def scope_of(comparison: Comparison, head: Project, skipped: Sequence[Skipped]) -> Scope:
    listed = set(head.paths)
    own = [path for path in head.snapshot.files if not path.startswith("../")]
    changed = sorted(_changed(comparison, listed))
    unread = {file.path for file in skipped if not file.surfaces}
    kept = (path for path in changed if head.exists(path) and path not in unread)
    omissions = ((path, _omission(head, path, listed)) for path in kept)
    left_out = [LeftOut(path, why, changed=True) for path, why in omissions if why]
    links, old_links = head.snapshot.links, comparison.base.snapshot.links
    relinked = {path for path, _ in links.items() ^ old_links.items() if not path.startswith("../")}
    left_out += (
        LeftOut(path, Omission(link.kind), path in relinked)
        for path, link in sorted(links.items())
        if path in relinked or (link.kind == Omission.SUBMODULE and not path.startswith("../"))
    )
    return Scope(
        files_read=len(listed - unread),
        files_changed=len({*changed, *relinked}),
        files_excluded=len(own) - len(listed),
        left_out=tuple(left_out),
    )


def _changed(comparison: Comparison, listed: set[str]) -> Iterator[str]:
    head, base = comparison.head.snapshot, comparison.base.snapshot
    for path in {path for path, _ in head.files.items() ^ base.files.items()}:
        if path.startswith("../"):
            continue
        if isinstance(head, DiskSnapshot) and path in listed and path in base.files:
            with suppress(OSError):  # Git may have written its line ends as it checked it out.
                data = head.read(path)
                if b"\r\n" in data and data.replace(b"\r\n", b"\n") == base.read(path):
                    continue
        yield path


def _omission(head: Project, path: str, listed: set[str]) -> Omission | None:
    if path not in listed:
        return Omission.EXCLUDED
    if not head.text(path):
        return Omission.BINARY if is_opaque(path, head.snapshot.read(path)) else None
    if suffix_of(path) not in CODE_SUFFIXES:
        return None
    if not is_shipped(head, path):
        return Omission.NOT_SHIPPED
    return None if suffix_of(path) in CODE else Omission.LANGUAGE

"""The settings that a change newly reads, and the tests and workflows that it deletes."""

from collections import Counter
from collections.abc import Iterable, Iterator

from checkyourself.access.release.declared_settings import (
    files_declaring_settings,
    settings_declared,
)
from checkyourself.access.setting_files import is_provided
from checkyourself.access.settings import Read, files_reading_settings, settings_read
from checkyourself.languages.files import file_info
from checkyourself.model.release import ReleaseItem, Topic
from checkyourself.project.change import Change
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE, name_of
from checkyourself.project.stack import ci_files, test_files

# How much of a deleted file's lines an added one must hold to count as the same, moved.
_SAME = 0.5
_MOST_COMPARED = 10_000


def new_settings(change: Change) -> Iterator[ReleaseItem]:
    """Those that production must be given come first."""
    head = change.head
    new = _needs(head, (path for path in _readers(head) if path in change.paths))
    old = _needs(change.base, _readers(change.base)) if new else {}
    for name, (path, read) in sorted(new.items(), key=lambda item: (item[1][1].optional, item[0])):
        if name not in old:
            detail = "is newly read, and optional" if read.optional else "is newly read: set it"
        elif old[name][1].optional and not read.optional and path == old[name][0]:
            detail = "no longer has a default: check that it is set"
        else:
            continue
        location = locate(path, head.text(path), read.start, read.end)
        yield ReleaseItem(Topic.SETTING, name, detail, location)


def _readers(project: Project) -> list[str]:
    return sorted({*files_reading_settings(project), *files_declaring_settings(project)})


def _needs(project: Project, paths: Iterable[str]) -> dict[str, tuple[str, Read]]:
    """Each setting with its first read. It is optional only if every file can do without it."""
    found: dict[str, tuple[str, Read]] = {}
    for path in paths:
        in_code = settings_read(project, path) if path.endswith(CODE) else ()
        every = (*settings_declared(project, path), *in_code)
        reads = [read for read in every if not is_provided(read.name, path)]
        optional = {read.name for read in reads if read.optional}
        for read in () if reads and file_info(project, path).is_for_development else reads:
            read = read._replace(optional=read.name in optional)
            if read.name not in found or found[read.name][1].optional > read.optional:
                found[read.name] = path, read
    return found


def deleted_checks(change: Change) -> Iterator[ReleaseItem]:
    if all(map(change.head.exists, change.paths)):
        return
    for topic, files in ((Topic.TEST, test_files), (Topic.WORKFLOW, ci_files)):
        gone = [path for path in files(change.base) if not change.head.exists(path)]
        added = [path for path in files(change.head) if not change.base.exists(path)]
        names = Counter(map(name_of, added))
        comparable = added if len(gone) * len(added) <= _MOST_COMPARED else []
        texts = [_lines(change.head, path) for path in comparable] if gone else []
        for path in gone:
            names[name_of(path)] -= 1
            lines = _lines(change.base, path)
            is_moved = names[name_of(path)] >= 0 or any(
                len(lines & other) > _SAME * len(lines) for other in texts
            )
            if lines and not is_moved:
                yield ReleaseItem(topic, path, "is deleted")


def _lines(project: Project, path: str) -> set[bytes]:
    return {b"".join(line.split()) for line in project.text(path).split(b"\n")} - {b""}

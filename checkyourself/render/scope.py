"""What a gate read and left out, in sentences."""

from collections.abc import Callable, Iterator

from checkyourself.model.results import GateResult, Omission
from checkyourself.model.wording import counted, first_few

_OF_THE_CHANGE = {
    Omission.EXCLUDED: "Changed, and left out by `exclude`",
    Omission.BINARY: "Changed, and not opened, as images or archives",
    Omission.SUBMODULE: "Changed, and not followed, as submodules",
    Omission.SYMLINK: "Changed, and not followed, as symlinks",
    Omission.NOT_SHIPPED: "Changed, and not checked as code that ships",
    Omission.LANGUAGE: "Changed, and searched only for secrets, as their language is not followed",
}


def scope_sentences(
    result: GateResult, most: int, show: Callable[[str], str] = str
) -> Iterator[str]:
    """`show` makes a path fit for the page."""
    scope = result.scope
    touched = f"The change touches {counted(scope.files_changed, 'file')}."
    read = f"Read {counted(scope.files_read, 'file')}"
    read += f", and `exclude` left out {scope.files_excluded:,}." if scope.files_excluded else "."
    yield f"{touched} {read}" if scope.files_changed else read
    groups: dict[str, list[str]] = {}
    for path, why, changed in scope.left_out:
        heading = _OF_THE_CHANGE[why] if changed else f"Not followed, as {why}s"
        groups.setdefault(heading, []).append(path)
    for heading, paths in groups.items():
        names = [*map(show, paths[:most]), *paths[most:]]
        yield f"{heading}: {first_few(names, most)}."

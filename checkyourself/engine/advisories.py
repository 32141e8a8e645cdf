"""Hands an export of advisories to the sides that are about to be checked."""

import os
import posixpath
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from checkyourself.access.release.holes import exported
from checkyourself.delivery.packages import table
from checkyourself.delivery.packages.installed import installed
from checkyourself.model.advisory import NPM, PYPI, Advisory, AdvisoryData
from checkyourself.model.config import WAIVER_LABEL
from checkyourself.model.errors import UserError
from checkyourself.project.facts import Project
from checkyourself.source.disk import DiskSnapshot

_ONLY_BUILT_IN = "only the built-in advisories were used."


class Source(NamedTuple):
    """Where to look for an export."""

    # The project's folder on disk, from which the config's `advisories` is found.
    folder: Path
    # The value of `--advisories`, which goes before the config's.
    given: str | None = None
    # A hook runs on machines that never downloaded what the config names.
    may_be_absent: bool = False


class Supplied(NamedTuple):
    data: tuple[AdvisoryData, ...]
    notes: tuple[str, ...] = ()


def supply(
    sides: Sequence[Project], source: Source | None = None, trusted: bool = True
) -> Supplied:
    """The head is the first side. `trusted` lets a change edit an export that is committed."""
    head = sides[0]
    if source is None and isinstance(head.snapshot, DiskSnapshot):
        source = Source(Path(head.snapshot.folder))
    label = source.given or head.config.advisories if source else ""
    data, notes = [table.DATA] if label or installed(head) else [], []
    by_name: dict[str, dict[str, tuple[Advisory, ...]]] = {NPM: {}, PYPI: {}}
    if source and label and (path := _found(sides, source, trusted)):
        from checkyourself.documents.osv import read_export

        packages = {(one.ecosystem, one.name) for side in sides for one in installed(side)}
        export = read_export(path, label, packages)
        for advisory in export.advisories:
            listed = by_name[advisory.ecosystem]
            listed[advisory.package] = (*listed.get(advisory.package, ()), advisory)
        data.append(export.data)
        for name in sorted(export.lacks.intersection(ecosystem for ecosystem, _ in packages)):
            notes.append(f"'{label}' has no advisory for {name}, so there {_ONLY_BUILT_IN}")
    elif label:
        notes.append(f"'{label}' is absent, so {_ONLY_BUILT_IN}")
    for side in sides:
        for ecosystem in by_name:
            side.assume(exported, ecosystem, by_name[ecosystem])
    return Supplied(tuple(data), tuple(notes))


def pass_on(project: Project, edited: Project) -> None:
    """For an edit that leaves the packages as they are."""
    for ecosystem in (NPM, PYPI):
        edited.assume(exported, ecosystem, exported(project, ecosystem))


def _found(sides: Sequence[Project], source: Source, trusted: bool) -> Path | None:
    path = Path(source.given) if source.given else _configured(sides, source.folder, trusted)
    if os.path.exists(path):
        return path
    if source.may_be_absent and not source.given:
        return None
    config = sides[0].config
    named = f"'{source.given}'" if source.given else f"'{config.advisories}', as {config.path} says"
    message = f"There are no advisories at {named}. Download an OSV export to that path."
    raise UserError(message, "bad-advisories")


def _configured(sides: Sequence[Project], folder: Path, trusted: bool) -> Path:
    """The config is the base's, but the disk holds the head's files."""
    config = sides[0].config
    home = (folder / os.path.dirname(config.path)).resolve()
    path = home / config.advisories
    if Path(os.path.realpath(path)) != path:
        raise UserError(
            f"'{config.advisories}' leads through a symlink, and `advisories` in {config.path} "
            "follows none. Put the export itself there, or pass --advisories.",
            "bad-advisories",
        )
    if not trusted and (edited := committed_edits(sides)):
        raise UserError(
            f"This change edits {min(edited)}, a part of the advisories that judge it. Pass "
            f"--trust-waivers, or give the pull request the label {WAIVER_LABEL}.",
            "bad-advisories",
        )
    return path


def committed_edits(sides: Sequence[Project]) -> dict[str, Hashable]:
    """The files of the config's export that the head edits or deletes. A new one hides nothing."""
    head, *olds = sides
    inside = f"/{head.snapshot.prefix}{posixpath.dirname(head.config.path)}/"
    own = head.snapshot.relative(posixpath.normpath(inside + head.config.advisories).lstrip("/"))
    return {
        file: head.version(file)
        for old in (olds if head.config.advisories else ())
        for file in old.snapshot.files
        if f"{file}/".startswith(f"{own}/") and old.version(file) != head.version(file)
    }

"""The advisories that affect what a project installs."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.release.features import Use, use_of
from checkyourself.delivery.packages.installed import Installed, installed
from checkyourself.delivery.packages.table import TABLE, Feature, Known
from checkyourself.delivery.packages.versions import span_around
from checkyourself.model.advisory import Advisory
from checkyourself.project.facts import Project, lesson
from checkyourself.project.manifests import read_package
from checkyourself.project.paths import name_of

_CONDITIONAL = "whether that can be abused depends on more than the code shows"


class Hole(NamedTuple):
    """One flaw in one version. Several databases may each have a record of it."""

    package: Installed
    records: tuple[Advisory, ...]
    # Whether the export has one of them.
    is_exported: bool
    # What the built-in table says an app must use, and where this one does.
    feature: Feature | None = None
    use: Use | None = None

    @property
    def id(self) -> str:
        return self.records[0].id

    @property
    def name(self) -> str:
        """The id that people know it by."""
        ids = (id for record in self.records for id in (record.id, *record.aliases))
        return next((id for id in ids if id.startswith("CVE-")), self.id)


@lesson
def exported(project: Project, ecosystem: str) -> dict[str, tuple[Advisory, ...]]:
    """An export's advisories, by package. If the user has one, the engine supplies this."""
    return {}


def holes(project: Project) -> Iterator[Hole]:
    built_in: dict[tuple[str, str], list[Known]] = {}
    for known in TABLE:
        built_in.setdefault((known.advisory.ecosystem, known.advisory.package), []).append(known)
    for package in installed(project):
        found = [
            Hole(package, (known.advisory,), False, known.feature, use)
            for known in built_in.get((package.ecosystem, package.name), ())
            if span_around(known.advisory, package.version)
            and (use := _use(project, package, known))
        ]
        listed = exported(project, package.ecosystem).get(package.name, ())
        for record in sorted(listed, key=lambda one: (not one.id.startswith("GHSA-"), one.id)):
            if span_around(record, package.version):
                _add(found, package, record)
        yield from found


def _add(found: list[Hole], package: Installed, record: Advisory) -> None:
    ids = {record.id, *record.aliases}
    for position, hole in enumerate(found):
        if any(not ids.isdisjoint((other.id, *other.aliases)) for other in hole.records):
            found[position] = hole._replace(records=(*hole.records, record), is_exported=True)
            return
    found.append(Hole(package, (record,), True))


def _use(project: Project, package: Installed, known: Known) -> Use | None:
    """A copy that only another package asks for is not the one that the app's own code loads."""
    folders = [read_package(project, manifest).folder for manifest in package.manifests]
    if not folders and known.feature is Feature.SERVER_COMPONENTS:
        folders = [package.source.removesuffix(name_of(package.source)).replace("../", "")]
    uses = filter(None, (use_of(project, known.feature, folder) for folder in folders))
    use = min(uses, key=lambda use: bool(use.doubt), default=None)
    return use._replace(doubt=_CONDITIONAL) if use and known.is_conditional else use

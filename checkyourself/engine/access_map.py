"""The access map of a project, with what it may be missing."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from checkyourself.access.entry_points import entry_points
from checkyourself.access.handlers import all_handlers
from checkyourself.access.tables import table_rights
from checkyourself.engine.checking import prepare, run_checks
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.memory import opened
from checkyourself.model.access import AccessMap
from checkyourself.model.coverage import Skipped
from checkyourself.model.wording import counted, listed
from checkyourself.project.facts import Project
from checkyourself.project.stack import languages
from checkyourself.project.technologies import READ_IN_DEPTH
from checkyourself.rules.catalogue import all_rules
from checkyourself.rules.handlers.coverage import missed_handlers
from checkyourself.source.repository import project_folder

# Sign-in and isolation. Code that is lost to either may hold an entry point or a right.
_SURFACES = ("S05", "S07")


def access_map(path: str | Path) -> AccessMap:
    folder = project_folder(path)
    with opened(folder) as project:
        # A rule that the config switches off still tells what it cannot read.
        rules = {id for id, rule in all_rules().items() if rule.surface in _SURFACES}
        prepare([project], rules)
        found = map_of(project, folder.name, run_checks(project, rules).skipped)
        return Redactor(project)(found)


def map_of(project: Project, name: str, skipped: Iterable[Skipped]) -> AccessMap:
    """Not yet redacted."""
    paths = set(project.paths)
    entries = tuple(entry for entry in entry_points(project) if entry.location.path in paths)
    tables = tuple(table_rights(project))
    gaps = tuple(dict.fromkeys(_gaps(project, skipped)))
    return AccessMap(name, project.snapshot.prefix, entries, tables, gaps)


def _gaps(project: Project, skipped: Iterable[Skipped]) -> Iterator[str]:
    for gap in missed_handlers(project, list(all_handlers(project))):
        words = gap.removeprefix("A review of ")
        yield f"{words[:1].upper()}{words[1:]}."
    if others := sorted(set(languages(project)) - READ_IN_DEPTH):
        yield f"Any entry point in {listed(others)}, which the scan does not follow."
    own = sum(not path.startswith("../") for path in project.snapshot.files)
    if excluded := own - len(project.paths):
        yield f"{counted(excluded, 'file')} that `exclude` leaves out."
    for part in skipped:
        if any(map(part.affects, _SURFACES)) or part.path in project.snapshot.links:
            yield f"`{part.path}` was {part.reason}."

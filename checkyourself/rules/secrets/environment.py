"""What the build's environment holds, and whether browser code needs all of it."""

from checkyourself.access.browser.liveness import is_live
from checkyourself.access.settings import (
    files_reading_settings,
    settings_read,
    whole_reads,
)
from checkyourself.languages.files import shipped
from checkyourself.model.finding import Location, Severity
from checkyourself.project.env_files import entries_in, env_files
from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import COMPONENT, SCRIPT
from checkyourself.rules.secrets.naming import harm_if_published


def whole_read(project: Project, folder: str, expression: str) -> Location | None:
    paths = (p for p in project.with_suffix(*SCRIPT, *COMPONENT) if p.startswith(folder))
    holding = (path for path in paths if expression.encode() in project.text(path))
    reads = (
        read for p in shipped(project, holding) for read in whole_reads(project, p, expression)
    )
    return next((read.location for read in reads if is_live(read)), None)


@fact
def secrets_named(project: Project, folder: str) -> dict[str, Severity]:
    """The server secrets that the env files or the code in a folder name, worst first."""
    files = (path for path in env_files(project) if path.startswith(folder))
    names = {entry.name for path in files for entry in entries_in(project.text(path))}
    readers = (path for path in files_reading_settings(project) if path.startswith(folder))
    names.update(read.name for path in readers for read in settings_read(project, path))
    harms = sorted((harm, name) for name in names if (harm := harm_if_published(name)))
    return {name: harm for harm, name in harms}

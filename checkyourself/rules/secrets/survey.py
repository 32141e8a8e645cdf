"""What the rules about secrets examined."""

from collections.abc import Iterator

from checkyourself.access.settings import files_reading_settings, settings_read
from checkyourself.model.coverage import Examined, Missing, Observation
from checkyourself.model.wording import counted
from checkyourself.project.env_files import env_files
from checkyourself.project.facts import Project
from checkyourself.rules.checks import survey


@survey
def secrets_and_settings(project: Project) -> Iterator[Observation]:
    if not project.paths:
        yield Missing("S08", "Files to search: the project has none")
        return
    yield Examined("S08", f"{counted(len(project.paths), 'file')} searched for credentials")
    readers = files_reading_settings(project)
    if names := {read.name for path in readers for read in settings_read(project, path)}:
        yield Examined("S08", f"{counted(len(names), 'environment variable')} that the code reads")
    if files := env_files(project):
        yield Examined("S08", counted(len(files), "env file"))

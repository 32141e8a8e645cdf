"""Scans a project for an audit: to check what the audit claims, or to supply its findings."""

from typing import NamedTuple

from checkyourself.assess.causes import apart
from checkyourself.assess.citations import ProjectFiles
from checkyourself.assess.evidence import examined_surfaces
from checkyourself.assess.fates import movement
from checkyourself.engine.access_map import map_of
from checkyourself.engine.advisories import Source
from checkyourself.engine.checking import enabled_rules
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.earlier import earlier, fates_in
from checkyourself.engine.memory import note_reported, opened
from checkyourself.engine.scan import scan_project
from checkyourself.engine.scoring import own_rows
from checkyourself.engine.settings import lenient_config, valid_config
from checkyourself.model.access import AccessMap
from checkyourself.model.audit import Scanning
from checkyourself.model.config import Config
from checkyourself.model.errors import UserError
from checkyourself.model.results import ScanResult
from checkyourself.model.score import Movement
from checkyourself.model.verification import Reported
from checkyourself.source.repository import project_folder
from checkyourself.source.snapshot import Snapshot


class Inspection(NamedTuple):
    scan: ScanResult
    files: ProjectFiles
    # What the scan itself saw, by surface. A committed coverage file may be the claim in doubt.
    examined: dict[str, str]
    access: AccessMap | None
    movement: Movement | None
    # Hides the project's secrets in what an audit says about it.
    clean: Redactor


def inspect(wanted: Scanning, *, only_checks: bool) -> Inspection:
    """With `only_checks` the scan's rows are not used, so a broken coverage file stops nothing."""
    folder = project_folder(wanted.folder)
    config_of = _config_alone if only_checks else valid_config
    with opened(folder, identified=wanted.compared, config_of=config_of) as project:
        rules = enabled_rules(project.config, wanted.deep)
        source = Source(folder, wanted.advisories)
        before = earlier(project, source, wanted.base, rules) if wanted.compared else None
        result = scan_project(project, folder.name, deep=wanted.deep, advisories=source)
        now = Reported(result.findings, result.skipped, source.given, project.config)
        clean = Redactor(project)
        parts = apart(result.findings)
        examined = examined_surfaces(own_rows(project, parts, result.skipped), parts)
        access = map_of(project, folder.name, result.skipped) if wanted.mapped else None
        moved = None
        if before:
            found = fates_in(project, folder, rules, before.reported, now, [wanted.base])
            moved = movement(before.name, before.reported, found.of)
    note_reported(folder, now)
    files = ProjectFiles(project.snapshot.files, project.snapshot.prefix)
    return Inspection(result, files, clean(examined), clean(access), clean(moved), clean)


def _config_alone(snapshot: Snapshot) -> Config:
    config, problems = lenient_config(snapshot)
    if problems:
        raise UserError(problems[0], "bad-config")
    return config

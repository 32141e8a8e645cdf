"""Looks at a project in order to check what an audit claims about it."""

from contextlib import closing
from datetime import date
from pathlib import Path
from typing import NamedTuple

from checkyourself.assess.causes import gathered
from checkyourself.assess.citations import ProjectFiles
from checkyourself.assess.evidence import examined_surfaces
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.access_map import map_of
from checkyourself.engine.advisories import supply
from checkyourself.engine.checking import enabled_rules, prepare, run_checks
from checkyourself.engine.disclosure import Redactor
from checkyourself.engine.scoring import own_rows
from checkyourself.engine.settings import lenient_config
from checkyourself.model.access import AccessMap
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.project.waivers import inline_waivers
from checkyourself.source.disk import project_snapshot
from checkyourself.source.repository import project_folder


class Inspection(NamedTuple):
    name: str
    files: ProjectFiles
    # What the scan saw, by surface.
    examined: dict[str, str]
    findings: list[Finding]
    access: AccessMap
    # Hides the project's secrets in what an audit says about it.
    clean: Redactor


def inspect(path: Path) -> Inspection:
    """A scan with no committed coverage file in it, since that may be the very claim in doubt."""
    folder = project_folder(path)
    with closing(project_snapshot(folder)) as snapshot:
        config, problems = lenient_config(snapshot)
        if problems:
            raise UserError(problems[0], "bad-config")
        project = Project(snapshot, config)
        rules = enabled_rules(config, deep=False)
        prepare([project], rules)
        supply([project])
        found, skipped = run_checks(project, rules)
        findings = Waivers(config, inline_waivers(project), date.today()).apply(found)
        examined = examined_surfaces(own_rows(project, findings, skipped), findings)
        clean = Redactor(project)
        access = clean(map_of(project, folder.name, skipped))
    files = ProjectFiles(snapshot.files, snapshot.prefix)
    return Inspection(
        clean(folder.name), files, clean(examined), clean(gathered(findings)), access, clean
    )

"""A scan: what would hurt if this shipped today."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from checkyourself.assess.causes import gathered
from checkyourself.assess.progress import progress
from checkyourself.assess.waivers import Waivers
from checkyourself.engine.advisories import Source, supply
from checkyourself.engine.checking import enabled_rules, prepare, run_checks
from checkyourself.engine.disclosure import Redactor, with_excerpts
from checkyourself.engine.memory import note_reported, opened
from checkyourself.engine.scoring import score_side
from checkyourself.engine.settings import valid_config
from checkyourself.engine.unread import unreadable_code
from checkyourself.model.config import UNREADABLE
from checkyourself.model.coverage import Row
from checkyourself.model.finding import Finding
from checkyourself.model.results import ScanResult
from checkyourself.model.rule import Rule
from checkyourself.model.verification import Reported
from checkyourself.project.facts import Project
from checkyourself.project.inventory import inventory
from checkyourself.project.waivers import inline_waivers
from checkyourself.rules.catalogue import all_rules, rules_of_change
from checkyourself.source.repository import project_folder
from checkyourself.source.snapshot import Snapshot

_ANCHORS = ("package.json", "pyproject.toml", "requirements.txt", "README.md")


def scan(
    path: str | Path,
    *,
    deep: bool = False,
    receipts: Sequence[Row] = (),
    advisories: Source | None = None,
) -> ScanResult:
    folder = project_folder(path)
    with opened(folder) as project:
        result = scan_project(
            project, folder.name, deep=deep, receipts=receipts, advisories=advisories
        )
    given = advisories.given if advisories else None
    note_reported(folder, Reported(result.findings, result.skipped, given, project.config))
    return result


def scan_snapshot(
    snapshot: Snapshot,
    name: str,
    *,
    deep: bool = False,
    receipts: Sequence[Row] = (),
    advisories: Source | None = None,
) -> ScanResult:
    project = Project(snapshot, valid_config(snapshot))
    return scan_project(project, name, deep=deep, receipts=receipts, advisories=advisories)


def scan_project(
    project: Project,
    name: str,
    *,
    deep: bool = False,
    receipts: Sequence[Row] = (),
    advisories: Source | None = None,
) -> ScanResult:
    config = project.config
    rules = enabled_rules(config, deep)
    prepare([project], rules)
    supplied = supply([project], advisories)
    found, skipped = run_checks(project, rules)
    waivers = Waivers(config, inline_waivers(project), date.today())
    findings = waivers.apply(found)
    rows, score = score_side(project, findings, skipped, receipts, project)
    waivable = [*found, *unreadable_code(project, skipped)]

    idle = waivers.notes(waivable, [*all_rules(), UNREADABLE], rules_of_change())
    unread = {file.path for file in skipped if not file.surfaces}
    clean = Redactor(project)
    return ScanResult(
        project=clean(name),
        prefix=clean(project.snapshot.prefix),
        deep=deep,
        files_scanned=sum(path not in unread for path in project.paths),
        skipped=clean(tuple(skipped)),
        inventory=clean(inventory(project)),
        findings=clean(tuple(gathered(with_excerpts(project, findings)))),
        surfaces=clean(rows),
        score=clean(score),
        progress=progress(gathered(findings), rows, score.mode),
        rules=rules_behind(findings),
        anchor=clean(anchor(project)),
        notes=clean((*score.warnings, *idle, *supplied.notes)),
        advisories=clean(supplied.data),
    )


def rules_behind(findings: Iterable[Finding]) -> dict[str, Rule]:
    ids = {
        one.rule for finding in findings for one in (finding, finding.root, *finding.parts) if one
    }
    return {id: all_rules()[id] for id in sorted(ids)}


def anchor(project: Project) -> str:
    return next(filter(project.exists, (*_ANCHORS, *project.paths[:1])), _ANCHORS[-1])

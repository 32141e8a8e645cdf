"""Scores one side from its findings, the scan's own rows and the evidence supplied."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from checkyourself.assess.causes import gathered
from checkyourself.assess.citations import ProjectFiles
from checkyourself.assess.evidence import examined_surfaces, merged, verified
from checkyourself.assess.rows import scan_rows
from checkyourself.assess.score import score
from checkyourself.documents.coverage import read_coverage
from checkyourself.model.config import Config
from checkyourself.model.coverage import Observation, Row, Skipped
from checkyourself.model.document import Document
from checkyourself.model.errors import UserError
from checkyourself.model.finding import Finding
from checkyourself.model.score import Score, ScoreMode
from checkyourself.project.facts import Project, kept_fact
from checkyourself.project.stack import is_understood
from checkyourself.rules.catalogue import all_surveys
from checkyourself.source.snapshot import Snapshot


class Scored(NamedTuple):
    rows: tuple[Row, ...]
    score: Score


def score_side(
    project: Project,
    findings: Sequence[Finding],
    skipped: Sequence[Skipped],
    receipts: Sequence[Row],
    coverage_from: Project,
) -> Scored:
    """`receipts` are rows settled by a test report or a CI run.

    A coverage file that cannot be read only draws a warning here, so that a base's does not stop
    the change that repairs it. A scan and a gate's head call `committed_coverage` beforehand.
    """
    own = own_rows(project, findings, skipped)
    try:
        claims, warnings = committed_coverage(coverage_from.snapshot, coverage_from.config), []
    except UserError as error:
        claims, warnings = (), [f"The coverage file was left out. {error}"]
    files = ProjectFiles(project.snapshot.files, project.snapshot.prefix)
    accepted, objections = verified(claims, examined_surfaces(own, findings), files)
    rows = merged(own, accepted, receipts, findings)
    filled = any(row.status for row in claims)
    mode = ScoreMode.COVERAGE_BACKED if filled else ScoreMode.SCAN_DERIVED
    result = score(gathered(findings), rows, mode)
    warnings += (objection.message for objection in objections)
    return Scored(rows, result._replace(warnings=(*warnings, *result.warnings)))


def own_rows(
    project: Project, findings: Sequence[Finding], skipped: Sequence[Skipped]
) -> tuple[Row, ...]:
    surveys = range(len(all_surveys()))
    observations = [seen for survey in surveys for seen in _observations(project, survey)]
    return scan_rows(observations, skipped, findings, is_understood(project))


def committed_coverage(snapshot: Snapshot, config: Config) -> tuple[Row, ...]:
    """The rows of the file that the config names, if it names one."""
    if not config.coverage_path:
        return ()
    path = posixpath.normpath(config.coverage_path.replace("\\", "/"))
    if path not in snapshot.files:
        raise UserError(
            f"{config.path} names the coverage file {path}, which is missing, a symlink, or not "
            "in git. Add it (`checkyourself init` writes one), or remove the `coverage` key.",
            "bad-config",
        )
    try:
        return read_coverage(Document(path, snapshot.read(path)))
    except OSError as error:
        message = f"{path} cannot be read: {error.strerror}. Correct that."
        raise UserError(message, "unreadable-file") from error


@kept_fact
def _observations(project: Project, survey: int) -> tuple[Observation, ...]:
    return tuple(all_surveys()[survey].run(project))

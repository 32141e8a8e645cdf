"""The arguments that the commands on findings share, and the audit that they give."""

from typing import TYPE_CHECKING

from checkyourself.commands._results import RECEIPTS, receipts
from checkyourself.interface.arguments import document, project
from checkyourself.interface.call import Call

if TYPE_CHECKING:
    from checkyourself.model.audit import Audit, Backlog

KINDS_OF_FINDINGS = "a scan, a report, an array of findings or another tool's SARIF"

FINDINGS = document(
    "--findings", f"The findings: {KINDS_OF_FINDINGS}.", required=True, repeatable=True
)
PROJECT = project(
    "--project",
    "The project's folder. A row that cites a path that it lacks, or that is NotApplicable "
    "where a scan of it finds subjects, counts as Unknown.",
)
EVIDENCE = (
    document("--coverage", "A filled coverage file. Its rows win over a scan's."),
    PROJECT._replace(help=f"{PROJECT.help} That scan's open findings count too."),
    *RECEIPTS,
)


def audit_of(call: Call) -> "Audit":
    """For a command that takes `FINDINGS` and `EVIDENCE`."""
    from checkyourself.engine.audit import audit

    folder = call.project("project") if call.text("project") else None
    return audit(call.documents("findings"), call.document("coverage"), folder, receipts(call))


def backlog_of(audit: "Audit") -> "Backlog":
    from checkyourself.assess.backlog import backlog
    from checkyourself.rules.catalogue import all_rules

    return backlog(audit.findings, audit.rows, all_rules())

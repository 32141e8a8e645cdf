"""The arguments that the commands on findings share, and the audit that they give."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from checkyourself.commands._results import ADVISORIES, DEEP, RECEIPTS, export_of, receipts
from checkyourself.interface.arguments import document, project, ref
from checkyourself.interface.call import Call

if TYPE_CHECKING:
    from checkyourself.model.audit import Audit, Backlog, Scanning

KINDS_OF_FINDINGS = "a scan, a report, an array of findings or another tool's SARIF"

PATH = project("path", "The project's folder. By default, the current one.", cli_only=True)
PROJECT = project(
    "--project",
    "The project's folder. A row that cites a path that it lacks, or that is NotApplicable "
    "where a scan of it finds subjects, counts as Unknown.",
)
# The two ways to name the folder.
ONE_FOLDER = ("path", "project")
SOURCES = (
    PATH,
    document(
        "--findings",
        f"Saved findings to use in place of a scan: {KINDS_OF_FINDINGS}.",
        repeatable=True,
    ),
    document(
        "--review",
        "Further findings that count with the rest: your own, or another tool's SARIF.",
        repeatable=True,
    ),
    document("--coverage", "A filled coverage file. Its rows win over a scan's."),
    PROJECT._replace(help=f"{PROJECT.help} That scan's open findings count too."),
    DEEP,
    ADVISORIES,
    *RECEIPTS,
)
BASE = ref("--base", "Count the blockers fixed since REF. By default, the default branch.")


def named_project(call: Call) -> "Scanning | None":
    from checkyourself.model.audit import Scanning

    return next((Scanning(call.project(key)) for key in ONE_FOLDER if call.text(key)), None)


def audit_of(call: Call, *, mapped: bool = False) -> "Audit":
    """For a command that takes `SOURCES`. One that takes `BASE` too tells what was fixed."""
    from checkyourself.engine.audit import audit
    from checkyourself.model.audit import Scanning

    findings, compared = call.documents("findings"), BASE.key in call.values
    base = call.text(BASE.key) if compared else None
    wanted = named_project(call)
    deep, export = call.flag("deep"), export_of(call)
    if wanted or base or deep or export or not findings:
        folder = wanted.folder if wanted else call.project("project")
        wanted = Scanning(folder, deep, export, compared, base, mapped)
    coverage, review = call.document("coverage"), call.documents("review")
    return audit(findings, coverage, wanted, receipts(call), review)


def backlog_of(audit: "Audit", only: Collection[str] = ()) -> "Backlog":
    from checkyourself.assess.backlog import backlog
    from checkyourself.rules.catalogue import all_rules

    return backlog(audit.findings, audit.rows, all_rules(), only)

"""`checkyourself report`."""

from typing import TYPE_CHECKING

from checkyourself.commands._audit import BASE, ONE_FOLDER, SOURCES, audit_of, backlog_of
from checkyourself.interface.arguments import choice, document, formats, output
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example

if TYPE_CHECKING:
    from checkyourself.model.audit import Report

_EXTENSIONS = {"report": "md", "dashboard": "html", "learning-plan": "md"}
_DEFAULT_NAME = "CHECKYOURSELF_KIND.generated.EXT"


def run(call: Call) -> Outcome:
    from checkyourself.documents.outputs import write_outputs
    from checkyourself.model.document import json_text
    from checkyourself.render import json_audit, report
    from checkyourself.render.dashboard.page import dashboard_html

    path = call.text("out") or "-"
    kind = call.text("kind") or ("dashboard" if path.lower().endswith(".html") else "report")
    as_json, as_text = {
        "report": (json_audit.report_json, report.report_markdown),
        "dashboard": (json_audit.dashboard_json, dashboard_html),
        "learning-plan": (json_audit.learning_plan_json, report.learning_plan_markdown),
    }[kind]
    result = _report(call, mapped=kind == "dashboard")
    data = as_json(result)
    if path == "-":
        return Outcome(data, lambda: as_text(result))
    wants_json = call.format == "json" or path.lower().endswith(".json")
    if path == _DEFAULT_NAME:
        path = path.replace("EXT", "json" if wants_json else _EXTENSIONS[kind])
        path = path.replace("KIND", kind.upper().replace("-", "_"))
    text = json_text(data) if wants_json else as_text(result)
    write_outputs([(path, text)], call.every_document())
    return Outcome(data, lambda: "", notes=(f"Wrote {path}.",))


def _report(call: Call, mapped: bool) -> "Report":
    from checkyourself.assess.learning import learning_plan
    from checkyourself.documents.access_map import read_map
    from checkyourself.documents.history import read_history
    from checkyourself.model.audit import Report

    audit = audit_of(call, mapped=mapped)
    if saved := call.document("map"):
        audit = audit._replace(access=read_map(saved))
    backlog = backlog_of(audit)
    history = call.document("history")
    return Report(audit, backlog, learning_plan(backlog), read_history(history) if history else ())


COMMAND = Command(
    name="report",
    summary="Make a report, a dashboard or a learning plan.",
    group="Assess",
    order=60,
    effect="local_write",
    paragraphs=(
        "The report and the learning plan are Markdown. The dashboard is one HTML page that loads "
        "nothing from outside. With `--format json` each comes as the JSON of its kind.",
        "It scans the project unless you pass `--findings`, and prints unless you pass `--out`.",
    ),
    examples=(
        Example("checkyourself report --out report.md", "Write the report"),
        Example(
            "checkyourself report --kind dashboard --history past.json --out",
            "Write CHECKYOURSELF_DASHBOARD.generated.html, with the trend",
        ),
        Example(
            "checkyourself report --kind learning-plan",
            "Print what to learn from the findings",
        ),
    ),
    arguments=(
        choice(
            "--kind",
            _EXTENSIONS,
            "What to make: by default the report, or the dashboard if `--out` ends in .html.",
        ),
        *SOURCES,
        BASE,
        document("--history", "A history that `score --history` kept, for the trend."),
        document("--map", "What `map --format json` printed, for a dashboard of saved findings."),
        output("--out", "Write it to this file.", bare=_DEFAULT_NAME),
        formats(),
    ),
    exclusive=(ONE_FOLDER,),
    schema="report",
    other_schemas=("dashboard-data", "learning-plan"),
    activity="Writing",
    run=run,
)

"""`checkyourself coverage`."""

from pathlib import Path

from checkyourself.commands._audit import ONE_FOLDER, PATH, PROJECT, named_project
from checkyourself.interface.arguments import document, flag, formats, output
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool
from checkyourself.model.document import Document
from checkyourself.model.errors import UserError

COVERAGE_FILE = "CHECKYOURSELF_COVERAGE.generated.json"


def run(call: Call) -> Outcome:
    if filled := call.document("check"):
        return _check(call, filled)
    if not call.flag("emit"):
        raise UserError("coverage needs --emit to start a file, or --check FILE.", "usage")
    return _emit(call)


def _emit(call: Call) -> Outcome:
    from checkyourself.assess.evidence import merged
    from checkyourself.assess.guidance import WHAT_TO_INSPECT
    from checkyourself.documents.coverage import is_as_scanned, is_skeleton, rows_digest
    from checkyourself.documents.reading import clean, saved_document
    from checkyourself.documents.writing import write_atomically
    from checkyourself.engine.audit import audit
    from checkyourself.model.audit import Scanning
    from checkyourself.model.document import json_text
    from checkyourself.model.score import ScoreMode
    from checkyourself.render.json_audit import coverage_json
    from checkyourself.render.terminal.coverage import emitted_text
    from checkyourself.render.terminal.page import Page
    from checkyourself.source.repository import project_folder

    findings, project = call.documents("findings"), named_project(call)
    here = project or Scanning(call.project("project"))
    if call.flag("blank"):
        known = audit(())._replace(project=clean(project_folder(here.folder).name))
    else:
        known = audit(findings, project=project if findings else here)
    if findings and not known.rows:
        raise UserError("--findings has no coverage rows to fill in. Give it a scan's JSON.")
    rows = merged(known.rows, (), (), ())
    data = coverage_json(known.project, rows, WHAT_TO_INSPECT)
    if known.score.mode is ScoreMode.SCAN_DERIVED:
        data["scanned"] = rows_digest(data["surfaces"])
    path = call.text("out") or (COVERAGE_FILE if call.format == "text" else "-")
    if path == "-":
        return Outcome(data)
    saved = saved_document(Path(path))
    overwrite = call.flag("force") or is_skeleton(saved) or is_as_scanned(saved)
    write_atomically(path, json_text(data), overwrite=overwrite)
    page = Page(call.width, call.color)
    return Outcome(data, lambda: emitted_text(rows, WHAT_TO_INSPECT, path, page, call.verbose))


def _check(call: Call, filled: Document) -> Outcome:
    from checkyourself.engine.audit import checked_coverage
    from checkyourself.render.json_audit import coverage_check_json
    from checkyourself.render.terminal.coverage import check_text
    from checkyourself.render.terminal.page import Page

    check = checked_coverage(filled, call.documents("findings"), named_project(call))
    page = Page(call.width, call.color)
    return Outcome(
        coverage_check_json(check), lambda: check_text(check, page), int(bool(check.errors))
    )


COMMAND = Command(
    name="coverage",
    summary="Start a coverage file, or check a filled one.",
    group="Assess",
    order=30,
    effect="local_write",
    paragraphs=(
        "A coverage file records what was examined on each of 20 surfaces. Mark each row Pass or "
        "Finding with its evidence, NotApplicable with a reason, or Unknown with what is missing.",
        f"In text mode `--emit` writes {COVERAGE_FILE}; with `--format json` it only prints. A "
        "filled file is never replaced without `--force`.",
        "`--check` fails on an absent, null or duplicate row, a Pass with no evidence, a "
        "NotApplicable with no reason, a critical Unknown that does not say what is missing, and "
        "a row that the project or the scan contradicts.",
    ),
    examples=(
        Example(
            "checkyourself coverage --emit --out coverage.json", "Start from what a scan knows"
        ),
        Example("checkyourself coverage --emit --blank", "Write the 20 rows, empty"),
        Example(
            "checkyourself coverage --check coverage.json --project .",
            "Check it, and the paths that it cites",
        ),
    ),
    arguments=(
        PATH,
        flag("--emit", "Scan, and give the 20 rows with what is known and what to inspect."),
        flag("--blank", "Emit the rows empty, with no scan."),
        document("--check", "A filled coverage file to check."),
        document("--findings", "A saved scan, for what it knows about each row.", repeatable=True),
        PROJECT,
        output("--out", "Where `--emit` writes, or - for stdout."),
        flag("--force", "Replace a file that is already filled in.", writes=True),
        formats(),
    ),
    exclusive=(
        ("emit", "check"),
        ("check", "out"),
        ("blank", "check"),
        ("blank", "findings"),
        ONE_FOLDER,
    ),
    exit_codes={0: "Emitted, or complete.", 1: "The coverage is incomplete."},
    schema="coverage",
    other_schemas=("coverage-check",),
    tools=(
        Tool(
            "coverage_emit",
            "Gives the 20 coverage rows, each with what a scan knows and what to inspect. Review "
            "each surface, then set its status and evidence.",
            fixed={"emit": True},
            without=("check",),
            schema="coverage",
            pages=Pages(("surfaces",)),
        ),
        Tool(
            "coverage_check",
            "Checks that filled coverage is complete. That takes 20 rows, evidence for each Pass, "
            "a reason for each NotApplicable, and what is missing for each critical Unknown. With "
            "`project` it also checks the cited paths and refutes a wrong NotApplicable.",
            without=("emit", "blank"),
            required=("check",),
            renamed={"check": "coverage"},
            schema="coverage-check",
            pages=Pages(("errors", "warnings"), size=60),
        ),
    ),
    run=run,
)

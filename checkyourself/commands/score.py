"""`checkyourself score`."""

from pathlib import Path
from typing import TYPE_CHECKING

from checkyourself.commands._audit import BASE, ONE_FOLDER, SOURCES, audit_of
from checkyourself.interface.arguments import formats, output, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool
from checkyourself.model.errors import UserError

if TYPE_CHECKING:
    from checkyourself.model.score import Score

HISTORY_FILE = "CHECKYOURSELF_HISTORY.generated.json"


def run(call: Call) -> Outcome:
    from checkyourself.render.compact import compact_score
    from checkyourself.render.json_score import score_json
    from checkyourself.render.terminal.page import Page
    from checkyourself.render.terminal.score import score_text

    history, note = call.text("history"), call.text("note")
    if history == "-" or (note and not history):
        raise UserError("A history is a file. Give --history a path, or no value.", "usage")
    audit = audit_of(call)
    score, data = audit.score, score_json(audit.score, audit.progress)
    page = Page(call.width, call.color)
    return Outcome(
        data,
        lambda: score_text(score, audit.progress, page, verbose=call.verbose, quiet=call.quiet),
        notes=(_record(score, Path(history), note or ""),) if history else (),
        compact=lambda: compact_score(data),
    )


def _record(score: "Score", path: Path, note: str) -> str:
    from checkyourself.documents.history import append_entry
    from checkyourself.documents.reading import clean
    from checkyourself.render.envelope import envelope
    from checkyourself.render.json_audit import history_entry_json

    before = append_entry(path, history_entry_json(score, clean(note)), envelope("history"))
    if before is None:
        return f"Added {score.score} to {path}"
    is_level = before.blockers in (None, score.blockers)
    blockers = "" if is_level else f". Blockers went from {before.blockers} to {score.blockers}."
    change = f"{score.score - before.score:+} since the last entry"
    return f"Added {score.score} to {path} ({change}){blockers}"


COMMAND = Command(
    name="score",
    summary="Score findings and coverage, with the reasons.",
    group="Assess",
    order=10,
    effect="local_write",
    paragraphs=(
        "Gives a score from 0 to 100, the points of each category, the caps that apply and the "
        "evidence that would raise it. Without a coverage file it is an estimate. It scans the "
        "project unless it is given `--findings`.",
        "It writes nothing unless you pass `--history`.",
    ),
    examples=(
        Example("checkyourself score", "Estimate from a scan"),
        Example(
            "checkyourself score --review review.json --coverage coverage.json",
            "Score an audit, and check its evidence against the project",
        ),
        Example(
            "checkyourself score --review zizmor.sarif --junit junit.xml",
            "Count another tool's findings and a test run",
        ),
        Example(
            'checkyourself score --history --note "Fixed the webhook"',
            "Keep the score for the trend",
        ),
    ),
    arguments=(
        *SOURCES,
        BASE,
        output("--history", "Append the score to this history.", bare=HISTORY_FILE),
        text("--note", "A few words to keep with the entry in the history.", writes=True),
        formats(),
    ),
    exclusive=(ONE_FOLDER,),
    schema="score",
    tools=(Tool("score", pages=Pages(("evidence_needed",))),),
    activity="Scoring",
    run=run,
)

"""`checkyourself backlog`."""

from checkyourself.commands._audit import ONE_FOLDER, SOURCES, audit_of, backlog_of
from checkyourself.interface.arguments import formats
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool


def run(call: Call) -> Outcome:
    from checkyourself.render.compact import compact_backlog
    from checkyourself.render.json_audit import backlog_json
    from checkyourself.render.terminal.backlog import backlog_text
    from checkyourself.render.terminal.page import Page

    audit = audit_of(call)
    backlog, warnings = backlog_of(audit), audit.score.warnings
    page = Page(call.width, call.color)
    data = backlog_json(backlog, warnings)
    return Outcome(
        data,
        lambda: backlog_text(backlog, warnings, page, verbose=call.verbose),
        compact=lambda: compact_backlog(data),
    )


COMMAND = Command(
    name="backlog",
    summary="Rank everything that there is to fix.",
    group="Assess",
    order=40,
    effect="read",
    paragraphs=(
        "Lists every finding, and every Unknown row of a critical category as a P2, by severity, "
        "category number and id. It scans the project unless it is given `--findings`.",
        "With `-v` or as JSON, each item has its fix, how to verify it and how to undo it.",
    ),
    examples=(
        Example("checkyourself backlog", "One line for each item"),
        Example(
            "checkyourself backlog --coverage coverage.json -v",
            "Each item in full, with what the audit left Unknown",
        ),
    ),
    arguments=(*SOURCES, formats()),
    exclusive=(ONE_FOLDER,),
    schema="backlog",
    tools=(Tool("backlog", pages=Pages(("items",), size=40, filtered=True)),),
    activity="Ranking",
    run=run,
)

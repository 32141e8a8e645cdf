"""`checkyourself next`."""

from checkyourself.commands._audit import BASE, ONE_FOLDER, SOURCES, audit_of, backlog_of
from checkyourself.interface.arguments import flag, formats, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool


def run(call: Call) -> Outcome:
    from checkyourself.assess.progress import progress
    from checkyourself.render.compact import compact_next
    from checkyourself.render.json_audit import next_json
    from checkyourself.render.prompts import batch_prompt
    from checkyourself.render.terminal.backlog import next_text
    from checkyourself.render.terminal.page import Page

    audit, only = audit_of(call), call.texts("only")
    if only:
        ahead = progress(audit.findings, audit.rows, audit.score.mode, only)
        audit = audit._replace(progress=ahead._replace(movement=audit.progress.movement))
    backlog = backlog_of(audit, only)
    data = next_json(backlog, audit)
    if call.flag("prompt"):
        prompt = batch_prompt(data, call.text("path") or call.text("project") or ".")
        return Outcome(data | {"prompt": prompt}, lambda: prompt)
    page = Page(call.width, call.color)
    return Outcome(
        data,
        lambda: next_text(backlog, audit, page, verbose=call.verbose),
        compact=lambda: compact_next(data),
    )


COMMAND = Command(
    name="next",
    summary="Show what to fix next, and how far you have come.",
    group="Check",
    order=12,
    effect="read",
    paragraphs=(
        "Gives at most three causes of the highest severity present, each with its findings, its "
        "fix, how to verify it and how to undo it. It makes no claim that they are safe to fix "
        "together. It scans the project unless it is given `--findings`.",
        "It starts with the blockers fixed and left, and with the score once this batch is done.",
    ),
    examples=(
        Example("checkyourself next", "What to fix now"),
        Example("checkyourself next --prompt", "The same, to paste into a coding agent"),
        Example("checkyourself next apps/web --only handler-no-auth", "Work through one rule"),
    ),
    arguments=(
        *SOURCES,
        BASE,
        text(
            "--only",
            "Take the batch from this finding or rule, whatever its severity.",
            metavar="ID",
            repeatable=True,
        ),
        flag("--prompt", "Print the batch as a prompt for a coding agent.", cli_only=True),
        formats(),
    ),
    exclusive=(ONE_FOLDER,),
    schema="next",
    tools=(Tool("next", without=("junit", "ci_run"), pages=Pages(("causes",), size=3)),),
    activity="Ranking",
    run=run,
)

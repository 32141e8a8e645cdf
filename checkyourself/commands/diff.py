"""`checkyourself diff`."""

from checkyourself.commands._audit import KINDS_OF_FINDINGS
from checkyourself.commands._results import ADVISORIES, export_of
from checkyourself.interface.arguments import choice, document, flag, formats, project
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool
from checkyourself.model.config import FAIL_ON_CHOICES


def run(call: Call) -> Outcome:
    from checkyourself.assess.diff import threshold
    from checkyourself.engine.audit import compared
    from checkyourself.model.audit import Scanning
    from checkyourself.render.compact import compact_diff
    from checkyourself.render.json import diff_json
    from checkyourself.render.terminal.diff import diff_text
    from checkyourself.render.terminal.page import Page

    fail_on = threshold(call.required_text("fail_on"))
    new = call.documents("new") or Scanning(call.project("project"), advisories=export_of(call))
    result, warnings = compared(call.documents("old"), new, fail_on)
    data = diff_json(result) | {"warnings": warnings}
    page = Page(call.width, call.color)
    return Outcome(
        data,
        lambda: diff_text(result, warnings, page, verbose=call.verbose, quiet=call.quiet),
        int(call.flag("ci") and result.regression),
        compact=lambda: compact_diff(data),
    )


COMMAND = Command(
    name="diff",
    summary="Compare two sets of findings.",
    group="Assess",
    order=20,
    effect="read",
    paragraphs=(
        "Lists what was added, resolved and changed. A regression is a finding at `--fail-on` or "
        "worse that is new, reopened or more severe than before.",
        "Findings pair as in `gate`: by id, then by fingerprint, then by rule and named place. So "
        "a finding that only moved is not new.",
    ),
    examples=(
        Example("checkyourself diff --old before.json", "See what a fix did"),
        Example(
            "checkyourself diff --old main.sarif --new branch.sarif --ci",
            "Fail on another tool's new findings",
        ),
    ),
    arguments=(
        document(
            "--old", f"The earlier findings: {KINDS_OF_FINDINGS}.", required=True, repeatable=True
        ),
        document(
            "--new", "The later findings. By default, a scan of the project.", repeatable=True
        ),
        project("--project", "The folder to scan. By default, the current one."),
        ADVISORIES,
        choice("--fail-on", FAIL_ON_CHOICES, "The mildest severity of a regression.", default="P1"),
        flag("--ci", "Exit 1 on a regression.", cli_only=True),
        formats(),
    ),
    exit_codes={0: "Compared.", 1: "There is a regression, with `--ci`."},
    schema="diff",
    tools=(
        Tool("diff", pages=Pages(("regressions", "added", "resolved", "changed"), filtered=True)),
    ),
    activity="Comparing",
    run=run,
)

"""`checkyourself verify`."""

from checkyourself.commands._results import ADVISORIES, export_of
from checkyourself.interface.arguments import formats, project, ref, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example, Pages, Tool


def run(call: Call) -> Outcome:
    from checkyourself.engine.verification import verify
    from checkyourself.model.verification import Verdict
    from checkyourself.render.compact import compact_verification
    from checkyourself.render.json_audit import verification_json
    from checkyourself.render.terminal.backlog import verification_text
    from checkyourself.render.terminal.page import Page

    id, base = call.required_text("id"), call.text("base")
    result = verify(call.project("path"), id, base, export_of(call))
    data = verification_json(result)
    return Outcome(
        data,
        lambda: verification_text(result, Page(call.width, call.color)),
        int(result.fate.verdict in (Verdict.OPEN, Verdict.UNKNOWN)),
        compact=lambda: compact_verification(data),
    )


COMMAND = Command(
    name="verify",
    summary="Check whether one finding is fixed.",
    group="Check",
    order=16,
    effect="read",
    paragraphs=(
        "Scans again and answers `fixed`, `open`, `waived`, `removed` for a secret that is still "
        "to be revoked, or `unknown` if the finding is gone but its code could not be read or "
        "judged. It follows a finding that moved or was edited, and lists new blockers.",
        "It learns what the id stood for from the last two commits or the default branch.",
    ),
    examples=(
        Example("checkyourself verify handler-no-auth-1f3a9c07be52", "Check a fix"),
        Example(
            "checkyourself verify secret-exposed-4625a95ada2a --base v1.4",
            "Check a finding that an older commit had",
        ),
    ),
    arguments=(
        text("id", "The finding's id, as `next` shows it.", required=True),
        project("path", "The project's folder. By default, the current one."),
        ref("--base", "A commit that had the finding."),
        ADVISORIES,
        formats(),
    ),
    exit_codes={0: "It is fixed, removed or waived.", 1: "It is open, or that could not be told."},
    schema="verification",
    tools=(Tool("verify", pages=Pages(("new_blockers",))),),
    activity="Verifying",
    run=run,
)

"""`checkyourself waive`."""

from typing import TYPE_CHECKING

from checkyourself.commands._results import ADVISORIES, advisories
from checkyourself.interface.arguments import choice, formats, project, text
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example
from checkyourself.model.errors import UserError

if TYPE_CHECKING:
    from datetime import date


def run(call: Call) -> Outcome:
    from checkyourself.engine.waiving import waive
    from checkyourself.model.config import Waiver
    from checkyourself.model.finding import Status
    from checkyourself.render.json_audit import waiver_json
    from checkyourself.render.terminal.page import Page
    from checkyourself.render.terminal.setup import waiver_text

    entry = Waiver(
        call.required_text("id").strip().lower(),
        " ".join(call.required_text("reason").split()),
        tuple(pattern.strip().removeprefix("./") for pattern in call.texts("files")),
        Status(call.required_text("status")),
        _last_day(call.text("expires")),
    )
    result = waive(advisories(call), entry)
    return Outcome(waiver_json(result), lambda: waiver_text(result, Page(call.width, call.color)))


def _last_day(typed: str | None) -> "date | None":
    from datetime import date

    try:
        day = None if typed is None else date.fromisoformat(typed)
    except ValueError:
        raise UserError(f"--expires is '{typed}'. Write the date as YYYY-MM-DD.", "usage") from None
    if day and day < date.today():
        raise UserError(f"--expires is {day}, which has passed. Give a later day.", "usage")
    return day


COMMAND = Command(
    name="waive",
    summary="Set a finding aside, with a reason.",
    group="Check",
    order=18,
    effect="local_write",
    paragraphs=(
        "Adds a `suppress` entry to the config, or starts one. The rest of the file stays as it "
        "is, with its comments, encoding and line ends. An id that matches no finding is refused.",
        "A scan counts the waiver at once. In a pull request it counts once it is approved.",
    ),
    examples=(
        Example(
            'checkyourself waive handler-no-auth-1f3a9c07be52 --reason "Public status page"',
            "Waive one finding",
        ),
        Example(
            'checkyourself waive no-ci --files "**" --status deferred --reason "After the pilot"',
            "Put off a rule's findings, which go on costing points",
        ),
    ),
    arguments=(
        text("id", "A finding's id, as `next` shows it, or a rule with `--files`.", required=True),
        project("path", "The project's folder. By default, the current one."),
        text("--reason", "Why it need not be fixed.", required=True, writes=True),
        choice(
            "--status",
            ("suppressed", "not-applicable", "accepted-risk", "deferred"),
            "What it is now. The last two still cost points.",
            default="suppressed",
            writes=True,
        ),
        text("--expires", "The last day on which it counts.", metavar="YYYY-MM-DD", writes=True),
        text(
            "--files",
            "Where a rule is waived, in gitignore syntax and relative to the config.",
            metavar="PATTERN",
            repeatable=True,
            writes=True,
        ),
        ADVISORIES,
        formats(),
    ),
    schema="waiver",
    activity="Looking for the finding",
    run=run,
)

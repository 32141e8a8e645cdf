"""`checkyourself github`, the Action's entry point."""

from checkyourself.commands._results import ADVISORIES, DEEP
from checkyourself.interface.arguments import (
    choice,
    document,
    flag,
    integer,
    output,
    project,
    ref,
    text,
)
from checkyourself.interface.call import Call, Outcome
from checkyourself.interface.declaration import Command, Example
from checkyourself.model.config import FAIL_ON_CHOICES, WAIVER_LABEL


def run(call: Call) -> Outcome:
    from checkyourself.commands._action import run_action

    return run_action(call)


def on_failure(message: str) -> str:
    from checkyourself.commands._action import publish_failure

    return publish_failure(message)


COMMAND = Command(
    name="github",
    summary="Run as a GitHub Action: gate the event's change and publish the result.",
    group="Integrate",
    order=10,
    effect="remote_write",
    network=True,
    paragraphs=(
        "Finds the base of the event that started the job, fetches the history that the checkout "
        "lacks, and gates the commit that is checked out. An event with no base is judged as by "
        "`scan --ci`. It writes annotations, the job summary and the step's outputs, and keeps "
        "one comment on the pull request up to date.",
        "Each argument is also an input of the Action, read from its `INPUT_` variable. Waivers "
        f"that a pull request adds count once it is given the label `{WAIVER_LABEL}`, "
        "which does not cover those that are pushed later.",
    ),
    examples=(
        Example("checkyourself github", "Judge the event that started this job"),
        Example("checkyourself github --no-comment --sarif-file results.sarif", "Write SARIF"),
    ),
    arguments=(
        project("path", "The project's folder in the workspace.", default=".", action_input=True),
        ref(
            "--base",
            "A branch, tag or commit to compare with, in place of the event's own base.",
            action_input=True,
        ),
        choice(
            "--fail-on",
            FAIL_ON_CHOICES,
            "The mildest new finding that blocks. By default the config's `fail_on`, or P1.",
            action_input=True,
        ),
        integer(
            "--min-score",
            "Also block a change that lowers the score and leaves it below this.",
            bounds=(0, 100),
            action_input=True,
        ),
        DEEP._replace(default=False, action_input=True),
        ADVISORIES._replace(action_input=True),
        flag(
            "--comment",
            "Keep one comment on the pull request, and suggest checked fixes on its lines.",
            default=True,
            action_input=True,
        ),
        flag(
            "--check-run",
            "Also post a check run, with every annotation. It needs `checks: write`.",
            default=False,
            action_input=True,
        ),
        output("--sarif-file", "Write SARIF to this file in the workspace.", action_input=True),
        output(
            "--json-file", "Write the JSON result to this file in the workspace.", action_input=True
        ),
        document(
            "--junit",
            "A JUnit report, as evidence that the tests pass.",
            repeatable=True,
            glob=True,
            action_input=True,
        ),
        text(
            "--token",
            "The token for fetching the base, reading labels and publishing.",
            action_input=True,
            action_default="${{ github.token }}",
            secret=True,
        ),
    ),
    exit_codes={0: "The change passes.", 1: "The change is blocked."},
    activity="",
    uses_cache=False,
    run=run,
    on_failure=on_failure,
)

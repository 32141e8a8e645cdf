"""Triggers that do their work twice."""

from collections.abc import Iterator

from checkyourself.database.databases import client_outcomes
from checkyourself.database.repeats import Repeat, repeats_in
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import project_check
from checkyourself.rules.database import wording

TRIGGER_TWICE = Rule(
    id="trigger-runs-twice",
    title="Two triggers run one function for the same row",
    severity=Severity.P1,
    surface="S06",
    risk="A trigger was added again under another name, and the first was not dropped.",
    fix="Drop one of the two triggers in a new migration.",
    verify="Add one row. The function's effect should appear once.",
    fires_on="Two enabled triggers on one table, with the same function and event. It is P1 if the "
    "function moves a balance or stock, or adds a row whose key must be unique, and P2 if it "
    "counts or adds something else.",
    quiet_on="Functions that can safely run twice, such as one that sets `updated_at`, triggers "
    "with different conditions or arguments, and triggers that loose scripts create.",
    concept="Idempotence",
    rollback=wording.ROLLBACK,
)


@project_check(TRIGGER_TWICE)
def triggers_twice(project: Project) -> Iterator[Finding]:
    for database, *_ in client_outcomes(project):
        yield from map(_finding, repeats_in(project, database))


def _finding(repeat: Repeat) -> Finding:
    table, first, second, harm, is_grave = repeat
    return TRIGGER_TWICE.finding(
        second.origin.location,
        f"{table.identity} {second.function}",
        title=f"`{second.function}` runs twice for each row of `{table.name}`, and {harm}",
        severity=Severity.P1 if is_grave else Severity.P2,
        risk=f"The triggers `{first.name}` and `{second.name}` both run it, so it {harm}.",
        fix=wording.with_code(
            "Drop one of them in a new migration.",
            f'drop trigger "{first.name}" on {table.name.sql};',
        ),
        evidence=(str(second.origin), str(first.origin)),
        place=f"{table.name.sql} {second.function}",
    )

"""Pages that show made-up records."""

from collections.abc import Iterator

from checkyourself.access.wiring.placeholders import PLACEHOLDER_WORDS, placeholders_sent
from checkyourself.access.wiring.samples import SAMPLE_WORDS, samples_shown
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT
from checkyourself.rules.checks import file_check

SAMPLE_DATA_SHIPPED = Rule(
    id="sample-data-shipped",
    title="Pages show made-up records in place of the real ones",
    severity=Severity.P1,
    surface="S03",
    risk="Everyone sees the same invented data, and what is really stored never appears there.",
    fix="Load the records from your database, and show an empty state where there are none.",
    verify="Sign in to a new account: the page is empty. Add a record and reload: it is there.",
    fires_on="Rows that are written in the code, with fields such as a status or an amount, as the "
    "only data that a React page draws, in an app with a database or accounts. It is P1 where a "
    "table has their name, they are named as samples, or they have dates and a status. Also "
    "made-up values that a page always sends to the server.",
    quiet_on="A fallback or a first value that loaded data replaces; plans, testimonials, demos "
    "and other things that a site says about itself; components that no page shows.",
    concept="Telling a prototype's placeholders from working features",
)


@file_check(SAMPLE_DATA_SHIPPED, suffixes=SCRIPT, keywords=SAMPLE_WORDS)
def made_up_records(project: Project, path: str) -> Iterator[Finding]:
    rule = SAMPLE_DATA_SHIPPED
    for name, location, shown_at, table, stands_for_real in samples_shown(project, path):
        instead = f", and not the rows of `{table}`" if table else ""
        yield rule.finding(
            location,
            name,
            title=f"A page shows `{name}`, which is written in the code{instead}",
            severity=Severity.P1 if stands_for_real else Severity.P2,
            evidence=(str(location), f"{shown_at} shows it"),
            place=name,
            root=rule.finding(None, "samples"),
        )


@file_check(SAMPLE_DATA_SHIPPED, suffixes=SCRIPT, keywords=PLACEHOLDER_WORDS)
def made_up_requests(project: Project, path: str) -> Iterator[Finding]:
    for name, location in placeholders_sent(project, path):
        yield SAMPLE_DATA_SHIPPED.finding(
            location,
            f"sent {name}",
            title=f"A page sends `{name}`, which is made up, in place of the user's own data",
            risk="The server acts on the same invented values for everyone.",
            fix="Ask the user for these values, or load them from their records.",
            place=name,
        )

"""Links that decide where a page sends its visitor."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.redirects import QUERY_WORDS, unchecked_redirects
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.checks import file_check

REDIRECT_UNCHECKED = Rule(
    id="redirect-unchecked",
    title="A link decides where the page goes next",
    severity=Severity.P1,
    surface="S03",
    risk="A link to your own page can lead on to a copy of it. With a `javascript:` address, it "
    "can run a stranger's code as the user who has just signed in.",
    fix="Parse it with `new URL(next, location.origin)`, and go there only if its `origin` is "
    "your own.",
    verify="Open the page with another site's address in that parameter. It should stay on yours.",
    fires_on="A query parameter that becomes the whole of the next address. P1 through "
    "`location`, and P2 through the router of Next.js.",
    quiet_on="A parameter after a fixed start, and one that any code tests or cleans.",
    concept="Open redirects",
)


@file_check(REDIRECT_UNCHECKED, suffixes=BROWSER_CODE, keywords=QUERY_WORDS)
def redirects(project: Project, path: str) -> Iterator[Finding]:
    for location, parameter, runs_scripts in unchecked_redirects(project, path):
        yield REDIRECT_UNCHECKED.finding(
            location,
            parameter,
            title=f"The page goes to whatever address a link gives as `{parameter}`",
            severity=Severity.P1 if runs_scripts else Severity.P2,
        )

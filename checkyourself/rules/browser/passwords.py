"""Passwords that the browser checks by itself."""

from collections.abc import Iterator

from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.passwords import (
    PASSWORD_WORDS,
    Against,
    Comparison,
    password_comparisons,
)
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.rules.browser.secrecy import without_source_line
from checkyourself.rules.browser.sign_in import MOCK_AUTH_SHIPPED, decided_in_browser
from checkyourself.rules.checks import file_check

PASSWORD_IN_BROWSER = Rule(
    id="password-in-browser",
    title="A password is written into the page that it guards",
    severity=Severity.P0,
    surface="S05",
    risk="Every visitor downloads the password with the page, and can read it or skip the check.",
    fix="Sign in through a server or an auth provider, and have the server or the database "
    "check the role on every request. Change this password wherever else it is used.",
    verify="The built files do not hold the password, and the protected data is refused to a "
    "visitor who has not signed in.",
    fires_on="Browser code that compares a typed password or PIN with a fixed value or a bundled "
    "environment variable. P0 for an admin's or an account's password, else P1.",
    quiet_on="A password compared with its confirmation. Development-only branches, tests and "
    "code that no page loads.",
    concept="Checking credentials on the server",
    meets_secrets=True,
)


@file_check(PASSWORD_IN_BROWSER, MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=PASSWORD_WORDS)
def compared_passwords(project: Project, path: str) -> Iterator[Finding]:
    for comparison in password_comparisons(project, path):
        yield without_source_line(_finding(comparison), *comparison.written)


def _finding(comparison: Comparison) -> Finding:
    location, kind, against, _, guards_account = comparison
    if against is Against.LIST_OF_USERS:
        return decided_in_browser(location, "signs in against a list of users in the page")
    if against is Against.MADE_UP:
        return decided_in_browser(location, "makes up the code that it then checks")
    if against is Against.STORED:
        severity = Severity.P0 if kind == "password" else Severity.P2
        return decided_in_browser(location, f"reads the stored {kind} to check it", severity)
    return PASSWORD_IN_BROWSER.finding(
        location,
        kind,
        title=f"A {kind} is written into the page that it guards",
        severity=Severity.P0 if guards_account else Severity.P1,
        cause="The browser compares what is typed with a value that it was sent.",
    )

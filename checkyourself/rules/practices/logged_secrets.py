"""Passwords, keys and tokens that are written to a log."""

from collections.abc import Iterator

from checkyourself.access.logs import LOG_CALLS, logged_forms, logged_secrets
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE
from checkyourself.rules.checks import file_check

SECRET_LOGGED = Rule(
    id="secret-logged",
    title="A secret is written to the log",
    severity=Severity.P1,
    surface="S17",
    risk="Logs are kept for a long time and read by more people and services than the secret "
    "was meant for.",
    fix="Remove the value from the message. Log only whether it is set.",
    verify="Run that path and search the log for the value: it is not there.",
    fires_on="A whole password, one-time code, key, session token or authorization header passed "
    "to a log call, or a request's body that holds a password. It is P1 where a server always "
    "logs what a user signs in with, or the address of its database server, else P2.",
    quiet_on="A length, a prefix or a test for presence. Page, push and public tokens. "
    "Development-only branches and developers' scripts.",
    concept="Keeping secrets out of logs",
)


@file_check(SECRET_LOGGED, suffixes=CODE, keywords=LOG_CALLS, local=True)
def secrets_in_logs(project: Project, path: str) -> Iterator[Finding]:
    found = (*logged_secrets(project, path), *logged_forms(project, path))
    for location, names, opens_accounts in found:
        yield SECRET_LOGGED.finding(
            location,
            names[0],
            title=f"`{names[0]}` is written to the log",
            severity=Severity.P1 if opens_accounts else Severity.P2,
            cause="Log calls are given the whole value.",
            members=(SECRET_LOGGED.member(name, name) for name in names),
        )

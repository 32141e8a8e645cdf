"""Claims of a session's token that the browser can set."""

from collections.abc import Iterator

from checkyourself.access.next_auth import NEXT_AUTH, updatable_claims
from checkyourself.model.finding import Finding
from checkyourself.project.facts import Project
from checkyourself.project.paths import SCRIPT
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.privileges import PRIVILEGE_FIELD


@file_check(PRIVILEGE_FIELD, suffixes=SCRIPT, keywords=NEXT_AUTH)
def updated_claims(project: Project, path: str) -> Iterator[Finding]:
    for location, claim in updatable_claims(project, path):
        yield PRIVILEGE_FIELD.finding(
            location,
            f"token {claim}",
            title=f"Any user can set {claim} in their own session",
            risk="The `session` that the `jwt` callback is given is whatever the browser passes to "
            "`update()`. A user can put another's id or an admin's role in their signed token.",
            fix="On an update, copy only harmless fields by name, and read the rest from the "
            "database.",
        )

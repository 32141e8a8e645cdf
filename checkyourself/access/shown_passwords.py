"""An admin's password that the sign-in page shows, and that other code gives to an account."""

import re
from collections.abc import Iterator

from checkyourself.access.environments import runs_only_in_development
from checkyourself.languages.cursor import root_of
from checkyourself.languages.files import file_info, role_of
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE, Role
from checkyourself.project.regex import Regex

PASSWORD_FIELDS = Keywords('"password"', "'password'", "form.password")
_ADMINS = Keywords("admin", ignore_case=True)
_ASKS = Regex(rb"""type=[^\n>]{0,60}["']password["']|form\.password""", linear=True)
# With a digit in it, it is no ordinary word of the page.
_GIVEN = Regex(
    rb"""(?i)(?:passw|senha|hash|crypt)\w*["']?[ :=(,]+(?:[\w.]+\(|[\w.]+ *\|\| *)?"""
    rb"""b?["']([^\s"']*\d[^\s"']*)["']""",
    linear=True,
)
_CONDITION = Regex(rb"\{%-? *if|v-if=|\{#if|<% *if", linear=True)
_NEAR = 160
_SHORTEST = 5


def shown_passwords(project: Project, path: str) -> Iterator[tuple[Location, str, Location]]:
    """Where the page shows one, the password, and where an account gets it."""
    text, info = without_comments(project.text(path)), file_info(project, path)
    if not _ASKS.search(text) or b"admin" not in text.lower() or not info.is_in_interface:
        return
    for password, given in _admin_passwords(project).items():
        for shown in re.finditer(re.escape(password.encode()), text):
            before = text[max(shown.start() - _NEAR, 0) : shown.start()]
            if b"admin" in before.lower() and not _is_hidden(project, path, shown.start(), before):
                yield locate(path, text, *shown.span()), password, given


def _is_hidden(project: Project, path: str, start: int, before: bytes) -> bool:
    """Production leaves it out or, in a template, may do."""
    code = root_of(project, path).at(start, start + 1)
    return runs_only_in_development(code) if code else bool(_CONDITION.search(before))


@fact
def _admin_passwords(project: Project) -> dict[str, Location]:
    """Those that the server, a script or SQL has beside an admin."""
    found: dict[str, Location] = {}
    for path in project.containing(_ADMINS, (*CODE, ".sql")):
        text = without_comments(project.text(path))
        for match in _GIVEN.finditer(text):
            around = text[max(match.start() - _NEAR, 0) : match.end() + _NEAR].lower()
            is_admins = len(match[1]) >= _SHORTEST and b"admin" in around
            if (
                is_admins
                and role_of(project, path) is not Role.TEST
                and not file_info(project, path).is_in_interface
            ):
                found.setdefault(
                    match[1].decode(errors="replace"), locate(path, text, *match.span(1))
                )
    return found

"""Where the project itself calls one of its entry points by its address."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from checkyourself.access.clients.audience import audience_of
from checkyourself.access.handler import Handler
from checkyourself.database.files import SQL
from checkyourself.languages.files import file_info, shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.locations import locate
from checkyourself.project.paths import CODE, PAGE, YAML
from checkyourself.project.regex import Regex

_JOBS = Keywords("cron", "http_post", "http_get", "http_request", ignore_case=True)
_PARAMETER = Regex(r"[:\[{<*$].*")
# A substitution, a number, or the end of a string that something is added to.
_ANY_VALUE = r"""(?:\$?\{[^}]*\}|\d+|["'`]\s*\+\s*[\w.]+(?:\s*\+\s*["'`])?)"""
_REQUESTS = Regex(rb"(?i)(?:fetch|axios|invoke|request|httpx?|url|got|ky)[^\n]*\s*[^\n]*$")
_BEFORE, _AFTER = 120, 500


class Side(Enum):
    # A schedule, or a trigger in the database.
    JOB = auto()
    SERVER = auto()
    BROWSER = auto()


class Call(NamedTuple):
    location: Location
    offset: int
    side: Side
    # The code around it, which shows how the request is made.
    before: str
    after: str


def jobs_calling(project: Project, handler: Handler) -> list[Call]:
    paths = project.containing(_JOBS, (*SQL, *YAML, ".json", ".toml"))
    is_job = ("workflows/", "vercel.json", "render.y", "netlify.toml", "wrangler.", "cron", ".sql")
    named = (path for path in paths if any(part in path for part in is_job))
    calls = (call for path in named for call in _calls_in(project, path, handler, Side.JOB))
    return (
        [call for call in calls if f"/{_fixed_parts(handler)[-1]}" in call.before]
        if _fixed_parts(handler)
        else []
    )


def calls_of(project: Project, handler: Handler) -> list[Call]:
    """Code that nothing runs is left out."""
    word = max(_fixed_parts(handler), key=len, default="")
    naming = project.holding(word, (*CODE, *PAGE)) if word else ()
    return jobs_calling(project, handler) + calls_from(project, handler, naming)


def calls_from(project: Project, handler: Handler, paths: Iterable[str]) -> list[Call]:
    found: list[Call] = []
    for path in shipped(project, paths):
        is_page = file_info(project, path).is_in_interface or path.endswith((*PAGE, "x"))
        calls = _calls_in(project, path, handler, Side.BROWSER if is_page else Side.SERVER)
        is_by_address = handler.route.startswith("/")
        for call in calls if is_page or (is_by_address and path != handler.site.path) else ():
            is_request = is_page or _REQUESTS.search(call.before.encode())
            found += [call] if is_request and audience_of(project, path, call.offset) else []
    return found


def _fixed_parts(handler: Handler) -> list[str]:
    """An edge function, an action and a procedure go by their last name."""
    if handler.framework == "Supabase" or not handler.route.startswith("/"):
        return [handler.route.rpartition("/")[2]]
    return [part for part in handler.route.split("/") if part and not _PARAMETER.match(part)]


def _spelling(handler: Handler) -> str:
    name = re.escape(handler.route.rpartition("/")[2])
    if handler.framework == "Supabase":
        return rf"""(?:functions/v1/|functions\.supabase\.co/|\(\s*["'`]){name}/?(?![\w/-])"""
    if not handler.route.startswith("/"):
        return rf"""(?<!function )\b{name}(?=\s*[("'`.}}])(?![^\n]* from ["'])"""
    steps = handler.route.split("/")
    spelt = (_ANY_VALUE if _PARAMETER.match(step) else re.escape(step) for step in steps)
    return rf"{'/'.join(spelt)}/?(?![\w/-])"


def _calls_in(project: Project, path: str, handler: Handler, side: Side) -> Iterator[Call]:
    if not any(_fixed_parts(handler)):
        return
    text = project.text(path)
    code = without_comments(text) if side is not Side.JOB and not path.endswith(".py") else text
    for found in re.finditer(_spelling(handler).encode(), code):
        before, after = (
            code[max(found.start() - _BEFORE, 0) : found.end()],
            code[found.end() :][:_AFTER],
        )
        at = locate(path, text, *found.span())
        yield Call(
            at,
            found.end() - 1,
            side,
            before.decode(errors="replace"),
            after.decode(errors="replace"),
        )

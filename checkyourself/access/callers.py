"""Where the project itself calls one of its entry points by its address."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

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
_REQUESTS = Regex(rb"(?i)(?:fetch|axios|invoke|request|httpx?|url|got|ky)[^\n]*\s*[^\n]*$")
_BEFORE, _AFTER = 120, 500


class Side(Enum):
    # A schedule, or a trigger in the database.
    JOB = auto()
    SERVER = auto()
    BROWSER = auto()


class Call(NamedTuple):
    location: Location
    side: Side
    # The code around it, which shows how the request is made.
    before: str
    after: str


def jobs_calling(project: Project, handler: Handler) -> list[Call]:
    paths = project.containing(_JOBS, (*SQL, *YAML, ".json", ".toml"))
    is_job = ("workflows/", "vercel.json", "render.y", "netlify.toml", "wrangler.", "cron", ".sql")
    named = (path for path in paths if any(part in path for part in is_job))
    return [call for path in named for call in _calls_in(project, path, handler, Side.JOB)]


def calls_of(project: Project, handler: Handler) -> list[Call]:
    found = jobs_calling(project, handler)
    word = max(_fixed_parts(handler), key=len, default="").encode()
    naming = (path for path in project.with_suffix(*CODE, *PAGE) if word in project.text(path))
    for path in shipped(project, naming) if word else ():
        info = file_info(project, path)
        is_page = info.ships_to_browser or path.endswith((*PAGE, "x"))
        calls = _calls_in(project, path, handler, Side.BROWSER if is_page else Side.SERVER)
        found += (c for c in calls if is_page or _REQUESTS.search(c.before.encode()))
    return found


def _fixed_parts(handler: Handler) -> list[str]:
    parts = handler.route.split("/")[1:] if handler.route.startswith("/") else []
    return [
        part
        for part in parts[-1 if handler.framework == "Supabase" else 0 :]
        if not _PARAMETER.match(part)
    ]


def _calls_in(project: Project, path: str, handler: Handler, side: Side) -> Iterator[Call]:
    if not any(_fixed_parts(handler)):
        return
    steps = (
        r"[^/\s\"'`]+" if _PARAMETER.match(p) else re.escape(p) for p in handler.route.split("/")
    )
    pattern = "/".join(steps)
    if handler.framework == "Supabase":
        name = re.escape(handler.route.rpartition("/")[2])
        pattern = (
            rf"""(?:(?:functions/v1|functions\.supabase\.co)/|invoke(?:<[^(]*>)?\(\s*["'`]){name}"""
        )
    text = project.text(path)
    code = without_comments(text) if side is not Side.JOB and not path.endswith(".py") else text
    for found in re.finditer(rf"{pattern}/?(?![\w/-])".encode(), code):
        before, after = (
            code[max(found.start() - _BEFORE, 0) : found.end()],
            code[found.end() :][:_AFTER],
        )
        at = locate(path, text, *found.span())
        yield Call(at, side, before.decode(errors="replace"), after.decode(errors="replace"))

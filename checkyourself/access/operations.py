"""How an app behaves once it runs: what it reports, and what it waits for."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.languages.bundles import is_minified
from checkyourself.languages.files import file_info, is_shipped, shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.syntax import locate
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import COMPONENT, PYTHON, SCRIPT, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies, technologies

_TRACKER = Regex(
    r"(?i)sentry|bugsnag|rollbar|honeybadger|airbrake|raygun|appsignal|logrocket|trackjs|datadog"
    r"|dd-?trace|new_?relic|elastic-apm|crashlytics|highlight-run|highlight\.run|applicationinsights"
    r"|opentelemetry|@vercel/otel|azure-monitor|error-reporting|logfire|@logtail/|axiom|grafana/faro"
)
_TRACKER_IN_CODE = Keywords(
    "sentry-cdn.com", "Sentry.init(", "sentry_sdk.init(", "captureException(", "AdminEmailHandler"
)
_SERVER_PATH = Regex(
    r"(?:^|/)(?:server|backend|functions|controllers|pages/api|app/api)/|^api/|[.+]server\."
    r"|(?:^|/)(?:route|server|middleware)\.\w+$"
)
_SERVER_SIGNS = Keywords(
    *("use server", "server-only", "next/server", "next/headers", "Deno.", "@nestjs/"),
    *("'express'", '"express"', "'hono'", '"hono"', "'fastify'", '"fastify"', "jsonwebtoken"),
)
_REQUEST_WORDS = Keywords("fetch(", "axios", "requests.", "urlopen(")
_SCRIPT_REQUEST = Regex(
    rb"(?:^|[^\w.])(fetch|axios(?:\.(?:get|post|put|patch|delete))?)\(", linear=True
)
_PYTHON_REQUEST = Regex(
    rb"(?m)^[^#\n]*?(?:^|[^\w.])(requests\.(?:get|post|put|patch|delete|head|request)|(?:urllib\.request\.)?urlopen)\(",
    linear=True,
)
_BRACKET = Regex(rb"[()]")
_MAX_CALL_BYTES = 4000
# Options that are built elsewhere may hold a limit.
_LIMITED = Regex(
    rb"(?i)timeout|signal|\*\*\w|\.\.\.\w|,\s{0,40}\w{0,40}(?:options|init|config|opts)\s{0,40}\)$"
)


class Request(NamedTuple):
    location: Location
    has_time_limit: bool


@fact
def is_app(project: Project) -> bool:
    """Whether the project serves users, as a library or a script does not."""
    return bool(technologies(project, "frontend") or technologies(project, "server")) or any(
        shipped(project, project.named("index.html"))
    )


@fact
def error_trackers(project: Project) -> tuple[str, ...]:
    """The dependencies that report errors or, failing those, the files that do."""
    installed = tuple(sorted(filter(_TRACKER.search, dependencies(project))))
    kinds = (*SCRIPT, *COMPONENT, *PYTHON, ".html")
    return installed or tuple(shipped(project, project.containing(_TRACKER_IN_CODE, kinds)))


def serves_users(project: Project, path: str) -> bool:
    """Whether a file is the app's own code, and not a script that a developer runs."""
    return is_shipped(project, path) and not file_info(project, path).is_tooling


def is_server_code(project: Project, path: str) -> bool:
    """Whether a file plainly runs on a server, by its language, place or imports."""
    return serves_users(project, path) and bool(
        suffix_of(path) in PYTHON
        or _SERVER_PATH.search(path)
        or project.contains(path, _SERVER_SIGNS)
    )


@fact
def outgoing_requests(project: Project) -> tuple[Request, ...]:
    """The server's calls to other services, through clients that set no short limit themselves."""
    paths = project.containing(_REQUEST_WORDS, (*SCRIPT, *PYTHON))
    servers = (path for path in paths if is_server_code(project, path))
    return tuple(request for path in servers for request in _requests_in(project, path))


@fact
def _requests_in(project: Project, path: str) -> tuple[Request, ...]:
    text = project.text(path)
    if is_minified(text):
        return ()
    python = suffix_of(path) in PYTHON
    code = text if python else without_comments(text)
    has_default = b"defaults.timeout" in code or b"setdefaulttimeout" in code
    return tuple(
        Request(locate(path, text, *call.span(1)), has_default or bool(_LIMITED.search(arguments)))
        for call in (_PYTHON_REQUEST if python else _SCRIPT_REQUEST).finditer(code)
        for arguments in _arguments(code, call.end() - 1)
        # A relative address means a browser, and `fetch(request) {` is a definition.
        if arguments[2:3] != b"/" and not code.startswith(b" {", call.end() + len(arguments) - 1)
    )


def _arguments(code: bytes, start: int) -> Iterator[bytes]:
    depth = 0
    for bracket in _BRACKET.compiled.finditer(code, start, start + _MAX_CALL_BYTES):
        depth += 1 if bracket[0] == b"(" else -1
        if depth == 0:
            yield code[start : bracket.end()]
            return

"""How an app behaves once it runs: what it reports, and what it waits for."""

from typing import NamedTuple

from checkyourself.access.wording import says
from checkyourself.delivery.dockerfile import dockerfiles
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import file_info, is_shipped, shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.search import mentions, near
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    arguments_of,
    call_of,
    dotted_name,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.manifests import packages
from checkyourself.project.paths import CODE, COMPONENT, PYTHON, SCRIPT, YAML, name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies

_TRACKER = Regex(
    r"(?i)sentry|bugsnag|rollbar|honeybadger|airbrake|raygun|appsignal|logrocket|trackjs|datadog"
    r"|dd-?trace|new_?relic|elastic-apm|crashlytics|highlight-run|highlight\.run|applicationinsights"
    r"|opentelemetry|@vercel/otel|azure-monitor|error-reporting|logfire|@logtail/|axiom|grafana/faro"
)
_TRACKER_PARTS = Keywords(
    *"sentry bugsnag rollbar honeybadger airbrake raygun appsignal logrocket trackjs".split(),
    *"datadog dd-trace ddtrace relic elastic crashlytics highlight insights".split(),
    *"opentelemetry otel azure.monitor azure-monitor reporting logfire logtail axiom faro".split(),
    ignore_case=True,
)
_WORD = Regex(rb"[A-Za-z]+")
_TRACKER_WORDS = ("sentry-cdn.com", "Sentry", "sentry_sdk", "captureException", "AdminEmailHandler")
_TRACKER_IN_CODE = Keywords(*_TRACKER_WORDS)
_TRACKER_NAME = Regex(rf"\b(?:{'|'.join(_TRACKER_WORDS)})\b".encode(), linear=True)
_SERVER_PATH = Regex(
    r"(?:^|/)(?:server|backend|functions|controllers|pages/api|app/api)/|^api/|[.+]server\."
    r"|(?:^|/)(?:route|server|middleware)\.\w+$"
)
_SERVER_SIGNS = Keywords(
    *("use server", "server-only", "next/server", "next/headers", "Deno.", "@nestjs/"),
    *("'express'", '"express"', "'hono'", '"hono"', "'fastify'", '"fastify"', "jsonwebtoken"),
)
_SERVER_SIGN = Regex(
    rb"""["'](?:use server|server-only|next/(?:server|headers)|@nestjs/|express["']|hono["']"""
    rb"""|fastify["']|(?:npm:)?jsonwebtoken)|\bDeno\.(?:serve|env)""",
    linear=True,
)
_REQUEST_WORDS = Keywords("fetch(", "axios", "requests.", "urlopen(")
_REQUEST = Regex(
    rb"(?:^|[^\w.])(?:(fetch|axios|urlopen)|axios\.(get|post|put|patch|delete)"
    rb"|requests\.(get|post|put|patch|delete|head|request)|urllib\.request\.(urlopen))\(",
    linear=True,
)
_DEFAULT_LIMIT = Regex(rb"defaults\.(timeout)|(setdefaulttimeout)")
_LIMIT = Regex(r"(?i)timeout|signal")
# Options that are built elsewhere may hold a limit.
_OPTIONS = Regex(r"(?i)(?:options|init|config|opts)$")


class Request(NamedTuple):
    location: Location
    # Such as "axios.get".
    client: str
    has_time_limit: bool


@fact
def is_app(project: Project) -> bool:
    """Whether the project serves users, as a library or a script does not."""
    return bool(technologies(project, "frontend") or technologies(project, "server")) or any(
        shipped(project, project.named("index.html"))
    )


@fact
def error_trackers(project: Project) -> tuple[str, ...]:
    """The dependencies in use that report errors or, failing those, the files that do."""
    listed = {(name, p.ecosystem) for p in packages(project) for name in p.all_dependencies}
    installed = tuple(
        dict.fromkeys(
            name
            for name, ecosystem in sorted(listed)
            if (tracker := _TRACKER.search(name))
            # Other languages load a package, or attach it as an agent, with no import.
            if ecosystem not in ("npm", "python") or _is_in_use(project, tracker[0])
        )
    )
    kinds = (*SCRIPT, *COMPONENT, *PYTHON, ".html")
    likely = shipped(project, project.containing(_TRACKER_IN_CODE, kinds))
    return installed or tuple(path for path in likely if _uses_tracker(project, path))


@fact
def _is_in_use(project: Project, tracker: str) -> bool:
    """Whether code imports it, a config names it, or a start command loads it."""
    word = Regex(b"(?i)" + b".?".join(_WORD.findall(tracker.encode())), linear=True)
    scripts = (command.encode() for p in packages(project) for _, command in p.scripts)
    paths = shipped(project, project.containing(_TRACKER_PARTS, (*CODE, *YAML, ".sh")))
    launchers = (*project.named("Procfile"), *dockerfiles(project))
    return any(map(word.search, (*scripts, *map(project.text, launchers)))) or any(
        says(project, path, word) if path.endswith(CODE) else word.search(project.text(path))
        for path in paths
        if "lock" not in name_of(path) and not path.startswith(".github/")
    )


def _uses_tracker(project: Project, path: str) -> bool:
    if suffix_of(path) == ".html":
        return bool(_TRACKER_NAME.search(without_comments(project.text(path))))
    found = mentions(project, path, _TRACKER_NAME)
    return any(
        name.op is not Op.TEXT or (" " not in name.text and "." in name.text) for name in found
    )


def serves_users(project: Project, path: str) -> bool:
    """Whether a file is the app's own code, and not a script that a developer runs."""
    return is_shipped(project, path) and not file_info(project, path).is_tooling


def is_server_code(project: Project, path: str) -> bool:
    """Whether a file plainly runs on a server, by its language, place or imports."""
    return serves_users(project, path) and bool(
        suffix_of(path) in PYTHON
        or _SERVER_PATH.search(path)
        or (project.contains(path, _SERVER_SIGNS) and _needs_server(project, path))
    )


@fact
def _needs_server(project: Project, path: str) -> bool:
    return bool(_SERVER_SIGN.search(without_comments(project.text(path))))


@fact
def outgoing_requests(project: Project) -> tuple[Request, ...]:
    """The server's calls to other services, through clients that set no short limit themselves."""
    paths = project.containing(_REQUEST_WORDS, (*SCRIPT, *PYTHON))
    servers = (path for path in paths if is_server_code(project, path))
    return tuple(request for path in servers for request in _requests_in(project, path))


@fact
def _requests_in(project: Project, path: str) -> tuple[Request, ...]:
    callees = [name for name in near(project, path, _REQUEST) if _is_outgoing(name)]
    defaults = near(project, path, _DEFAULT_LIMIT) if callees else ()
    has_default = any(name.op in (Op.NAME, *MEMBERS) for name in defaults)
    return tuple(
        Request(callee.location, dotted_name(callee), has_default or _has_limit(callee))
        for callee in callees
    )


def _is_outgoing(callee: Cursor) -> bool:
    """A relative address means a browser."""
    call = call_of(callee)
    address = argument(call, 0) if call else None
    start = address.part(0) if address and address.op is Op.TEMPLATE and address.parts else address
    return call is not None and not (literal_of(start) or "").startswith("/")


def _has_limit(callee: Cursor) -> bool:
    given = arguments_of(call_of(callee) or callee)
    code = (inner for part in given for inner in value_of(part).walk(Op.FUNCTION))
    if any(inner.op is Op.SPREAD or _LIMIT.search(inner.text) for inner in code):
        return True
    return any(
        value_of(last).op is not Op.OBJECT and _OPTIONS.search(last_name(last))
        for last in given[1:][-1:]
    )

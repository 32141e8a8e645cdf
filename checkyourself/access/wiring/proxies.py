"""Express middleware that needs to know of the proxy before it, in an app that never says."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import Truth, in_production, runs_only_in_development
from checkyourself.access.release.running import Runs, is_loaded
from checkyourself.access.wording import says
from checkyourself.delivery.hosts import Host, host_of
from checkyourself.languages.bindings import package_of, value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.files import shipped
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import argument, call_of, field_of, is_literal
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.project.stack import dependencies

_SESSIONS, _LIMITER = "express-session", "express-rate-limit"
_PACKAGES = Keywords(_SESSIONS, _LIMITER)
_KNOWING = Keywords("trust proxy", "https", "createSecureServer")
_TRUSTS = Regex(rb"trust proxy")
_ENDS_TLS = Regex(rb"https\W*\.createServer|createSecureServer")
# These hand Express a request that already has the visitor's address and protocol.
_ADAPTERS = ("firebase-functions", "serverless-http", "@codegenie/serverless-express")
_MIDDLEWARE = sign(r"(?i)\b(\w*(?:session|limit)\w*)\(~[\w{]")


class Blind(NamedTuple):
    location: Location
    # None for a session, which fails behind any proxy and without one.
    host: Host | None


def blind_middleware(project: Project) -> Iterator[Blind]:
    paths = list(shipped(project, project.containing(_PACKAGES, SCRIPT)))
    if not paths or not dependencies(project).isdisjoint(_ADAPTERS) or _knows_of_proxy(project):
        return
    for path in (path for path in paths if is_loaded(project, path) is Runs.YES):
        for name in near(project, path, _MIDDLEWARE):
            call = call_of(name)
            given = argument(call, 0) if call else None
            if not call or not given or runs_only_in_development(call):
                continue
            options, package = value_of(given), package_of(call)
            if package == _SESSIONS and _lacks(options, "proxy"):
                if secure := _secure_flag(options):
                    yield Blind(secure.location, None)
            elif package == _LIMITER and _lacks(options, "keyGenerator"):
                host = host_of(project, path)
                if host and host.has_proxy:
                    yield Blind(call.location, host)


def _knows_of_proxy(project: Project) -> bool:
    return any(
        says(project, path, _TRUSTS) or _ENDS_TLS.search(project.text(path))
        for path in project.containing(_KNOWING, SCRIPT)
    )


def _lacks(options: Cursor, key: str) -> bool:
    parts = options.parts
    return options.op is Op.OBJECT and all(p.op is Op.FIELD and p.text != key for p in parts)


def _secure_flag(options: Cursor) -> Cursor | None:
    cookie = field_of(options, "cookie")
    flag = field_of(value_of(cookie), "secure") if cookie else None
    is_on = flag and (is_literal(flag, "true") or in_production(flag) is Truth.TRUE)
    return flag if is_on else None

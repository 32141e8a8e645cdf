"""Whether a cookie carries the session, and whether other sites can have it sent."""

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.handlers import all_handlers
from checkyourself.access.operations import serves_users
from checkyourself.access.wording import says
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from checkyourself.frameworks.cors import CORS_WORDS, open_cors_settings
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import value_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import calls_named, values_named
from checkyourself.languages.shapes import literal_of
from checkyourself.libraries.minting import COOKIE
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE
from checkyourself.project.stack import dependencies
from checkyourself.vocabulary import accounts

_SAME_SITE = ("sameSite", "samesite", "SESSION_COOKIE_SAMESITE")
_SETS_SAME_SITE = Keywords(*_SAME_SITE)
_FORGERY = Keywords("csrf", "xsrf", "csurf", "sec-fetch-site", ignore_case=True)
_CORS = Keywords("cors(")
_FORMS = Keywords("urlencoded(")


@fact
def has_session_cookie(project: Project) -> bool:
    given = (
        e for one in all_handlers(project) for e in one.doing(Action.HAND_OVER, Action.SIGN_IN)
    )
    return any(map(accounts.keeps_session_in_cookie, dependencies(project))) or any(
        effect.action is Action.SIGN_IN
        or (effect.target == COOKIE and effect.tainted_by(Source.MINTED))
        for effect in given
    )


@fact
def cross_site_cookie(project: Project) -> Location | None:
    """Where production sets `SameSite=None`, in an app with no word of a token against forgery."""
    settings = (
        (name, origin.code)
        for path in _serving(project, _SETS_SAME_SITE)
        for name, value in values_named(project, path, _SAME_SITE)
        for origin in origins(value, callers=False)
    )
    found = (
        name.location
        for name, value in settings
        if (literal_of(value) or "").lower() == "none" and not runs_only_in_development(value)
    )
    place = next(found, None)
    return (
        place if place and has_session_cookie(project) and not _may_stop_forgery(project) else None
    )


def _may_stop_forgery(project: Project) -> bool:
    """A function that decides on an origin may also refuse the request, as a list never does."""
    if any(map(accounts.stops_forgery, dependencies(project))):
        return True
    if any(says(project, path, accounts.FORGERY) for path in _serving(project, _FORGERY)):
        return True
    rules = (v for p in _serving(project, _CORS) for _, v in values_named(project, p, ("origin",)))
    return any(value_of(rule).op is Op.FUNCTION for rule in rules) and not trusts_any_origin(
        project
    )


@fact
def trusts_any_origin(project: Project) -> bool:
    return any(any(open_cors_settings(project, path)) for path in _serving(project, CORS_WORDS))


@fact
def parses_forms(project: Project) -> bool:
    """Express reads a form's body only if it is told to."""
    return any(any(calls_named(project, p, ("urlencoded",))) for p in _serving(project, _FORMS))


def _serving(project: Project, words: Keywords) -> list[str]:
    return [path for path in project.containing(words, CODE) if serves_users(project, path)]

"""Cross-origin settings that let any site act as a signed-in user."""

from collections.abc import Iterator

from checkyourself.access.flows import tests_of
from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.taint import Source
from checkyourself.frameworks.cors import CORS_WORDS, open_cors_settings
from checkyourself.languages.files import file_info, is_shipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.rules.checks import file_check
from checkyourself.rules.handlers.report import Subject, handler_check

REFLECTED_ORIGIN = Rule(
    id="cors-reflect-with-credentials",
    title="Any website may send requests with your users' cookies",
    severity=Severity.P2,
    surface="S04",
    risk="The server approves whichever origin asks, and allows credentials. A page that a "
    "signed-in user visits can call your API as them and read the answers.",
    fix="List the origins of your own front ends, and allow credentials only for those.",
    verify="Send a request with `Origin: https://example.com`. The response should not name that "
    "origin.",
    fires_on="The request's origin echoed back with credentials allowed, by hand or through the "
    "settings of `cors`, FastAPI, Flask-CORS or django-cors-headers.",
    quiet_on="A list of origins, and a plain wildcard with no credentials.",
    concept="cross-origin requests and cookies",
)


@file_check(REFLECTED_ORIGIN, suffixes=(*SCRIPT, *PYTHON), keywords=CORS_WORDS, local=True)
def permissive_settings(project: Project, path: str) -> Iterator[Finding]:
    if is_shipped(project, path) and not file_info(project, path).is_for_development:
        for location in open_cors_settings(project, path):
            yield REFLECTED_ORIGIN.finding(location, "settings")


@handler_check(REFLECTED_ORIGIN)
def reflected_origins(subject: Subject) -> Iterator[Finding]:
    headers = subject.handler.doing(Action.HEADER)
    if not any(
        effect.target.endswith("credentials") and effect.values[0].text == "true"
        for effect in headers
    ):
        return
    places = [
        subject.locate(effect.site)
        for effect in headers
        for origin in effect.values[:1]
        if origin.raw
        and origin.tainted_by(Source.INPUT)
        and not tests_of(subject.handler, effect, origin)
    ]
    if places:
        members = (REFLECTED_ORIGIN.member("header", "header", p) for p in dict.fromkeys(places))
        yield REFLECTED_ORIGIN.finding(places[0], "header", members=members)

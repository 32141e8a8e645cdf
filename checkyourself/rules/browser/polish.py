"""Small things that visitors notice: undescribed images and published source code."""

from collections.abc import Iterator

from checkyourself.access.browser.code import BROWSER_CODE
from checkyourself.languages.browser import is_in_interface
from checkyourself.languages.bundles import is_minified
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.pages import BUNDLER_CONFIGS
from checkyourself.languages.syntax import locate
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import suffix_of
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check

IMAGE_NO_ALT = Rule(
    id="image-no-alt",
    title="An image has no description",
    severity=Severity.P3,
    surface="S03",
    risk="People who use a screen reader hear a file name, or nothing.",
    fix='Add `alt="what the image shows"`, or `alt=""` if it is only decoration.',
    verify="The browser's accessibility audit lists no image without a text alternative.",
    fires_on="An `img` element with no `alt` in a page or a component that a page uses.",
    quiet_on="An empty `alt`, spread attributes, and images that are labelled or hidden with ARIA.",
    concept="Text alternatives",
)
SOURCE_MAPS_PUBLIC = Rule(
    id="source-maps-public",
    title="The build publishes your source code",
    severity=Severity.P3,
    surface="S03",
    risk="Source maps let any visitor read the original code, comments included.",
    fix="Turn source maps off for production, or upload them to your error tracker and delete "
    "them from the build.",
    verify="The deployed site serves no `.map` file.",
    fires_on="A Vite, Next.js or Vue CLI config that always writes browser source maps.",
    quiet_on="Hidden maps, a setting that depends on the environment, library builds, and a "
    "Sentry plugin that takes the maps.",
    concept="What a production build exposes",
)

# The attributes may hold `>` inside quotes, braces and template tags.
_IMAGE = Regex(
    rb"""<img\s(?:[^<>{"']|"[^"]*"|'[^']*'|<[%?][^>]*>|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})*>""",
    linear=True,
)
_DESCRIBED = Regex(rb"""\balt\b|aria-(?:label|hidden)|role=|display: ?none|\{\s*\.\.\.|v-bind=""")
_SOURCE = Regex(rb"\bsrc\]?=")
_MAPS_ON = Regex(
    rb"\b(?:sourcemap|productionBrowserSourceMaps|productionSourceMap)\s{0,9}:\s{0,9}true"
)
_MAPS_TAKEN = Regex(rb"(?i)sentry|posthog|\blib\s{0,9}:")


@file_check(IMAGE_NO_ALT, suffixes=BROWSER_CODE, keywords=Keywords("<img"))
def undescribed_images(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path)
    if suffix_of(path) == ".ts" or not is_shipped(project, path) or is_minified(text):
        return
    for image in _IMAGE.finditer(without_comments(text)):
        bare = _SOURCE.search(image[0]) and not _DESCRIBED.search(image[0])
        if bare and is_in_interface(project, path):
            location = locate(path, text, *image.span())
            yield IMAGE_NO_ALT.finding(location, "image", cause="They have no `alt` attribute.")


@file_check(SOURCE_MAPS_PUBLIC, select=lambda project: project.named(*BUNDLER_CONFIGS), local=True)
def published_source_maps(project: Project, path: str) -> Iterator[Finding]:
    code = without_comments(project.text(path))
    setting = _MAPS_ON.search(code)
    if setting and is_shipped(project, path) and not _MAPS_TAKEN.search(code):
        yield SOURCE_MAPS_PUBLIC.finding(locate(path, project.text(path), *setting.span()), "maps")

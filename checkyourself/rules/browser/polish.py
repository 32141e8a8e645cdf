"""Small things that visitors notice: undescribed images and published source code."""

from collections.abc import Iterator

from checkyourself.access.browser.images import undescribed_images
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.frameworks.bundling import public_source_maps
from checkyourself.languages.pages import BUNDLER_CONFIGS
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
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


@file_check(IMAGE_NO_ALT, suffixes=BROWSER_CODE, keywords=Keywords("<img"))
def images(project: Project, path: str) -> Iterator[Finding]:
    for location in undescribed_images(project, path):
        yield IMAGE_NO_ALT.finding(location, "image", cause="They have no `alt` attribute.")


@file_check(SOURCE_MAPS_PUBLIC, select=lambda project: project.named(*BUNDLER_CONFIGS), local=True)
def published_source_maps(project: Project, path: str) -> Iterator[Finding]:
    if location := public_source_maps(project, path):
        yield SOURCE_MAPS_PUBLIC.finding(location, "maps")

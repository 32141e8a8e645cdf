"""What the browser rules examined."""

from collections.abc import Iterator

from checkyourself.languages.files import shipped
from checkyourself.languages.pages import is_mail_template
from checkyourself.model.coverage import Absent, Examined, Missing, Observation
from checkyourself.project.facts import Project
from checkyourself.project.paths import COMPONENT, TEMPLATE
from checkyourself.project.stack import technologies
from checkyourself.rules.checks import survey

_UNREAD = (".pug", ".php", ".erb")
_READ = (".jsx", ".tsx", *COMPONENT, *(suffix for suffix in TEMPLATE if suffix not in _UNREAD))
_REVIEW = "try its main screens with a keyboard, a screen reader and the network off"


@survey
def user_interface(project: Project) -> Iterator[Observation]:
    frameworks = technologies(project, "frontend")
    # Create React App and Expo write components in plain `.js` files.
    plain = (".js",) if "React" in frameworks and not project.with_suffix(".jsx", ".tsx") else ()
    read = len(_pages(project, *_READ, *plain))
    unread = _pages(project, *_UNREAD)
    if read:
        what = "1 page or component" if read == 1 else f"{read:,} pages and components"
        checks = "raw HTML, simulated features, local addresses and undescribed images"
        yield Examined("S03", f"{what}, checked for {checks}")
    if len(unread) > read:
        yield Missing(
            "S03", f"A review of templates such as {unread[0]}, which no rule reads: {_REVIEW}"
        )
    elif frameworks and not read:
        yield Missing("S03", f"A review of the {frameworks[0]} interface: {_REVIEW}")
    elif not read:
        yield Absent("S03", "The project has no pages, components or frontend framework")


def _pages(project: Project, *suffixes: str) -> list[str]:
    return [p for p in shipped(project, project.with_suffix(*suffixes)) if not is_mail_template(p)]

"""Whether a server action is an endpoint: Next.js publishes those that pages and components use."""

from checkyourself.languages.files import shipped
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.handlers.report import Subject

# A component that a client component imports runs in the browser with no directive of its own.
_IN_BROWSER = ('"use client"', "'use client'", "onClick={", "onSubmit={", "useState(")
_USE_CLIENT = Keywords(*_IN_BROWSER, "action={", "Action={")
_SUFFIXES = (".js", ".jsx", ".ts", ".tsx")
_IMPORTED = Regex(rb"import\s*([^;'\"]*?)\s*from\s*['\"]", linear=True)
_AS_ACTION = Regex(rb"[aA]ction=\{[^}]*\}", linear=True)
_NAME = Regex(rb"\w+")


def is_unused_action(subject: Subject) -> bool:
    """With no component in the project to tell by, every action is taken to be in use."""
    if subject.handler.framework != "server action":
        return False
    used = _used_in_browser(subject.project)
    return used is not None and subject.handler.route.encode() not in used


@fact
def _used_in_browser(project: Project) -> frozenset[bytes] | None:
    paths = list(shipped(project, project.containing(_USE_CLIENT, _SUFFIXES)))
    return frozenset().union(*(_names_in(project, path) for path in paths)) if paths else None


@fact
def _names_in(project: Project, path: str) -> frozenset[bytes]:
    text = project.text(path)
    pattern = _IMPORTED if any(mark.encode() in text for mark in _IN_BROWSER) else _AS_ACTION
    return frozenset(_NAME.findall(b" ".join(pattern.findall(text))))

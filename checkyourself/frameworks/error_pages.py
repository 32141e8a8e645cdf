"""What a React app shows when a component fails."""

from checkyourself.languages.files import shipped
from checkyourself.languages.search import mentions
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import COMPONENT, SCRIPT
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies

_WORDS = (
    "ErrorBoundary",
    "componentDidCatch",
    "getDerivedStateFromError",
    "errorElement",
    "rrorComponent",
)
_KEYWORDS = Keywords(*_WORDS)
_NAME = Regex("|".join(_WORDS).encode(), linear=True)
_USES_REACT = Keywords("react-dom", "'react'", '"react"', "className=")
_NEXT_PAGES = tuple(
    f"{name}.{suffix}"
    for name in ("error", "global-error", "_error")
    for suffix in ("tsx", "jsx", "js")
)


def has_components(project: Project) -> bool:
    """False where React is only listed, or serves the documentation's site."""
    drawing = (*project.with_suffix(".jsx", ".tsx"), *project.containing(_USES_REACT, SCRIPT))
    return "Next.js" in technologies(project, "frontend") or any(shipped(project, drawing))


def has_error_boundary(project: Project) -> bool:
    """A boundary component, a router's error route, or an error page of Next.js."""
    if "Next.js" in technologies(project, "frontend") and any(
        shipped(project, project.named(*_NEXT_PAGES))
    ):
        return True
    likely = shipped(project, project.containing(_KEYWORDS, (*SCRIPT, *COMPONENT)))
    return any(any(mentions(project, path, _NAME)) for path in likely)

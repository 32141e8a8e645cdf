"""Values that a build writes into the files that visitors download."""

from checkyourself.languages.pages import BUNDLER_CONFIGS
from checkyourself.model.finding import Finding, SecretValue
from checkyourself.project.facts import Project

_PUBLIC_PREFIXES = (
    *("VITE_", "NEXT_PUBLIC_", "EXPO_PUBLIC_", "REACT_APP_", "VUE_APP_", "NUXT_PUBLIC_"),
    *("PUBLIC_", "GATSBY_", "NG_APP_"),
)


def is_bundled(project: Project, variable: str) -> bool:
    """Any other environment variable is undefined in the browser."""
    marks = (f"env.{variable}".encode(), b"'process.env'", b'"process.env"')
    configs = map(project.text, project.named(*BUNDLER_CONFIGS))
    return variable.startswith(_PUBLIC_PREFIXES) or any(
        m in text for text in configs for m in marks
    )


def without_source_line(finding: Finding, *values: str) -> Finding:
    """For a line that may hold a password. The values are hidden wherever else they stand."""
    hides = tuple(SecretValue(value.encode()) for value in values if value)
    return finding._replace(secret=True, hides=hides)

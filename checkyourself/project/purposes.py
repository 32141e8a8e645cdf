"""The names that suggest that a file is for developers, and not for production."""

from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import folder_of, name_of
from checkyourself.project.regex import Regex

# A file that imports one of these is a part of the tests.
TEST_LIBRARIES = frozenset(
    "vitest vitest/config @jest/globals node:test bun:test mocha chai supertest cypress "
    "@playwright/test @testing-library/react @testing-library/jest-dom "
    "@testing-library/jest-dom/vitest pytest django.test".split()
)


def _words(more: str) -> Regex[str]:
    words = f"dev devcontainer development tests? testing e2e ci {more}".split()
    return Regex(rf"(?i)(?:^|[/._-])(?:{'|'.join(words)})(?:$|[/._-])")


_CODE = _words(
    "develop local mocks? seeds? scripts? gitpod example sample vitest jest playwright cypress"
)
_IMAGE = _words("local debug gitpod github cursor")
# Real keys go in `.env.local`.
_ENV_FILE = _words("demo")
# Passport calls sign-in by password "local".
_LOCAL_SIGN_IN = Regex(r"local[._-](?:strategy|auth)|(?:passport|auth)[._/-]local")
_PRODUCTION = Regex(r"(?i)(?:^|[._-])(?:prod|production|deploy|deployment|live|heroku)[._-]")
_TOOLING = Regex(
    r"(?:^|/)(?:\.\w+|scripts?|bin|tools?|cli|commands|seeds?|migrations|benchmarks?)/"
    r"|(?:^|/)(?:seed|migrate|cli)(?:[_-][^/]*)?\.\w+$"
    r"|^(?:setup|check|debug|test|create|reset|fix|run|apply|proxy)[_-][^/]*$"
    r"|\.config\.\w+$|(?:^|/)manage\.py$"
)


def is_named_for_development(path: str) -> bool:
    return bool(_CODE.search(_LOCAL_SIGN_IN.sub("", path)))


def is_development_image(name: str) -> bool:
    """For the path of a Dockerfile or a Compose file, or the name of a stage."""
    return bool(_IMAGE.search(name))


def is_development_env_file(path: str) -> bool:
    """Real keys go in `.dev.vars`."""
    return bool(_ENV_FILE.search(path.removesuffix(".dev.vars")))


def is_named_for_production(path: str) -> bool:
    return bool(_PRODUCTION.search(name_of(path)))


def is_named_as_tooling(path: str) -> bool:
    return bool(_TOOLING.search(path))


def has_production_twin(project: Project, path: str) -> bool:
    """Whether a file for development has one beside it that production takes instead."""
    stem = _CODE.sub("/", name_of(path))
    return stem != name_of(path) and stem in _production_stems(project, folder_of(path))


@fact
def _production_stems(project: Project, folder: str) -> frozenset[str]:
    return frozenset(_PRODUCTION.sub("/", name) for name in project.listing(folder))

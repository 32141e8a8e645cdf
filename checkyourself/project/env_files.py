"""Env files: which files they are, whom they are for, and what they set."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.project.facts import Project, fact
from checkyourself.project.paths import Role, name_of
from checkyourself.project.purposes import is_development_env_file
from checkyourself.project.regex import Regex
from checkyourself.project.roles import default_role

_NAME = Regex(
    r"(?i)(?:\.env|\.dev\.vars|\.flaskenv)(?:[._ -].*)?|.+\.env(?:\.\w+)?"
    r"|env\.(?:local|prod|production)|env[._-](?:example|sample|template).*"
)
# Code about the environment, and env files that are encrypted as a whole.
_OTHER_FILE = Regex(
    r"(?i)\.(?:[cm]?[jt]sx?|py|rb|go|php|sh|md|json|ya?ml|toml|vault|enc|gpg|age)$|^\.xcode\."
)
_EXAMPLE = Regex(r"(?i)ex[ae]mpl|ejemplo|sample|template|\b(?:dist|tpl|tmpl|defaults?|schema|j2)\b")
_TESTS = Regex(r"(?i)(?:^|[/._-])(?:tests?|testing|e2e|ci|demo)(?:$|[/._-])")
_ENTRY = Regex(
    # Joining files leaves a byte order mark in the middle, and pasting leaves no-break spaces.
    rb"(?m)^[ \t\x{a0}\x{feff}]*(#[ \t]*)?(?:export[ \t]+|(?i:set[ \t]+|\$env:))?([A-Za-z_][\w.-]*)"
    rb"(?:[ \t\x{a0}]*=|(:)[ \t])[ \t\x{a0}]*"
    rb"""(?:"([^"\n]*)"|'([^'\n]*)'|((?:[^\s#]\S*)?(?:[ \t]+[^\s#]\S*)*))""",
    linear=True,
)


class Entry(NamedTuple):
    """A line that sets a variable, or would if it were not a comment. The span is its value."""

    name: str
    start: int
    end: int


def is_env_file(path: str) -> bool:
    name = name_of(path)
    return bool(_NAME.fullmatch(name)) and not _OTHER_FILE.search(name)


def is_example(project: Project, path: str) -> bool:
    """Whether an env file is there to be copied and filled in."""
    return bool(_EXAMPLE.search(name_of(path))) or default_role(project, path) is Role.EXAMPLE


def is_for_tests(project: Project, path: str) -> bool:
    return default_role(project, path) is Role.TEST or bool(_TESTS.search(path))


def is_for_development(project: Project, path: str) -> bool:
    """Whether only tests or a developer's machine use it."""
    return is_for_tests(project, path) or is_development_env_file(path)


@fact
def env_files(project: Project) -> tuple[str, ...]:
    """The project's own env files, examples included."""
    named = (path for path in project.paths if "env" in path.lower() or ".dev.vars" in path)
    return tuple(
        path
        for path in named
        if is_env_file(path) and default_role(project, path) is not Role.VENDORED
    )


def entries_in(text: bytes) -> Iterator[Entry]:
    for match in _ENTRY.finditer(text):
        span = max(match.span(group) for group in (4, 5, 6))
        name = match.group(2).decode()
        if not match.group(1) or (name.isupper() and not match.group(3)):
            yield Entry(name, *span)

"""Signing secrets whose value is written in the code."""

from collections.abc import Iterator

from checkyourself.access.empty_secrets import empty_secrets
from checkyourself.access.production_settings import may_be_overridden, reaches_production
from checkyourself.access.seeds import seeded_admins
from checkyourself.access.signing import (
    SIGNING_WORDS,
    Literal,
    secrets_of,
    signing_defaults,
    signs_only_ids,
    signs_with,
)
from checkyourself.credentials.format import UNKNOWN
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.names import words_of
from checkyourself.delivery.provided import provided_variables
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.files import file_info, is_shipped
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, YAML, name_of
from checkyourself.project.purposes import is_named_for_production
from checkyourself.rules.checks import file_check, project_check
from checkyourself.rules.secrets.locating import Locator

SECRET_FALLBACK = Rule(
    id="secret-fallback",
    title="A signing secret has a value that is written in the code",
    severity=Severity.P1,
    surface="S08",
    risk="Wherever the app runs with this value, anyone who has read or guessed it can forge a "
    "session and sign in as any user.",
    fix="Read the secret from the environment with no default, and stop at start-up if it is "
    "missing. Make a new one with `openssl rand -base64 32`.",
    verify="With the variable unset, the app refuses to start.",
    fires_on="A secret that signs sessions or tokens, or that callers are checked against, "
    "with a literal default; a literal used as one; an empty default that is signed with and never "
    "tested. P2 where a settings file outside the repository may replace it, where it signs only "
    "the id of a stored session, where the repository's own deployment always sets the "
    "variable, and in a Compose file that is not named for production.",
    quiet_on="Tests and development-only settings; a default that production settings replace or "
    "that the code refuses to start with; a cookie that holds only a theme.",
    concept="Failing closed on missing configuration",
    rollback="Changing the secret signs every user out once. Never restore the old one.",
    secret=True,
)

_OPENS_ROUTES = (
    "Wherever the app runs with this value, anyone who has read or guessed it can use the "
    "routes that it guards."
)
_OPENS_DATA = (
    "Wherever the app runs with this value, anyone who has read or guessed it can decrypt what "
    "the app encrypts."
)


@file_check(SECRET_FALLBACK, suffixes=CODE, keywords=SIGNING_WORDS)
def literal_signing_secrets(project: Project, path: str) -> Iterator[Finding]:
    if not is_shipped(project, path) or file_info(project, path).is_for_development:
        return
    places: dict[str, Locator] = {}
    for home, literal in sorted(secrets_of(project, path), key=lambda found: found[1].start):
        value = project.text(home)[literal.start + 1 : literal.end - 1]
        if _is_in_known_format(value) or not reaches_production(project, home, literal):
            continue
        is_password = not signs_with(literal.name or "secret")
        if is_password and not literal.is_default and ships_to_browser(project, home):
            continue  # `password-in-browser` reports it.
        if is_password and any(
            one.password.encode() == value for one in seeded_admins(project, home)
        ):
            continue  # `default-admin-password` reports it.
        locator = places.setdefault(home, Locator(home, project.text(home)))
        if literal.is_default:
            doubtful = literal.name in provided_variables(project)
        else:
            doubtful = may_be_overridden(project, home)
        doubtful = doubtful or signs_only_ids(project, home, literal)
        yield _finding(literal, locator.locate(literal.start, literal.end), value, doubtful)


@file_check(SECRET_FALLBACK, suffixes=(*YAML, ".properties"), keywords=SIGNING_WORDS)
def defaults_in_settings(project: Project, path: str) -> Iterator[Finding]:
    if not is_shipped(project, path) or file_info(project, path).is_for_development:
        return
    text = project.text(path)
    places = Locator(path, text)
    # A plain Compose file is as often for a developer's machine as for a server.
    doubtful = "compose" in name_of(path) and not is_named_for_production(path)
    root = SECRET_FALLBACK.finding(
        Location(path),
        "the file",
        title=f"`{name_of(path)}` gives signing secrets values that are written in it",
        fix="Write each as `${NAME:?}` in Compose, or `${NAME}` elsewhere, so that nothing starts "
        "without it. Make new values with `openssl rand -base64 32`.",
    )
    for literal in signing_defaults(project, path).values():
        value = text[literal.start : literal.end]
        if not _is_in_known_format(value):
            location = places.locate(literal.start, literal.end)
            yield _finding(literal, location, value, doubtful)._replace(root=root)


@project_check(SECRET_FALLBACK)
def empty_defaults(project: Project) -> Iterator[Finding]:
    for name, location, use in empty_secrets(project):
        yield SECRET_FALLBACK.finding(
            location,
            " ".join(("empty", *words_of(name))),
            title=f"`{name}` is empty unless it is set, and nothing stops the app then",
            risk="Wherever it is not set, anyone can make a token or a signature that passes.",
            evidence=[str(location), f"{use} checks signatures with it"],
        )


def _finding(literal: Literal, location: Location, value: bytes, doubtful: bool) -> Finding:
    words = words_of(literal.name)
    what = f"`{literal.name}`" if literal.name else "The secret that signs tokens"
    verb = "falls back to" if literal.is_default else "is"
    risk = "" if signs_with(literal.name or "secret") else _OPENS_ROUTES
    return SECRET_FALLBACK.finding(
        location,
        " ".join(words),
        title=f"{what} {verb} a value that is written in the code",
        severity=Severity.P2 if doubtful else Severity.P1,
        risk=_OPENS_DATA if "encryption" in words else risk,
        memory_key=hash(value),
        hides=[value],
    )


def _is_in_known_format(value: bytes) -> bool:
    """Then `secret-exposed` reports it."""
    return any(found.format is not UNKNOWN for found in find_credentials(value))

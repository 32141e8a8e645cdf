"""Signing secrets whose value is written in the code."""

from collections.abc import Iterator
from itertools import islice

from tree_sitter import Node

from checkyourself.access.signing import (
    SIGNING_WORDS,
    Literal,
    signing_defaults,
    signing_literals,
    signs_with,
)
from checkyourself.credentials.format import UNKNOWN
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.names import words_of
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.files import is_shipped
from checkyourself.languages.syntax import CODE, Source, ancestors, parse
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import YAML, name_of
from checkyourself.project.purposes import is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check
from checkyourself.rules.secrets.environments import (
    is_for_development,
    is_in_development_branch,
    is_overridden,
    may_be_overridden,
)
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
    fires_on="A secret that signs sessions or tokens, or guards admin or cron routes, with a "
    "literal default; a literal used as one. P2 where a settings file outside the "
    "repository may replace it, and in a Compose file that is not named for production.",
    quiet_on="Tests and development-only settings; a default that production settings replace or "
    "that the code refuses to start with; empty defaults; a cookie that holds only a theme.",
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
# With a default in place, a bare `if (!secret)` can never be true.
_CAN_FAIL = Regex(r"(?i)env|prod|debug|==| in |startswith|includes")
_TERM = Regex(r"""\w+|"[^"\n]*"|'[^'\n]*'""")


@file_check(SECRET_FALLBACK, suffixes=CODE, keywords=SIGNING_WORDS)
def literal_signing_secrets(project: Project, path: str) -> Iterator[Finding]:
    if not is_shipped(project, path) or is_for_development(project, path):
        return
    literals = signing_literals(project, path)
    source = parse(project, path) if literals else None
    if not source:
        return
    places, refused = Locator(path, source.text), _refused_terms(source)
    for literal in literals.values():
        node = source.root.named_descendant_for_byte_range(literal.start, literal.end)
        value = source.text[literal.start + 1 : literal.end - 1]
        if not node or is_in_development_branch(source, node) or _is_in_known_format(value):
            continue
        is_password = not (literal.is_default or signs_with(literal.name or "secret"))
        if is_password and ships_to_browser(project, path):  # `password-in-browser` reports it.
            continue
        if refused & _terms_for(source, literal, node):
            continue
        if not is_overridden(project, source, literal.name, node):
            doubtful = not literal.is_default and may_be_overridden(project, path)
            yield _finding(literal, places.locate(literal.start, literal.end), value, doubtful)


@file_check(SECRET_FALLBACK, suffixes=(*YAML, ".properties"), keywords=SIGNING_WORDS)
def defaults_in_settings(project: Project, path: str) -> Iterator[Finding]:
    if not is_shipped(project, path) or is_for_development(project, path):
        return
    text = project.text(path)
    places = Locator(path, text)
    # A plain Compose file is as often for a developer's machine as for a server.
    doubtful = "compose" in name_of(path) and not is_named_for_production(path)
    for literal in signing_defaults(project, path).values():
        value = text[literal.start : literal.end]
        if not _is_in_known_format(value):
            yield _finding(literal, places.locate(literal.start, literal.end), value, doubtful)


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


def _refused_terms(source: Source) -> set[str]:
    """The names and strings in the tests that stop the program."""
    stops = source.nodes_at(("throw ", "raise ", "exit("))
    branches = {
        outer for stop in stops for outer in ancestors(stop) if outer.type == "if_statement"
    }
    conditions = (branch.child_by_field_name("condition") for branch in branches)
    tests = filter(_CAN_FAIL.search, map(source.text_of, filter(None, conditions)))
    return {term.strip("\"'") for test in tests for term in _TERM.findall(test)}


def _terms_for(source: Source, literal: Literal, node: Node) -> set[str]:
    """What a test of this secret could mention: its name, its variable or its value."""
    holders = (n for n in ancestors(node) if n.type in ("variable_declarator", "assignment"))
    variables = (source.text_of(holder.named_children[0]) for holder in islice(holders, 1))
    return {literal.name, source.text_of(node)[1:-1], *variables} - {""}


def _is_in_known_format(value: bytes) -> bool:
    """Then `secret-exposed` reports it."""
    return any(found.format is not UNKNOWN for found in find_credentials(value))

"""Server secrets that the bundler copies into the browser's code."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from checkyourself.access.settings import files_reading_settings, reads_of, settings_read
from checkyourself.credentials.names import (
    bundled_prefix,
    is_public,
    kind_of,
    without_prefix,
    words_of,
)
from checkyourself.frameworks.bundling import replacements
from checkyourself.languages.browser import runs_in_browser
from checkyourself.languages.files import shipped
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.project.paths import COMPONENT, PYTHON, SCRIPT
from checkyourself.rules.checks import project_check
from checkyourself.vocabulary import providers

SERVER_KEY_IN_CLIENT_ENV = Rule(
    id="server-key-in-client-env",
    title="A server secret is built into the browser's code",
    severity=Severity.P0,
    surface="S08",
    risk="The build copies its value into files that every visitor downloads, so anyone can take "
    "it and act as your server.",
    fix="Move the code that needs the secret to a server route, give the variable a name with no "
    "public prefix, and replace the secret if the app was ever deployed.",
    verify="Build the app and search the files that it serves for the value: it is not there.",
    fires_on="Browser code that reads a bundled variable (`VITE_`, `NEXT_PUBLIC_`, `EXPO_PUBLIC_` "
    "and the like, or a bundler's `define`) named for a server secret. A model provider's key is "
    "P1. It is P2 while no code in the browser reads it.",
    quiet_on="Anonymous, publishable, site and analytics keys; switches and addresses.",
    concept="Which environment variables reach the browser",
    rollback="Never restore the old secret.",
)


class _Use(NamedTuple):
    # The variable whose value the bundler copies.
    name: str
    path: str
    start: int
    end: int


@project_check(SERVER_KEY_IN_CLIENT_ENV)
def bundled_server_keys(project: Project) -> Iterator[Finding]:
    """One finding for each variable: once it is in the bundle, a second use adds nothing."""
    uses: dict[str, list[_Use]] = {}
    for use in (*_prefixed_uses(project), *_defined_uses(project)):
        uses.setdefault(use.name, []).append(use)
    for name, places in uses.items():
        sent = next((u for u in places if runs_in_browser(project, u.path, u.start)), None)
        if sent:
            yield _shipped(project, sent)
        elif bundled_prefix(name):
            yield _not_shipped_yet(project, places[0])


def _shipped(project: Project, use: _Use) -> Finding:
    model = harm_if_published(use.name) is Severity.P1
    return SERVER_KEY_IN_CLIENT_ENV.finding(
        locate(use.path, project.text(use.path), use.start, use.end),
        " ".join(words_of(use.name)),
        title=f"`{use.name}` is built into the browser's code",
        severity=harm_if_published(use.name),
        risk="The build copies the key into files that every visitor downloads, so anyone can "
        "take it and run up your bill."
        if model
        else "",
        fix=f"Move the code that needs `{use.name}` to a server route, and keep the key in a "
        "variable that the bundler does not copy. Replace the key if the app was ever deployed.",
    )


def _not_shipped_yet(project: Project, use: _Use) -> Finding:
    return SERVER_KEY_IN_CLIENT_ENV.finding(
        locate(use.path, project.text(use.path), use.start, use.end),
        " ".join(words_of(use.name)),
        title=f"`{use.name}` is a server secret with a public prefix",
        severity=Severity.P2,
        risk="No code in the browser reads it today, but the first import from there will "
        "publish it to every visitor.",
        fix=f"Rename it to `{without_prefix(use.name)}`, and read it only on the server.",
    )


def _prefixed_uses(project: Project) -> Iterator[_Use]:
    for path in files_reading_settings(project):
        for name, start, end, _ in () if path.endswith(PYTHON) else settings_read(project, path):
            if bundled_prefix(name) and harm_if_published(name):
                yield _Use(name, path, start, end)


def _defined_uses(project: Project) -> Iterator[_Use]:
    for folder, expression, variable in replacements(project):
        if not variable:
            for path in (p for p in files_reading_settings(project) if p.startswith(folder)):
                for name, start, end, _ in settings_read(project, path):
                    if harm_if_published(name) and not bundled_prefix(name):
                        yield _Use(name, path, start, end)
        elif harm_if_published(variable):
            yield from _uses_of(project, folder, expression, variable)


def _uses_of(project: Project, folder: str, expression: str, variable: str) -> Iterator[_Use]:
    for path in shipped(project, project.with_suffix(*SCRIPT, *COMPONENT)):
        if path.startswith(folder) and expression.encode() in project.text(path):
            yield from (_Use(variable, path, *span) for span in reads_of(project, path, expression))


def harm_if_published(name: str) -> Severity | None:
    """How bad it is to publish the variable of this name. None if it is no server secret."""
    words = words_of(name)
    if not providers.HARMLESS.isdisjoint(words) or "public" in words or "TEST" in name.split("_"):
        return None
    if words[-1:] in (("url",), ("uri",)):
        # A plain `DATABASE_URL` may be Firebase's, which is public.
        return None if providers.DATABASES.isdisjoint(words) or "rest" in words else Severity.P0
    kind = kind_of(name) or ("key" if words[-2:] == ("service", "role") else "")
    if not kind:
        return None
    if is_public(without_prefix(name)) or words[-3:] == providers.FIREBASE_KEY:
        return None
    joined = "".join(words)
    for_model = providers.MODEL_WORDS.intersection(words) or words == ("ai", "api", "key")
    if for_model or any(provider in joined for provider in providers.MODEL_PROVIDERS):
        return Severity.P1
    privileged = not providers.PRIVILEGED.isdisjoint(words) or "supabaseservice" in joined
    server_only = kind in ("secret", "password") or not providers.SERVER_PROVIDERS.isdisjoint(words)
    return Severity.P0 if privileged or server_only else None


def is_issued_to_servers(name: str) -> bool:
    """Whether it names a key of a provider that has none for browsers."""
    words = words_of(name)
    spelt = {*words, *map("".join, pairwise(words))}  # `sendGrid` has two.
    return bool(
        spelt & {*providers.SERVER_PROVIDERS, *providers.MODEL_PROVIDERS}
        and providers.HARMLESS.isdisjoint(words)
    )

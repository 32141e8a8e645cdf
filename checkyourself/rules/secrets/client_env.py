"""Server secrets that the bundler copies into the browser's code."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.credentials import SENDING_WORDS, Presented, sent_settings
from checkyourself.access.browser.liveness import BROWSER_CODE
from checkyourself.access.browser.models import model_calls
from checkyourself.access.settings import (
    files_reading_settings,
    reads_of,
    settings_read,
)
from checkyourself.credentials.names import (
    as_variable,
    bundled_prefix,
    without_prefix,
    words_of,
)
from checkyourself.frameworks.bundling import covers, published, replacements
from checkyourself.languages.browser import runs_in_browser
from checkyourself.languages.files import shipped
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.locations import locate
from checkyourself.project.paths import COMPONENT, PYTHON, SCRIPT
from checkyourself.rules.checks import project_check
from checkyourself.rules.secrets.environment import secrets_named, whole_read
from checkyourself.rules.secrets.naming import harm_if_published, is_meant_for_browsers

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
    "and the like, or a bundler's `define`) named for a server secret, or that sends one of any "
    "name where only a server's key will do. A secret in `publicRuntimeConfig` and its kin. The "
    "whole environment in a bundle. A model provider's key and any other bearer token are P1. It "
    "is P2 in another header for a key, and while no code in the browser reads it.",
    quiet_on="Anonymous, publishable, site and analytics keys; switches and addresses.",
    concept="Which environment variables reach the browser",
    rollback="Never restore the old secret.",
)


_OPENS_LITTLE = frozenset(("TEST", "SANDBOX", "PUBLISHABLE", "ANON"))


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
    found: dict[str, Finding] = {}
    for name, places in uses.items():
        if read := next((u for u in places if runs_in_browser(project, u.path, u.start)), None):
            found[name] = _shipped(name, _place(project, read))
    others = (*_published(project), *_with_all_others(project, uses), *_presented(project))
    for name, finding in others:
        found.setdefault(name, finding)
    for name in uses.keys() - found.keys():
        if bundled_prefix(name):
            found[name] = _not_shipped_yet(project, uses[name][0])
    yield from (found[name] for name in sorted(found))


def _place(project: Project, use: _Use) -> Location:
    return locate(use.path, project.text(use.path), use.start, use.end)


def _published(project: Project) -> Iterator[tuple[str, Finding]]:
    for option, key, variable, location in published(project):
        harm = variable and (harm_if_published(variable) or harm_if_published(as_variable(key)))
        if harm:
            title = f"`{option}` sends `{variable}` to every visitor"
            yield variable, _shipped(variable, location, harm)._replace(title=title)


def _with_all_others(
    project: Project, uses: dict[str, list[_Use]]
) -> Iterator[tuple[str, Finding]]:
    """Where Vite's `import.meta.env` is used as a whole, it holds each variable with the prefix."""
    names = [name for name in secrets_named(project, "") if name.startswith("VITE_")]
    if location := names and whole_read(project, "", "import.meta.env"):
        root = SERVER_KEY_IN_CLIENT_ENV.finding(
            location,
            "whole import.meta.env",
            title="Using all of `import.meta.env` builds each `VITE_` secret into the page",
        )
        for name in names:
            place = _place(project, uses[name][0]) if name in uses else location
            evidence = (str(place), f"{location} needs every variable that starts with `VITE_`")
            yield name, _shipped(name, place)._replace(root=root, evidence=evidence)


def _presented(project: Project) -> Iterator[tuple[str, Finding]]:
    """A key for a model is left to `llm-call-from-browser`."""
    paths = project.containing(SENDING_WORDS, BROWSER_CODE)
    found = (sent for path in paths for sent in sent_settings(project, path))
    for variable, how, where, location in sorted(found, key=lambda sent: sent.how.value):
        if how is Presented.AS_SERVER:
            is_doubtful = not _OPENS_LITTLE.isdisjoint(variable.split("_"))
            severity = Severity.P2 if is_doubtful else Severity.P0
        elif is_meant_for_browsers(variable) or any(model_calls(project, location.path)):
            continue
        else:
            severity = Severity.P1 if how is Presented.AS_CALLER else Severity.P2
        title = f"`{variable}` is built into the browser's code, which sends it to {where}"
        yield variable, _shipped(variable, location, severity)._replace(title=title)


def _shipped(name: str, location: Location, severity: Severity | None = None) -> Finding:
    model = harm_if_published(name) is Severity.P1
    return SERVER_KEY_IN_CLIENT_ENV.finding(
        location,
        " ".join(words_of(name)),
        title=f"`{name}` is built into the browser's code",
        severity=severity or harm_if_published(name),
        risk="The build copies the key into files that every visitor downloads, so anyone can "
        "take it and run up your bill."
        if model
        else "",
        fix=f"Move the code that needs `{name}` to a server route, and keep the key in a "
        "variable that the bundler does not copy. Replace the key if the app was ever deployed.",
    )


def _not_shipped_yet(project: Project, use: _Use) -> Finding:
    return SERVER_KEY_IN_CLIENT_ENV.finding(
        _place(project, use),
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
    for replacement in replacements(project):
        folder, expression, variable, _ = replacement
        if not variable:
            for path in (p for p in files_reading_settings(project) if p.startswith(folder)):
                for name, start, end, _ in settings_read(project, path):
                    if covers(replacement, name) and harm_if_published(name):
                        yield _Use(name, path, start, end)
        elif harm_if_published(variable):
            yield from _uses_of(project, folder, expression, variable)


def _uses_of(project: Project, folder: str, expression: str, variable: str) -> Iterator[_Use]:
    for path in shipped(project, project.with_suffix(*SCRIPT, *COMPONENT)):
        if path.startswith(folder) and expression.encode() in project.text(path):
            yield from (_Use(variable, path, *span) for span in reads_of(project, path, expression))

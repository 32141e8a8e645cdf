"""Env files that git tracks."""

import shlex
from collections.abc import Iterator

from checkyourself.credentials.assignments import UNKNOWN, is_not_a_secret
from checkyourself.credentials.format import Credential, Harm
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.names import is_public, is_signing_secret, kind_of, words_of
from checkyourself.credentials.passwords import host_beside, is_remote
from checkyourself.credentials.placeholders import is_stand_in, looks_random
from checkyourself.credentials.tokens import GOOGLE_KEY
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.env_files import (
    Entry,
    entries_in,
    env_files,
    is_example,
    is_for_development,
    is_for_tests,
)
from checkyourself.project.facts import Project
from checkyourself.project.paths import name_of
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check
from checkyourself.rules.secrets.client_env import harm_if_published
from checkyourself.rules.secrets.exposed import identity, severity_of
from checkyourself.rules.secrets.locating import Locator

ENV_FILE_COMMITTED = Rule(
    id="env-file-committed",
    title="An env file is committed",
    severity=Severity.P0,
    surface="S08",
    risk="Anyone who can read the repository, now or later, has this secret and can use it as "
    "your server does.",
    fix="Replace the secret. Then stop tracking the file with `git rm --cached`, add it to "
    ".gitignore, and set the new value in your host's settings.",
    verify="`git ls-files` does not list the file, and the old value no longer works.",
    fires_on="A tracked or staged env file with a server secret in it. Values in a known format "
    "make one finding for the file, and any other secret makes its own. It is P2 for a test-mode "
    "key or the app's own secret in a file for development, and P3 with no secret.",
    quiet_on="Example files and ignored files.",
    concept="Keeping settings out of source control",
    rollback="Never restore the old value. Your own copy of the file stays on disk.",
    secret=True,
)

# With no address beside it, such a password is for a container on the same machine.
_LOCAL_SERVICES = frozenset(
    "db database postgres postgresql pg pgpassword pgadmin mysql mariadb mongo mongodb redis "
    "rabbitmq minio grafana".split()
)
_ISSUED = (("api", "key"), ("api", "token"), ("access", "token"), ("client", "secret"))
_WILL_LEAK = "Any secret that is put in this file is published with the next commit."
_DIGIT = Regex(rb"\d")


def _committed(project: Project) -> Iterator[str]:
    return (path for path in env_files(project) if not is_example(project, path))


@file_check(ENV_FILE_COMMITTED, select=_committed, local=True)
def secrets_in_env_file(project: Project, path: str) -> Iterator[Finding]:
    """One finding for each value, so that a new secret in an old file is new."""
    text = project.text(path)
    places = Locator(path, text)
    for entry, severity in _server_secrets(project, path, text):
        value = text[entry.start : entry.end]
        subject, memory_key = identity(value, entry.name)
        yield ENV_FILE_COMMITTED.finding(
            places.locate(entry.start, entry.end),
            subject,
            title=f"`{entry.name}` is in a committed env file",
            severity=severity,
            fix=f"Replace `{entry.name}`. Then run `git rm --cached {_argument(path)}`, add the "
            "file to .gitignore, and set the new value in your host's settings.",
            memory_key=memory_key,
            hides=[value],
        )


@file_check(ENV_FILE_COMMITTED, select=_committed)
def env_file_itself(project: Project, path: str) -> Iterator[Finding]:
    """One finding for the values that `secret-exposed` lists, or for a file with none.

    Not marked local: that rule already searches history for them.
    """
    text = project.text(path)
    known = [found for found in _known_credentials(text) if found.harm is not Harm.PUBLIC]
    untrack = f"`git rm --cached {_argument(path)}`, add the file to .gitignore"
    if worst := min(known, key=lambda found: severity_of(project, found, path), default=None):
        severity = severity_of(project, worst, path)
        yield ENV_FILE_COMMITTED.finding(
            Locator(path, text).locate(worst.start, worst.end),
            "the file",
            title=f"`{name_of(path)}` is committed with a credential in it",
            severity=severity,
            risk="" if severity is Severity.P0 else _WILL_LEAK,
            fix=f"Run {untrack}, and set new values for its secrets in your host's settings.",
        )
    elif any(entries_in(text)) and not any(_server_secrets(project, path, text)):
        yield ENV_FILE_COMMITTED.finding(
            Location(path),
            "the file",
            title=f"`{name_of(path)}` is committed",
            severity=Severity.P3,
            risk=_WILL_LEAK,
            fix=f"Run {untrack}, and list the names in `.env.example`. If the build needs these "
            "values, set them at your host first.",
        )


def _known_credentials(text: bytes) -> list[Credential]:
    """Whether a Google key of unknown use is a server's shows only in its variable's name."""
    return [c for c in find_credentials(text) if c.format not in (UNKNOWN, GOOGLE_KEY)]


def _server_secrets(project: Project, path: str, text: bytes) -> Iterator[tuple[Entry, Severity]]:
    known = _known_credentials(text)[::-1]
    for entry in entries_in(text):
        while known and known[-1].end <= entry.start:
            known.pop()
        if (known and known[-1].start <= entry.end) or not _is_server_secret(text, entry):
            continue
        if not is_for_development(project, path):
            yield entry, Severity.P0
        elif looks_random(text[entry.start : entry.end]):
            # A provider's key is real on a developer's machine too. The app's own secrets are not.
            issued = words_of(entry.name)[-2:] in _ISSUED and len(words_of(entry.name)) > 2
            yield entry, Severity.P0 if issued and not is_for_tests(project, path) else Severity.P2


def _is_server_secret(text: bytes, entry: Entry) -> bool:
    name, value = entry.name, text[entry.start : entry.end]
    kind = kind_of(name)
    if (
        not kind
        or (is_public(name) and not harm_if_published(name))
        or len(value) < 6
        or is_stand_in(value)
        or is_not_a_secret(value)
    ):
        return False
    if kind == "password":
        host = host_beside(text, name, entry.start, entry.end)
        return is_remote(host) if host else _LOCAL_SERVICES.isdisjoint(words_of(name))
    chosen = len(value) >= (10 if kind == "secret" else 20) and bool(_DIGIT.search(value))
    return chosen or looks_random(value) or is_signing_secret(name)


def _argument(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)

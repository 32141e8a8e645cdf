"""Env files that git tracks."""

import shlex
from collections.abc import Iterator, Mapping

from checkyourself.credentials.assignments import is_not_a_secret
from checkyourself.credentials.format import UNKNOWN, Credential, Harm
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.names import is_public, is_signing_secret, kind_of, words_of
from checkyourself.credentials.passwords import find_url_passwords, host_beside, is_local, is_remote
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
from checkyourself.project.manifests import packages
from checkyourself.project.paths import folders_above, name_of
from checkyourself.project.purposes import is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check
from checkyourself.rules.secrets.exposed import identity, severity_of
from checkyourself.rules.secrets.locating import Locator
from checkyourself.rules.secrets.naming import harm_if_published
from checkyourself.vocabulary import providers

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
    "key, the app's own secret in a file for development, or a password that may be for a local "
    "database or an example's. It is P3 for a package's `.env` or `.env.local` with no secret yet.",
    quiet_on="Example files and ignored files; the app's own secrets for tests; files of plain "
    "settings, such as `.env.test` and `.env.production`, which are meant to be committed.",
    concept="Keeping settings out of source control",
    rollback="Never restore the old value. Your own copy of the file stays on disk.",
    secret=True,
)

_WILL_LEAK = "Any secret that is put in this file is published with the next commit."
_VARIABLE = Regex(rb"\$\{?(\w+)")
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
    elif _is_for_secrets(project, path) and not any(_server_secrets(project, path, text)):
        yield ENV_FILE_COMMITTED.finding(
            Location(path),
            "the file",
            title=f"`{name_of(path)}` is committed",
            severity=Severity.P3,
            risk=_WILL_LEAK,
            fix=f"Run {untrack}, and list the names in `.env.example`. If the build needs these "
            "values, set them at your host first.",
        )


def _is_for_secrets(project: Project, path: str) -> bool:
    """Whether it is where a developer puts real keys. The others are committed on purpose."""
    is_private = name_of(path) in (".env", ".dev.vars") or path.endswith(".local")
    roots = {"", *(package.folder for package in packages(project))}
    is_read = folders_above(path)[0] in roots or "supabase/" in path
    return (
        is_private
        and is_read
        and not is_for_tests(project, path)
        and any(entries_in(project.text(path)))
    )


def _known_credentials(text: bytes) -> list[Credential]:
    """Whether a Google key of unknown use is a server's shows only in its variable's name."""
    return [c for c in find_credentials(text) if c.format not in (UNKNOWN, GOOGLE_KEY)]


def _server_secrets(project: Project, path: str, text: bytes) -> Iterator[tuple[Entry, Severity]]:
    known = _known_credentials(text)[::-1]
    values = {entry.name: text[entry.start : entry.end] for entry in entries_in(text)}
    for entry in entries_in(text):
        while known and known[-1].end <= entry.start:
            known.pop()
        if known and known[-1].start <= entry.end:
            continue
        secret, severity = _in_url(text, entry, values) or (entry, _severity(path, text, entry))
        if severity and not is_for_development(project, path):
            yield secret, severity
        elif severity and looks_random(text[secret.start : secret.end]):
            # A provider's key is real on a developer's machine too. The app's own secrets are not.
            issued = words_of(entry.name)[-2:] in providers.ISSUED and len(words_of(entry.name)) > 2
            if not is_for_tests(project, path):
                yield secret, severity if issued else Severity.P2
            elif issued:
                yield secret, Severity.P2


def _severity(path: str, text: bytes, entry: Entry) -> Severity | None:
    """None if the value is no server's secret."""
    name, value = entry.name, text[entry.start : entry.end]
    kind = kind_of(name)
    if (
        not kind
        or (is_public(name) and not harm_if_published(name))
        or not _may_be_real(value)
        or is_not_a_secret(value)
    ):
        return None
    if kind != "password":
        chosen = len(value) >= (10 if kind == "secret" else 20) and bool(_DIGIT.search(value))
        return Severity.P0 if chosen or looks_random(value) or is_signing_secret(name) else None
    if host := host_beside(text, name, entry.start, entry.end):
        return _severity_at(host, value)
    if providers.LOCAL_SERVICES.isdisjoint(words_of(name)) or providers.HOSTED.intersection(
        name.lower().split("_")
    ):
        return Severity.P0
    if not looks_random(value, 12):
        return None
    return Severity.P0 if is_named_for_production(f"{path}.") else Severity.P2


def _in_url(
    text: bytes, entry: Entry, values: Mapping[str, bytes]
) -> tuple[Entry, Severity | None] | None:
    """A connection string's password. Its host may be another of the file's variables."""
    url = text[entry.start : entry.end]
    found = next(find_url_passwords(url), None)
    password = url[found.start : found.end] if found else b""
    if not found or not _may_be_real(password) or password == found.name.encode():
        return None
    host = found.host.encode()
    if variable := _VARIABLE.match(url, found.end + len("@")):
        host = values.get(variable[1].decode()) or host
    if url.startswith(b"http") and (b"sentry" in host or not looks_random(password)):
        return None
    secret = Entry(entry.name, entry.start + found.start, entry.start + found.end)
    return secret, _severity_at(host, password)


def _severity_at(host: bytes, password: bytes) -> Severity | None:
    """An example's author does not generate a password, so one that is generated is in use."""
    if is_local(host):
        return None
    return Severity.P0 if is_remote(host) or looks_random(password, 12) else Severity.P2


def _may_be_real(value: bytes) -> bool:
    return len(value) >= 6 and not is_stand_in(value)


def _argument(path: str) -> str:
    return shlex.quote(f"./{path}" if path.startswith("-") else path)

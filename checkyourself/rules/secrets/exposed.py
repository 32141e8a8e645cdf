"""Credentials written into any text file."""

from collections.abc import Iterator

from checkyourself.access.bearers import bearer_literals
from checkyourself.access.signing import signing_defaults, signing_literals
from checkyourself.credentials.format import UNKNOWN, Credential, Harm
from checkyourself.credentials.matcher import find_credentials
from checkyourself.credentials.names import ends_in_signing_secret, is_public, kind_of
from checkyourself.credentials.passwords import is_hosted
from checkyourself.credentials.patterns import around, line_before
from checkyourself.credentials.placeholders import looks_random
from checkyourself.credentials.private_keys import (
    ENCODED_KEY,
    PRIVATE_KEY,
    PRIVATE_KEY_FORMATS,
    key_material,
)
from checkyourself.credentials.tokens import AWS_KEY_ID, is_short_lived
from checkyourself.languages.files import file_info, role_of
from checkyourself.model.finding import Finding, Location, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.env_files import is_env_file, is_example
from checkyourself.project.facts import Project
from checkyourself.project.paths import CODE, SCRIPT, Role, name_of, suffix_of
from checkyourself.project.purposes import is_named_for_production
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check
from checkyourself.rules.secrets.locating import Locator
from checkyourself.rules.secrets.naming import is_issued_to_servers, may_be_issued
from checkyourself.vocabulary.secrets import is_content_service

SECRET_EXPOSED = Rule(
    id="secret-exposed",
    title="A credential is in the repository",
    severity=Severity.P0,
    surface="S08",
    risk="Anyone who can read the repository, now or later, can use it as you: read your data, "
    "act in your name or run up your bill.",
    fix="Revoke the credential at its provider, and read the new one from an environment "
    "variable. Deleting the line is not enough, because git keeps every old version.",
    verify="The provider refuses the old credential, and the app works with the new one.",
    fires_on="A provider's credential format, with its checksum where it has one; a private key "
    "with a body; a password beside the address of a remote server; a Supabase key whose role is "
    "`service_role`. Any text file counts, tests and docs included. A test-mode key, or a value "
    "that may open nothing, is P2, and a private key among test fixtures or for `localhost` is P3.",
    quiet_on="Placeholders and providers' documented examples; keys meant to be public, such as "
    "Supabase `anon` keys, Stripe `pk_` keys and a Firebase web config; Supabase's local demo "
    "keys; passwords for loopback and compose hosts.",
    concept="Keeping secrets out of source control, and rotating them",
    rollback="Never restore the old credential. If the new one fails, issue another.",
    secret=True,
)
SECRET_LIKE_ASSIGNMENT = Rule(
    id="secret-like-assignment",
    title="A value that looks like a secret is in the repository",
    severity=Severity.P1,
    surface="S08",
    risk="It has a credential's name and looks generated, but is in no known format. If it is "
    "real, anyone who can read the repository can use it.",
    fix="If it is real, replace it and read the new value from an environment variable. If it is "
    "meant to be public, waive this finding and say so.",
    verify="The code reads the value from the environment, and the old value no longer works.",
    fires_on="A name such as `apiKey`, `CLIENT_SECRET` or `password` set to a random-looking "
    "literal of no known format. It is P1 if the name, with the keys that it is nested in, is that "
    "of a provider's server key or, in a settings file, of a secret key or a signing secret. "
    "So is one that the code sends as a bearer token, or falls back on for a setting. "
    "Any other is P2, as are those in files for development. In an example env file it is P3, "
    "unless it may be a provider's server key.",
    quiet_on="Environment look-ups, placeholders, hashes, ids, public keys, lock files, tests, "
    "docs, and generated or vendored code.",
    concept="Reading secrets from the environment",
    secret=True,
)

_DOCUMENTS = frozenset(".md .mdx .rst .adoc .po .pot .svg .map .lock .sum .snap .har".split())
_SETTINGS = frozenset(".json .yml .yaml .toml .ini .cfg .conf .properties".split())
_RISKS = {
    Harm.TEST: "It opens only the provider's test mode, but anyone who can read the repository "
    "can see and change what is there, and the live key tends to end up in the same place.",
    Harm.POSSIBLE: "The file does not show what it opens. If it is in use, anyone who can read "
    "the repository can use it too.",
}
# The key of a developer's self-signed certificate.
_FOR_LOOPBACK = Regex(r"(?:^|/)(?:localhost|127\.0\.0\.1)[\w+.-]*\.(?:pem|key)$")
_EXAMPLE = Regex(rb"""(?i)\bexamples?["']?\s*[:=]?\s*\[?\s*["']?$""")
_SENT_OR_DEFAULT = Regex(
    rb"""(?:Bearer |(?:\|\||\?\?| or |(?:getenv|\.get|env|config)\(["']\w+["'], *(?:default *=)?)"""
    rb"""\s*["'`])$"""
)
# What these start is torn down after a test run, or is a developer's own.
_THROWAWAY = Regex(r"^\.github/.*(?:e2e|test)|compose[._-](?:dev|test|e2e)[^/]*$")
_NEAR = 400
_TAKES_AN = (*"AEIOUaeioXx", "npm", "ngrok", "NVIDIA", "HCP")
_HALF_A_PAIR = "It opens nothing without its secret key, which is not beside it."
_FIXTURE = "It looks like a test fixture, which is harmless as long as nothing real trusts it."


@file_check(SECRET_EXPOSED, SECRET_LIKE_ASSIGNMENT, local=True)
def written_credentials(project: Project, path: str) -> Iterator[Finding]:
    """The doubtful values of an example env file are settled together, by one edit."""
    found = list(_written(project, path))
    is_template = bool(found) and is_env_file(path) and is_example(project, path)
    root = _filled_example(path) if is_template else None
    return (f if f.severity <= Severity.P1 else f._replace(root=root) for f in found)


def _filled_example(path: str) -> Finding:
    return SECRET_LIKE_ASSIGNMENT.finding(
        Location(path),
        "the example",
        title=f"`{name_of(path)}` holds values that look real",
        severity=Severity.P2,
        fix="Put placeholders in their place, and revoke any that a provider issued.",
    )


def _written(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path)
    places = Locator(path, text)
    for credential in _candidates(project, path):
        value = text[credential.start : credential.end]
        if credential.format.id == "webhook-secret" and _is_example(text, credential):
            continue
        if credential.format is not UNKNOWN and credential.harm is not Harm.PUBLIC:
            yield _exposed(
                project, credential, value, places.locate(credential.start, credential.end)
            )
        elif credential.format is UNKNOWN and _is_worth_a_look(project, path, credential):
            subject, memory_key = identity(value, credential.name)
            yield SECRET_LIKE_ASSIGNMENT.finding(
                places.locate(credential.start, credential.end),
                subject,
                title=f"`{credential.name}` is set to what looks like a secret",
                severity=_severity_by_name(project, path, credential, value),
                memory_key=memory_key,
                hides=[value],
            )


def _severity_by_name(project: Project, path: str, found: Credential, value: bytes) -> Severity:
    if _is_in_use(project, path, found.full_name) or _is_relied_on(project, path, found):
        return Severity.P1
    is_sample = is_env_file(path) and not may_be_issued(found.name, value)
    return Severity.P3 if is_sample else Severity.P2


def _candidates(project: Project, path: str) -> list[Credential]:
    found = find_credentials(project.text(path))
    sent = bearer_literals(project, path) if role_of(project, path) is Role.SHIPPED else {}
    new = (c for c in sent.values() if not any(k.start < c.end and c.start < k.end for k in found))
    return sorted((*found, *new), key=lambda credential: credential.start)


def _is_example(text: bytes, credential: Credential) -> bool:
    """Whether a schema gives it as an example, for which its author makes one up."""
    return _EXAMPLE.search(text[max(credential.start - 80, 0) : credential.start]) is not None


def _is_relied_on(project: Project, path: str, credential: Credential) -> bool:
    """Whether the app's code sends it as a bearer token, or falls back on it for a setting."""
    if not path.endswith(CODE) or file_info(project, path).is_for_development:
        return False
    text, (_, start, end, *_) = project.text(path), credential
    is_read_only = is_content_service(around(text, start, end, _NEAR).decode(errors="replace"))
    is_given = _SENT_OR_DEFAULT.search(line_before(text, start)) is not None
    is_used = is_given or start in bearer_literals(project, path)
    return is_used and not is_read_only and not is_short_lived(text[start:end])


def identity(value: bytes, owner: str) -> tuple[str, int]:
    """A finding's subject and memory key.

    The hash of a password that a person chose could be guessed, so its fingerprint names only
    what it belongs to, and the value is compared in memory.
    """
    if looks_random(value, 20):
        return value.decode(errors="replace"), 0
    return owner, hash(value)


def _exposed(project: Project, credential: Credential, value: bytes, location: Location) -> Finding:
    format, memory_key = credential.format, 0
    what = f"{'An' if format.label.startswith(_TAKES_AN) else 'A'} {format.label}"
    if credential.host:
        subject, memory_key = f"{credential.name}@{credential.host}", hash(value)
        what = f"The password for `{credential.host}`"
    else:
        subject = (key_material(value) if format in PRIVATE_KEY_FORMATS else value).decode()
    severity = severity_of(project, credential, location.path)
    home = "an environment variable that git does not track"
    if location.path.endswith(".sql") and "supabase" in location.path.split("/"):
        home = "Supabase Vault, which a new migration can read from `vault.decrypted_secrets`"
    return SECRET_EXPOSED.finding(
        location,
        subject,
        title=f"{what} is in the repository",
        severity=severity,
        risk=_risk(credential, severity),
        fix=f"Revoke it {format.provider.revoke}, and keep the new one in {home}. Deleting it "
        "here is not enough, because git keeps every old version.",
        memory_key=memory_key,
        hides=[value],
    )


def severity_of(project: Project, credential: Credential, path: str) -> Severity:
    """A provider's credential blocks in any file, but for the values that projects make up."""
    role, format = role_of(project, path), credential.format
    if format is PRIVATE_KEY and _FOR_LOOPBACK.search(path):
        return Severity.P3
    if format in PRIVATE_KEY_FORMATS and role in (Role.TEST, Role.VENDORED):
        return Severity.P3
    if credential.harm is not Harm.LIVE:
        return Severity.P2
    if credential.disguised:  # That is how tests and docs keep a made-up token from scanners.
        doubtful = role is not Role.SHIPPED or suffix_of(path) in _DOCUMENTS
    elif credential.host:
        doubtful = role is Role.VENDORED or (role is Role.TEST and not is_hosted(credential.host))
    elif format.id == "webhook-secret":  # Whoever tests a webhook makes one up.
        doubtful = role in (Role.TEST, Role.VENDORED)
    else:
        # Only a format with no mark of its own comes with a name.
        unmarked = bool(credential.name) or format in (PRIVATE_KEY, ENCODED_KEY)
        doubtful = unmarked and is_env_file(path) and is_example(project, path)
    return Severity.P2 if doubtful else Severity.P0


def _risk(credential: Credential, severity: Severity) -> str:
    if severity is Severity.P0:
        return SECRET_EXPOSED.risk
    if severity is Severity.P3:
        return _FIXTURE
    if credential.format is AWS_KEY_ID:
        return _HALF_A_PAIR
    return _RISKS.get(credential.harm, _RISKS[Harm.POSSIBLE])


def _is_in_use(project: Project, path: str, name: str) -> bool:
    """Whether its name shows what a value of no known format opens, outside development."""
    if is_env_file(path) or file_info(project, path).is_for_development or is_public(name):
        return False
    is_for_a_run = "compose" in name_of(path) or path.startswith(".")  # A laptop's, or a CI job's.
    in_settings = suffix_of(path) in _SETTINGS and (
        is_named_for_production(path) or not is_for_a_run
    )
    return is_issued_to_servers(name) or (in_settings and ends_in_signing_secret(name))


def _is_worth_a_look(project: Project, path: str, credential: Credential) -> bool:
    """Env files and signing secrets in code have rules of their own."""
    if role_of(project, path) is not Role.SHIPPED or (
        is_env_file(path) and not is_example(project, path)
    ):
        return False
    if suffix_of(path) in _DOCUMENTS or "-lock." in name_of(path):
        return False
    if kind_of(credential.name) == "password" and _THROWAWAY.search(path):
        return False
    is_quoted_example = line_before(project.text(path), credential.start).lstrip().startswith(b"* ")
    if is_quoted_example and suffix_of(path) in SCRIPT:  # In a documentation comment.
        return False
    in_code, in_settings = signing_literals(project, path), signing_defaults(project, path)
    return credential.end + 1 not in in_code and credential.end not in in_settings

"""Checks of certificates and signatures that are switched off."""

from collections.abc import Iterator

from checkyourself.access.certificates import TLS_WORDS, unchecked_connections
from checkyourself.access.tokens import TOKEN_WORDS, unverified_tokens
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.rules.checks import file_check

TLS_VERIFICATION_OFF = Rule(
    id="tls-verification-off",
    title="Certificate checks are switched off",
    severity=Severity.P1,
    surface="S09",
    risk="Anyone on the network path can pose as the other service, and read or change what is "
    "sent, passwords and keys included.",
    fix="Remove the setting. If the service has a private certificate, give the client that "
    'certificate to trust: `ca` in Node.js, `verify="ca.pem"` in Python.',
    verify="A connection to a server with a self-signed certificate is refused.",
    fires_on="`rejectUnauthorized: false`, `verify=False` and their kin in shipped code. P1 for "
    "the whole process or for a web request that carries credentials or fetches signing keys, "
    "else P2.",
    quiet_on="A development-only branch, a setting that the operator chooses, loopback addresses, "
    "tests and developers' scripts.",
    concept="What TLS certificates prove",
)
JWT_UNVERIFIED = Rule(
    id="jwt-unverified",
    title="A token is trusted without checking its signature",
    severity=Severity.P1,
    surface="S05",
    risk="Anyone can write a token that names another user, and be treated as that user.",
    fix="Verify the token with its key before you read it: `jwt.verify(token, secret)` in "
    "Node.js, `jwt.decode(token, key, algorithms=[...])` in Python, or your auth provider's call.",
    verify="A token with a changed user id and the old signature is refused.",
    fires_on="Server code that decodes a token without verifying it and reads the user or role "
    "from it. P1 where that is how a request is authenticated, else P2.",
    quiet_on="A file that also verifies tokens, reading only the expiry, claims that are only "
    "logged, a token that comes straight from an OAuth provider, Supabase functions behind the "
    "gateway's check, and browser code.",
    concept="Signed tokens: decoding is not verifying",
)


@file_check(TLS_VERIFICATION_OFF, suffixes=(*SCRIPT, *PYTHON), keywords=TLS_WORDS, local=True)
def unchecked_certificates(project: Project, path: str) -> Iterator[Finding]:
    for connection in unchecked_connections(project, path):
        is_exposed = (
            connection.is_for_whole_process
            or connection.sends_credentials
            or connection.fetches_signing_keys
        )
        severity = Severity.P1 if is_exposed and not connection.is_conditional else Severity.P2
        yield TLS_VERIFICATION_OFF.finding(connection.location, "certificates", severity=severity)


@file_check(JWT_UNVERIFIED, suffixes=(*SCRIPT, *PYTHON), keywords=TOKEN_WORDS)
def unchecked_signatures(project: Project, path: str) -> Iterator[Finding]:
    for location, authenticates in unverified_tokens(project, path):
        severity = Severity.P1 if authenticates else Severity.P2
        yield JWT_UNVERIFIED.finding(location, "token", severity=severity)

"""Checks of certificates and signatures that are switched off."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.nodes import (
    CALLS,
    callee_of,
    conditions_above,
    depends_on_environment,
    function_around,
    names_around,
    text_of,
)
from checkyourself.access.operations import is_server_code, serves_users
from checkyourself.languages.syntax import Source, ancestors, parse
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.data import table, toml_of
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import PYTHON, SCRIPT
from checkyourself.project.regex import Regex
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
    "the whole process or for a web request that carries credentials, else P2.",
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
    quiet_on="A file that also verifies tokens, reading only the expiry, a token that comes "
    "straight from an OAuth provider, Supabase functions behind the gateway's check, and "
    "browser code.",
    concept="Signed tokens: decoding is not verifying",
)

_TLS_WORDS = Keywords(
    *("rejectUnauthorized", "NODE_TLS_REJECT", "strictSSL", "verify=False", "verify = False"),
    *("_create_unverified_context", "CERT_NONE", "ssl=False"),
)
_TLS_OFF = Regex(
    rb"""(?:rejectUnauthorized|strictSSL)['"]?\s*[:=]\s*false|NODE_TLS_REJECT_UNAUTHORIZED['"\]]*\s*=\s*['"]?0"""
    rb"|\bverify ?= ?False|_create_unverified_context|verify_mode\s*=\s*(?:ssl\.)?CERT_NONE"
    rb"|TCPConnector\((?:verify_)?ssl=False",
    linear=True,
)
_HTTP_CLIENT = Regex(r"(?i)requests|httpx|session|client|https?\.?Agent|axios")
_WHOLE_PROCESS = Regex(r"NODE_TLS_REJECT|_create_default_https_context")
_CREDENTIALS = Regex(r"(?i)authorization|bearer|api.?key|password|secret|\bauth=")
_CHOSEN = Regex(r"(?i)insecure|self.?signed|verify|reject|skip|allow|ignore")
_LOOPBACK = Regex(r"//(?:localhost|127\.0\.0\.1)")

# Each one costs a search of its whole function.
_MOST_PER_FUNCTION = 20
_JWT_WORDS = Keywords(
    *("verify_signature", "get_unverified_claims", "jwt.decode(", "decodeJwt(", "jwtDecode("),
    *("jwt_decode(", "jwtService.decode(", "oken.split(", "jwt.split("),
)
_PYTHON_DECODE = Regex(
    rb"""verify_signature['"]\s*:\s*False|get_unverified_claims\(|jwt\.decode\([^()]*verify=False""",
    linear=True,
)
_SCRIPT_DECODE = Regex(
    rb"""\b(?:jwt(?:Service)?\.decode|decodeJwt|jwtDecode|jwt_decode)\(|(?:[tT]oken|jwt)\.split\(.\..\)""",
    linear=True,
)
_VERIFIES = Regex(
    rb"\.verify(?:Async|_?[iI]d_?[tT]oken)?\(|jwtVerify\(|auth\.get_?[uU]ser\(|getClaims\(|Hmac"
    rb"""|verify_signature['"]\s*:\s*True"""
)
_PYTHON_KEYED = Regex(
    rb"jwt\.decode\(\s*[\w.]+,\s*(?:key=)?[A-Za-z_][\w.]*[,\[][^()]*\)", linear=True
)
_IDENTITY = Regex(
    r"""(?:\.|\[['"]|get\(['"]|\{ *)(?:sub|user_?[iI]d|uid|id|email|role|is_?[aA]dmin)\b"""
)
_EXPIRY = Regex(r"\bexp\b")
_ASSIGNED = Regex(r"(?:(?:const|let|var) )?(\w+)")
_HANDED_ON = Regex(r"(?m)(?:return|\.user ?=) ?(\w+) ?(?:;|$)")
_FROM_PROVIDER = Regex(r"(?i)id_?token|token_?(?:response|data)|account\.access")
_AUTHENTICATES = Regex(
    r"(?i)verify|validate|auth|require|current_?user|get_?user|guard|login|middleware"
)
_FROM_REQUEST = Regex(r"(?i)authorization|bearer")
_EDGE_FUNCTION = Regex(r"(.*supabase/)functions/([^/]+)/")


@file_check(TLS_VERIFICATION_OFF, suffixes=(*SCRIPT, *PYTHON), keywords=_TLS_WORDS, local=True)
def unchecked_certificates(project: Project, path: str) -> Iterator[Finding]:
    for source, node in _matches(project, path, _TLS_OFF):
        call = next((above for above in (node, *ancestors(node)) if above.type in CALLS), None)
        statement = text_of(call or node.parent)
        is_web = _HTTP_CLIENT.search(text_of(callee_of(call)) if call else statement)
        if (text_of(node).startswith("verify=") and not is_web) or _LOOPBACK.search(statement):
            continue
        conditions = [text_of(test) for test in conditions_above(node)]
        if _only_in_development(node, conditions) or any(map(_CHOSEN.search, conditions)):
            continue
        sends_secrets = (
            is_web
            and "ssl" not in statement
            and _CREDENTIALS.search(text_of(function_around(node) or call))
        )
        serious = not conditions and (_WHOLE_PROCESS.search(statement) or sends_secrets)
        severity = Severity.P1 if serious else Severity.P2
        yield TLS_VERIFICATION_OFF.finding(source.locate(node), "certificates", severity=severity)


def _only_in_development(node: Node, conditions: list[str]) -> bool:
    """A setting that is made only in production is the very thing to report."""
    in_production = any("prod" in test.lower() and "!" not in test for test in conditions)
    return depends_on_environment(node) and not in_production


@file_check(JWT_UNVERIFIED, suffixes=(*SCRIPT, *PYTHON), keywords=_JWT_WORDS)
def unverified_tokens(project: Project, path: str) -> Iterator[Finding]:
    text, python = project.text(path), path.endswith(PYTHON)
    keyed = python and any(b"False" not in call for call in _PYTHON_KEYED.findall(text))
    if keyed or _VERIFIES.search(text) or not is_server_code(project, path):
        return
    if _gateway_verifies(project, path):
        return
    judged: Counter[Node | None] = Counter()
    for source, node in _matches(project, path, _PYTHON_DECODE if python else _SCRIPT_DECODE):
        judged[around := function_around(node)] += 1
        if judged[around] > _MOST_PER_FUNCTION:
            continue
        function = text_of(around)
        statement = next(
            (a for a in ancestors(node) if a.type.endswith(("statement", "declaration"))), node
        )
        if _FROM_PROVIDER.search(text_of(statement)) or depends_on_environment(node):
            continue
        name = "".join(names_around(node)[:1])
        authenticates = _AUTHENTICATES.search(name) or _FROM_REQUEST.search(function)
        if "split" in text_of(node) and "JSON.parse" not in function:
            continue
        handed_on = _is_handed_on(statement, function) and (authenticates or python)
        if (handed_on or _IDENTITY.search(function)) and "debug" not in name.lower():
            severity = Severity.P1 if authenticates else Severity.P2
            yield JWT_UNVERIFIED.finding(source.locate(node), "token", severity=severity)


def _is_handed_on(statement: Node, function: str) -> bool:
    """Whether the claims as a whole are returned, or become the request's user."""
    code = text_of(statement)
    if _EXPIRY.search(code):
        return False
    if statement.type == "return_statement" or code.startswith(("req.user", "request.user")):
        return True
    variable = _ASSIGNED.match(code)
    return variable is not None and variable[1] in _HANDED_ON.findall(function)


def _gateway_verifies(project: Project, path: str) -> bool:
    """Supabase checks the signature before a function runs, unless its config says not to."""
    function = _EDGE_FUNCTION.match(path)
    if function is None:
        return False
    config = toml_of(project, f"{function[1]}config.toml")
    return table(config, "functions", function[2]).get("verify_jwt") is not False


def _matches(project: Project, path: str, pattern: Regex[bytes]) -> Iterator[tuple[Source, Node]]:
    """The code, as opposed to comments and strings, that a pattern matches in the app itself."""
    matches = pattern.finditer(project.text(path)) if serves_users(project, path) else []
    source = parse(project, path) if matches else None
    for match in matches:
        node = source.root.named_descendant_for_byte_range(*match.span()) if source else None
        if source and node and node.type != "comment" and "string" not in node.type:
            yield source, node

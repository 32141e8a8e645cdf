"""Passwords, keys and tokens that are written to a log."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.nodes import (
    arguments_of,
    call_of,
    callee_of,
    depends_on_environment,
    field,
    last_name,
    parts_of,
    text_of,
    words_in,
)
from checkyourself.access.operations import serves_users
from checkyourself.languages.syntax import CODE, parse
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.checks import file_check

SECRET_LOGGED = Rule(
    id="secret-logged",
    title="A secret is written to the log",
    severity=Severity.P2,
    surface="S17",
    risk="Logs are kept for a long time and read by more people and services than the secret "
    "was meant for.",
    fix="Remove the value from the message. Log only whether it is set.",
    verify="Run that path and search the log for the value: it is not there.",
    fires_on="A whole password, key, session token or authorization header passed to a log call.",
    quiet_on="A length, a prefix or a test for presence. Page, push and public tokens. "
    "Development-only branches and developers' scripts.",
    concept="Keeping secrets out of logs",
)

LOG_CALLS = Keywords("console.", "logger.", "logging.", "log.", "print(")
_LEVELS = frozenset("log info warn warning error debug exception critical print".split())
_LOGGER = Regex(r"(?i)print|(?:\w+\.)*(?:console|_?log(?:ger|ging)?)\.\w+")
_NAME = (
    rb"(?:[\w.]*(?i:password|passwd|secret|jwt|authorization|(?:api|secret|private|role|signing)_?key"
    rb"|(?:access|refresh|auth|bearer|session|id|reset|api|jwt)_?token)|(?:[\w.]*\.)?(?i:token))"
)
# A secret's name, used as a value or as a key, inside a log call.
_SIGN = Regex(
    rb"(?:console\.|log(?:ger|ging)?\.|\bprint)(\w*)\((?:(?:[^;()]|\([^;()]*\))*?"
    rb"(?:[,{+(%%:]\s*|(?:\[|get\(|getenv\()['\"]))?%s(?:['\"][\])]|\s*[,})+])" % _NAME,
    linear=True,
)
_SECRET = Regex(
    r"(?:.* )?(?:password|passwd|secret|jwt|authorization|(?:api|secret|private|role|signing) key"
    r"|(?:access|refresh|auth|bearer|session|id|reset|api|jwt) token)|token"
)
_HARMLESS = Regex(
    r"\b(?:is|has|show|masked|redacted|hashed|public|publishable|anon|firebase|valid|use)\b"
)
_OTHER_TOKEN = Regex(
    r"(?i)push|fcm|apns|device|page|cursor|captcha|symbol|swap|mint|balance|pars|invit"
)
# Nodes that put the whole of each of their parts in the message.
_SHOWS_PARTS = frozenset(
    "template_string template_substitution string interpolation binary_operator object array "
    "dictionary tuple parenthesized_expression".split()
)


@file_check(SECRET_LOGGED, suffixes=CODE, keywords=LOG_CALLS, local=True)
def logged_secrets(project: Project, path: str) -> Iterator[Finding]:
    text = project.text(path)
    signs = (
        _SIGN.finditer(text)
        if serves_users(project, path) and b"django.setup()" not in text
        else []
    )
    source = parse(project, path) if signs else None
    if source is None:
        return
    for sign in signs:
        name = source.root.named_descendant_for_byte_range(sign.end(1) - 1, sign.end(1))
        call = call_of(name) if name and text_of(name) in _LEVELS else None
        if call is None or not _LOGGER.fullmatch(text_of(callee_of(call))):
            continue
        shown = (name for argument in arguments_of(call) for name in _shown(argument))
        secret = next((name for name in shown if _is_secret(name, path + text_of(call))), "")
        if secret and not depends_on_environment(call):
            yield SECRET_LOGGED.finding(
                source.locate(call),
                secret,
                title=f"`{secret}` is written to the log",
                cause="Log calls are given the whole value.",
            )


def _shown(node: Node) -> Iterator[str]:
    """The names of the values that an argument prints in full."""
    if node.type in _SHOWS_PARTS or text_of(field(node, "operator")) == "+":
        yield from (name for part in parts_of(node) for name in _shown(part))
    elif value := field(node, "value") if node.type in ("pair", "keyword_argument") else None:
        yield from _shown(value)
    elif node.type in ("call", "call_expression"):
        method, given = last_name(callee_of(node)), arguments_of(node)[:1]
        if method in ("stringify", "dumps", "str"):
            yield from (name for argument in given for name in _shown(argument))
        elif method in ("get", "getenv"):
            yield from map(last_name, given)
    elif node.type == "subscript":
        yield last_name(field(node, "subscript"))
    elif node.type.endswith(
        ("identifier", "member_expression", "attribute", "subscript_expression")
    ):
        yield last_name(node)


def _is_secret(name: str, message: str) -> bool:
    words = " ".join(words_in(name))
    if words == "token" and _OTHER_TOKEN.search(message):
        return False
    return bool(_SECRET.fullmatch(words)) and not _HARMLESS.search(words)

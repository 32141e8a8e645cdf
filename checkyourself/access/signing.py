"""String literals that the code uses, or may fall back on, as its own secret."""

from re import Match
from typing import NamedTuple

from tree_sitter import Node

from checkyourself.access.settings import is_commented_out
from checkyourself.credentials.names import is_signing_secret, kind_of, words_of
from checkyourself.languages.syntax import CODE, Source, ancestors, parse
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import name_of, suffix_of
from checkyourself.project.regex import Regex

SIGNING_WORDS = Keywords(
    "secret", "jwt", "signing", "encryption_key", "admin_pass", ignore_case=True
)

# The groups are the name, what makes the literal a default, a JWT call, and the literal.
_CANDIDATE = Regex(
    rb"(?:((?i:secret|jwt_?key|signing_?key|encryption_?key|admin_pass)\w*)(?:"
    rb"""((?:["'][)\]])?(?:!| as string\)?)?\s*(?:\|\||\?\?|or\s)|["'],\s*(?:default\s*=)?"""
    rb"|\s*\?\s*process\.env\.\w+\s*:"
    rb"|: *z\.[^\n]{0,80}\.default\(|(?:: *\w+)? *= *Field\(\s*(?:default *=)?)"
    rb"""|(?:["']\]?|: *(?:str|string))?\s*[:=](?:\s*new TextEncoder\(\)\s*\.encode\(|\s*\[)?)"""
    rb"|(jwt\.(?:sign|verify|encode|decode)\(\s*(?:\{[^{}]*\}|[\w.]+),))"
    rb"""\s*[rb]?("[^"\n]+"|'[^'\n]+'|`[^`$\n]+`)""",
    linear=True,
)
_WORD = Regex(rb"\w*")
_LOOK_UP = Regex(rb"""(?i)(?:env|config|settings|get)\w*(?:\.\w+)?(?:<\w+>)?\(\s*["']\w*$""")
_SIGNING_LIBRARY = Regex(
    rb"""jsonwebtoken|["' ]jose\b|jwt\.(?:sign|verify|encode|decode)|-session["']|next-auth"""
    rb"|createHmac|createCipher|[fF]lask|INSTALLED_APPS|SessionMiddleware|itsdangerous",
    linear=True,
)
_SIGNING_CALL = Regex(r"(?i)session|jwt|auth|cookie|config\.(?:update|from_mapping)|add_middleware")
_SETTINGS_FILE = Regex(r"(?i)config|settings|constants|security|prod")
_HAS_PLACEHOLDERS = Regex(r"(?:(?:docker-)?compose|application)[\w.-]*\.(?:ya?ml|properties)")
_PLACEHOLDER = Regex(rb"\$\{(\w+):-?([^\s${}?+-][^${}\n]*)\}", linear=True)
_PREFERENCE_COOKIE = Regex(
    r"""(?i)\bname: *["'][\w-]*(?:theme|toast|flash|locale|lang|lng|prefs?|preferences)["']"""
)
_BARE_NAMES = (("secret",), ("secrets",), ("secret", "or", "key"))
_ASSIGNMENTS = ("assignment", "assignment_expression", "variable_declarator")


class Literal(NamedTuple):
    # Empty for an argument of a JWT call.
    name: str
    # The span includes any quotes.
    start: int
    end: int
    # False where the code never asks the environment.
    is_default: bool


@fact
def signing_literals(project: Project, path: str) -> dict[int, Literal]:
    """In order, by where they end. It depends on this file alone."""
    text = project.text(path) if suffix_of(path) in CODE else b""
    candidates = [found for m in _CANDIDATE.finditer(text) if (found := _candidate(text, m))]
    source = parse(project, path) if candidates else None
    if not source:
        return {}
    signs = bool(_SIGNING_LIBRARY.search(text))
    return {found.end: found for found in candidates if _is_used(source, found, signs)}


@fact
def signing_defaults(project: Project, path: str) -> dict[int, Literal]:
    """The same for `${JWT_SECRET:-value}` in Compose and Spring settings, which has no quotes."""
    text = project.text(path) if _HAS_PLACEHOLDERS.fullmatch(name_of(path)) else b""
    return {
        match.end(2): Literal(match.group(1).decode(), *match.span(2), is_default=True)
        for match in _PLACEHOLDER.finditer(text)
        if is_signing_secret(match.group(1).decode()) and not is_commented_out(text, match.start())
    }


def signs_with(name: str) -> bool:
    """False for a secret that only guards routes."""
    return is_signing_secret(name) or words_of(name) in _BARE_NAMES


def _candidate(text: bytes, match: Match[bytes]) -> Literal | None:
    if match.group(3):
        return Literal("", *match.span(4), is_default=False)
    before = text[max(match.start() - 100, 0) : match.start()]
    rest = _WORD.match(before[::-1])
    name = text[match.start() - (rest.end() if rest else 0) : match.end(1)].decode()
    default = match.group(2) or b""
    if b"," in default[:2] and not _LOOK_UP.search(before):  # A list of names.
        return None
    guards = kind_of(name) in ("secret", "password") and {"admin", "cron"} & {*words_of(name)}
    wanted = signs_with(name) or (guards and (default or _is_checked(text, name)))
    return Literal(name, *match.span(4), is_default=bool(default)) if wanted else None


def _is_checked(text: bytes, name: str) -> bool:
    """Whether a fixed password is compared with something, or is a setting's default."""
    forms = ("== {}", "!= {}", "{} ==", "{} !=")
    is_setting = b"BaseSettings" in text and name.lower() in ("admin_password", "admin_secret")
    return is_setting or (name.isupper() and any(f.format(name).encode() in text for f in forms))


def _holds_preferences(source: Source, secret: Node) -> bool:
    """Forging the cookie of a theme or a notice gains nothing."""
    options = next((n for n in ancestors(secret) if n.type == "object"), secret)
    return bool(_PREFERENCE_COOKIE.search(source.text_of(options)))


def _is_used(source: Source, literal: Literal, signs: bool) -> bool:
    node = source.root.named_descendant_for_byte_range(literal.start, literal.end)
    # Anything larger is a comment or a string that only quotes such code.
    whole = node and node.start_byte >= literal.start - len("b") and "string" in node.type
    if not node or not node.parent or not whole:
        return False
    name, words = literal.name, words_of(literal.name)
    if not name or name == "secretOrKey":  # Passport's option.
        return True
    if words == ("secrets",):  # The list that a cookie session takes.
        guards_session = b"createCookie" in source.text and not _holds_preferences(source, node)
        return guards_session and _is_in_signing_call(source, node)
    if node.parent.type == "object_assignment_pattern":
        return name.isupper() and (signs or words != ("secret",))
    if literal.is_default and name.isupper():
        return signs or words != ("secret",)
    if literal.is_default or node.parent.type in ("pair", "keyword_argument"):
        return _is_in_signing_call(source, node)
    if node.parent.type == "arguments":  # The bytes of a key, as `jose` takes it.
        return signs
    if node.parent.type not in _ASSIGNMENTS:
        return False
    if not signs_with(name):  # It guards routes.
        return True
    if words == ("secret",):
        return signs and b"jwt" in source.text
    # Elsewhere it may be a label, or the name under which the browser stores a token.
    in_settings = "secret" in words and _SETTINGS_FILE.search(name_of(source.path))
    return signs or bool(in_settings and words_of(source.text_of(node)) != words)


def _is_in_signing_call(source: Source, node: Node) -> bool:
    call = next((n for n in ancestors(node) if n.type in ("call", "call_expression")), None)
    callee = call and call.child_by_field_name("function")
    return bool(callee and _SIGNING_CALL.search(source.text_of(callee)[-80:]))

"""String literals that the code uses, or may fall back on, as its own secret."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import setting_name
from checkyourself.access.wording import says, words_in
from checkyourself.credentials.names import is_signing_secret, kind_of, words_of
from checkyourself.credentials.placeholders import looks_random
from checkyourself.frameworks.flows import destinations_of, is_environment, origins
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import (
    STORES,
    argument,
    call_given,
    call_of,
    called_name,
    dotted_name,
    field_of,
    key_of,
    last_name,
    literal_of,
    string_around,
    whole_chain,
)
from checkyourself.project.facts import Project, fact
from checkyourself.project.keywords import Keywords
from checkyourself.project.paths import CODE, name_of, suffix_of
from checkyourself.project.regex import Regex
from checkyourself.vocabulary.secrets import is_preference_cookie, is_settings_file, is_signing_call

SIGNING_WORDS = Keywords(
    *("secret", "jwt", "signing", "encryption_key", "admin_pass", "_key", "_token", "_password"),
    ignore_case=True,
)

# A secret's name, then what may make a string its value or its default, then the string.
_SIGN = sign(
    r"(?i:secret|jwt_?key|signing_?key|encryption_?key|admin_pass)\w*"
    r"""(?:(?:["']~[)\]])?(?:!| as string\)?)?~(?:\|\||\?\?|or\s)|["'],~(?:default\s*=)?"""
    r"|\s*\?\s*process\.env\.\w+\s*:"
    r"|: *z\.[^\n]{0,80}\.default\(|(?:: *\w+)? *= *Field\(~(?:default *=)?"
    r"""|(?:["']\]?|: *(?:str|string))?\s*[:=](?:~new TextEncoder\(\)~\.encode\(|~\[)?)"""
    r"""~[rb]?("[^"\n]+"|'[^'\n]+'|`[^`$\n]+`)"""
)
# Any credential's variable, with a default.
_DEFAULT_SIGN = sign(
    r"""_(?:KEY|TOKEN|SECRET|PASSWORD)(?:(?:["']~[)\]])?~(?:\|\||\?\?|or\s)|["'],~(?:default\s*=)?)"""
    r"""~("[^"\n]+"|'[^'\n]+')"""
)
_CHECKS = ("timingSafeEqual", "compare_digest", "createHmac", "constructEvent", "construct_event")
_TOKEN_CALL = Regex(rb"jwt\.(sign|verify|encode|decode)\(", linear=True)
_LOOK_UP = Regex(r"(?i)(?:env|config|settings|get)\w*(?:\.\w+)?$")
_SIGNING_LIBRARY = Regex(
    rb"jsonwebtoken|\bjose\b|-session\b|next-auth|createHmac|createCipher|[fF]lask"
    rb"|INSTALLED_APPS|SessionMiddleware|itsdangerous",
    linear=True,
)
_JWT = Regex(rb"jwt|jsonwebtoken|\bjose\b", linear=True)
_COOKIE_SESSION = Regex(rb"createCookie")
_SETTINGS_CLASS = Regex(rb"BaseSettings")
_HAS_PLACEHOLDERS = Regex(r"(?:(?:docker-)?compose|application)[\w.-]*\.(?:ya?ml|properties)")
_PLACEHOLDER = Regex(rb"(?m)^[ \t]*#[^\n]*|\$\{(\w+):-?([^\s${}?+-][^${}\n]*)\}", linear=True)
_BARE_NAMES = (("secret",), ("secrets",), ("secret", "or", "key"))


class Literal(NamedTuple):
    # Empty where only a call that signs or verifies tokens shows it to be a secret.
    name: str
    # The span includes any quotes.
    start: int
    end: int
    # False where the code never asks the environment.
    is_default: bool


@fact
def signing_literals(project: Project, path: str) -> dict[int, Literal]:
    """In order, by where they end."""
    if suffix_of(path) not in CODE:
        return {}
    own = (literal for at, literal in _keys_of_tokens(project, path) if at == path)
    found = (*_checked_defaults(project, path), *own, *_by_name(project, path))
    return dict(sorted({literal.end: literal for literal in found}.items()))


def secrets_of(project: Project, path: str) -> Iterator[tuple[str, Literal]]:
    """Those, and the strings of other files that only this one's calls show to be secrets."""
    yield from ((path, literal) for literal in signing_literals(project, path).values())
    for other, literal in _keys_of_tokens(project, path):
        if literal.end not in signing_literals(project, other):
            yield other, literal


@fact
def signing_defaults(project: Project, path: str) -> dict[int, Literal]:
    """The same for `${JWT_SECRET:-value}` in Compose and Spring settings, which has no quotes."""
    text = project.text(path) if _HAS_PLACEHOLDERS.fullmatch(name_of(path)) else b""
    return {
        match.end(2): Literal(match.group(1).decode(), *match.span(2), is_default=True)
        for match in _PLACEHOLDER.finditer(text)
        if match.group(1) and is_signing_secret(match.group(1).decode())
    }


def signs_with(name: str) -> bool:
    """False for a secret that only guards routes."""
    return is_signing_secret(name) or words_of(name) in _BARE_NAMES


def signs_only_ids(project: Project, path: str, secret: Literal) -> bool:
    """`express-session` keeps sessions on the server, so a forger must still know one's id."""
    string = root_of(project, path).at(secret.start, secret.end)
    uses = (
        (use for use in destinations_of(string) if use.holder(Op.FIELD, Op.CALL)) if string else ()
    )
    options = [use.around(Op.OBJECT) if key_of(use) == "secret" else None for use in uses]
    calls = [
        next(filter(None, map(call_given, destinations_of(one))), None) if one else None
        for one in options
    ]
    return bool(calls) and all(call and package_of(call) == "express-session" for call in calls)


def _literal(name: str, string: Cursor, is_default: bool) -> Literal:
    start, end = string.span
    prefix = len(string.source) - len(string.source.lstrip("rbRB"))
    return Literal(name, start + prefix, end, is_default)


@fact
def _keys_of_tokens(project: Project, path: str) -> tuple[tuple[str, Literal], ...]:
    """The strings that this file signs or verifies tokens with, whatever holds them."""
    calls = filter(None, map(call_of, near(project, path, _TOKEN_CALL)))
    keys = (argument(call, 1, "key") for call in calls if "verify_signature" not in words_in(call))
    found = []
    for origin in (origin for key in keys if key for origin in origins(key, callers=False)):
        code, steps = origin.code, [step.code.op for step in origin.trail()]
        is_whole = literal_of(code) and not origin.keys and Op.ARITHMETIC not in steps
        if is_whole and "-----BEGIN" not in code.source:
            found.append((code.path, _literal("", code, Op.OR in steps)))
    return tuple(found)


def _by_name(project: Project, path: str) -> Iterator[Literal]:
    for found in near(project, path, _SIGN):
        string = string_around(found) if found.op is Op.TEXT else found
        # Anything longer is a string that only quotes such code.
        if not literal_of(string) or "\n" in string.source:
            continue
        default_of = _defaulted(string)
        name = default_of or _name_given(string)
        guards = kind_of(name) in ("secret", "password") and {"admin", "cron"} & {*words_of(name)}
        is_secret = signs_with(name) or (guards and (default_of or _is_checked(string, name)))
        if is_secret and _is_used(string, name, bool(default_of)):
            yield _literal(name, string, bool(default_of))


def _checked_defaults(project: Project, path: str) -> Iterator[Literal]:
    """Defaults that a caller only has to know. A generated one is reported as a credential."""
    for found in near(project, path, _DEFAULT_SIGN):
        string = string_around(found) if found.op is Op.TEXT else found
        value = literal_of(string)
        name = _defaulted(string) if value and not looks_random(value.encode(), 12) else ""
        setting = string.holder(Op.OR) or string.around(Op.CALL)
        if kind_of(name) and setting and any(map(_admits_callers, destinations_of(setting))):
            yield _literal(name, string, is_default=True)


def _admits_callers(use: Cursor) -> bool:
    """Whether it is compared with something that is no constant, or checks a signature."""
    piece = use.holder(Op.TEMPLATE) or use
    if test := piece.holder(Op.COMPARE):
        other = (origin.code for origin in origins(test.part(not piece.index), callers=False))
        return not all(code.op in (Op.TEXT, Op.LITERAL) or is_environment(code) for code in other)
    return called_name(call_given(use)) in _CHECKS


def _defaulted(string: Cursor) -> str:
    """The setting whose default the string is."""
    holder = string.parent
    if holder is None:
        return ""
    if holder.op is Op.OR and string.index:
        setting = holder.part(0)
        return _setting(setting.part(1) if setting.op is Op.OR else setting)
    if string.is_part(Op.CHOICE, 2) or string.is_part(Op.DEFAULT, 1):
        return _setting(holder.part(0))
    call = holder.around(Op.CALL) if key_of(string) == "default" else string.holder(Op.CALL)
    if called_name(call) in ("default", "Field") and call:
        return _name_given(whole_chain(call))
    is_look_up = (
        call and _LOOK_UP.search(dotted_name(call)) and argument(call, 1, "default") == string
    )
    return literal_of(argument(call, 0)) or "" if call and is_look_up else ""


def _setting(code: Cursor) -> str:
    key = literal_of(argument(code, 0)) if code.op is Op.CALL else None
    return key or setting_name(code)


def _name_given(value: Cursor) -> str:
    """The key or variable that holds it, the list that it starts, or the bytes made of it."""
    holder = value.parent
    if holder and (value.is_part(Op.LIST, 0) or called_name(holder) == "encode"):
        return _name_given(holder)
    is_stored = holder is not None and holder.op in STORES and value.index == 1
    return last_name(holder.part(0)) if holder and is_stored else key_of(value)


def _is_checked(string: Cursor, name: str) -> bool:
    """Whether a fixed password is compared with something, or is a setting's default."""
    project, path = string.project, string.path
    if name.lower() in ("admin_password", "admin_secret") and says(project, path, _SETTINGS_CLASS):
        return True
    return name.isupper() and any(use.is_part(Op.COMPARE) for use in destinations_of(string))


def _is_used(string: Cursor, name: str, is_default: bool) -> bool:
    project, path, words = string.project, string.path, words_of(name)
    signs = says(project, path, _SIGNING_LIBRARY) or any(
        map(call_of, near(project, path, _TOKEN_CALL))
    )
    if name == "secretOrKey":  # Passport's option.
        return True
    if words == ("secrets",):  # The list that a cookie session takes.
        guards_session = says(project, path, _COOKIE_SESSION) and not _holds_preferences(string)
        return guards_session and _is_in_signing_call(string)
    if is_default and name.isupper():
        return signs or words != ("secret",)
    if is_default or string.is_part(Op.FIELD):
        return _is_in_signing_call(string)
    if string.is_part(Op.CALL):  # The bytes of a key, as `jose` takes it.
        return signs
    if not string.holder(*STORES) or not signs_with(name):
        return bool(string.holder(*STORES))  # It guards routes.
    if words == ("secret",):
        return signs and says(project, path, _JWT)
    # Elsewhere it may be a label, or the name under which the browser stores a token.
    in_settings = "secret" in words and (
        is_settings_file(name_of(path)) or says(project, path, _SETTINGS_CLASS)
    )
    return signs or bool(in_settings and words_of(literal_of(string) or "") != words)


def _holds_preferences(secret: Cursor) -> bool:
    """Forging the cookie of a theme or a notice gains nothing."""
    options = secret.around(Op.OBJECT)
    return bool(options and is_preference_cookie(literal_of(field_of(options, "name")) or ""))


def _is_in_signing_call(code: Cursor) -> bool:
    calls = (above for above in code.ancestors() if above.op is Op.CALL and above.text != "new")
    call = next(calls, None)
    return bool(call and is_signing_call(".".join(list(words_in(call.part(0)))[::-1])))

"""Passwords that the browser checks by itself."""

from collections.abc import Iterator

from tree_sitter import Node

from checkyourself.access.browser.bindings import ANY
from checkyourself.access.browser.code import BROWSER_CODE, is_live, shows
from checkyourself.access.browser.nodes import (
    CALLS,
    arguments_of,
    callee_of,
    field,
    holder_of,
    last_name,
    literal_of,
    names_around,
    operator_of,
    parts_of,
    text_of,
    unwrapped,
    words_in,
)
from checkyourself.access.browser.values import Value, environment_name, origins
from checkyourself.languages.files import is_shipped
from checkyourself.languages.javascript.server_parts import is_server_only
from checkyourself.languages.syntax import Source, parse
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.browser.bundled import is_bundled, without_source_line
from checkyourself.rules.browser.sign_in import MOCK_AUTH_SHIPPED, SIGN_IN, decided_in_browser
from checkyourself.rules.checks import file_check

PASSWORD_IN_BROWSER = Rule(
    id="password-in-browser",
    title="A password is written into the page that it guards",
    severity=Severity.P0,
    surface="S05",
    risk="Every visitor downloads the password with the page, and can read it or skip the check.",
    fix="Sign in through a server or an auth provider, and have the server or the database "
    "check the role on every request. Change this password wherever else it is used.",
    verify="The built files do not hold the password, and the protected data is refused to a "
    "visitor who has not signed in.",
    fires_on="Browser code that compares a typed password or PIN with a fixed value or a bundled "
    "environment variable. P0 for an admin's or an account's password, else P1.",
    quiet_on="A password compared with its confirmation. Development-only branches, tests and "
    "code that no page loads.",
    concept="Checking credentials on the server",
    meets_secrets=True,
)

_PASSWORD_WORDS = ("password", "passcode", "passwd", "senha", "contrasena", "pwd")
_CODE_NAMES = [
    owner + separator + noun
    for owner in ("admin", "access", "secret", "master")
    for separator in ("", "_")
    for noun in ("code", "key", "pass")
]
_KEYWORDS = Keywords(
    *_PASSWORD_WORDS, *_CODE_NAMES, "pin =", "pin !", "_pin", "pass =", "otp", ignore_case=True
)
_NAME = "|".join(
    (*_PASSWORD_WORDS, *_CODE_NAMES, r"(?:\b|_)(?:pin|pass|otp)\b", r"(?-i:Pin|Pass|Otp|OTP)\b")
)
_SIGN = Regex(
    rf"(?i)(?:{_NAME})[\w.()]* *[!=]=|(?:[!=]= *|includes\()[\w.?]*(?:{_NAME})".encode(),
    linear=True,
)
_NOT_A_CHECK = Regex(
    rb"typeof [\w.?]+ [!=]=|(?i:confirm\w*pass|pass\w*confirm)\w* [!=]="
    rb"|== [\w.]*(?i:confirm|new)Pass"
    rb"""|(?i:password) [!=]==? (?:["']{2}|null|undefined)"""
)
_NO_VALUE = frozenset(("unary_expression", "null", "undefined", "true", "false"))
_QUALIFIERS = frozenset("confirm confirmation repeat again retype new old show is has".split())
_FORM_STATE = frozenset("errors error touched strength weak common score".split())
_ACCEPTED = frozenset(("valid", "admin", "allowed", "correct", "accepted"))
_CHECKS_ENTRY = Regex(r"(?i)log_?in|sign_?in|auth|verif|unlock|pin|confirm|check")
_DISGUISE = Regex(r"(?i)crypt|hash|btoa|atob|sha\d|md5|[ed][ne]code")
_NO_PASSWORD = Regex(r"(?i)true|false|undefined|null|[*•. ]*|your.*|.*placeholder.*|__.*")
_LOOK_UP = Regex(r"(?s)\.from\(|getDocs?\(|Storage\.getItem\(|\.json\(\)|axios|\bget\w*Users\(")
_ACCOUNT = Regex(rb"(?i)admin|(?:email|username)(?:\.\w+\(\))* *[!=]=", linear=True)


@file_check(PASSWORD_IN_BROWSER, MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=_KEYWORDS)
def password_comparisons(project: Project, path: str) -> Iterator[Finding]:
    likely = (
        is_shipped(project, path)
        and not is_server_only(project, path)
        and _compares_a_password(project.text(path))
    )
    source = parse(project, path) if likely else None
    if source is None:
        return
    for comparison in source.nodes_at(("==", "!=", "includes(")):
        finding = _judge_comparison(project, source, comparison)
        if finding and is_live(project, source, comparison):
            yield finding


def _compares_a_password(text: bytes) -> bool:
    """A look at the text around each sign, which spares most files a parse."""
    around = (text[max(0, s.start() - 30) : s.end() + 12] for s in _SIGN.finditer(text))
    return not all(map(_NOT_A_CHECK.search, around))


def _judge_comparison(project: Project, source: Source, node: Node) -> Finding | None:
    sides = [_bare(side) for side in _operands(node)]
    kind = _kind_compared(node, sides)
    if not kind:
        return None
    found = [origins(project, Value(source, side)) for side in sides]
    for side, values, other in zip(sides, found, found[::-1], strict=True):
        if all(literal_of(v.node) or environment_name(v) for v in other):  # Nobody typed it.
            continue
        fixed = [value for value in values if _is_fixed(project, value, kind)]
        # A field that a "try the demo" button fills in is still what the user types.
        is_typed = any(value.keys[:2] == ("target", "value") for value in values)
        if fixed and not is_typed and not _is_label(side, fixed, sides):
            written = [literal_of(value.node) or "" for value in fixed]
            if any(_is_listed(value.node) for value in fixed):
                deed = "signs in against a list of users in the page"
                return without_source_line(decided_in_browser(source, node, deed), *written)
            return without_source_line(_fixed_password(project, source, node, kind), *written)
        if kind == "code" and any("Math.random" in text_of(value.node) for value in values):
            return decided_in_browser(source, node, "makes up the code that it then checks")
        if field(side, "object") and _kind_of(_name_of(side)) and _is_stored(source, values, node):
            severity = Severity.P0 if kind == "password" else Severity.P2
            deed = f"reads the stored {kind} to check it"
            return decided_in_browser(source, node, deed, severity)
    return None


def _operands(node: Node) -> list[Node]:
    """The two sides of an equality, or the list and the item of `VALID_PASSWORDS.includes(x)`."""
    if node.type == "binary_expression" and operator_of(node) in ("==", "===", "!=", "!=="):
        return parts_of(node)
    given = arguments_of(node) if node.type in CALLS else []
    owner = field(callee_of(node), "object")
    accepted = not _ACCEPTED.isdisjoint(words_in(last_name(owner)))
    return [owner, *given] if owner and accepted and len(given) == 1 else []


def _kind_compared(node: Node, sides: list[Node]) -> str:
    """Gives "password" or "code" if one of the sides is one, else ""."""
    names = [_name_of(side) for side in sides]
    kind = max(map(_kind_of, names), default="")
    if not kind or any(side.type in _NO_VALUE or literal_of(side) == "" for side in sides):
        return ""
    context = (*(last_name(field(side, "object")) for side in sides), *names_around(node)[:1])
    is_form_state = not _FORM_STATE.isdisjoint(words_in(" ".join(context)))
    return "" if is_form_state or any(map(_is_second_entry, names)) else kind


def _is_second_entry(name: str) -> bool:
    """Such as `confirmPassword` and `password2`, or a flag such as `hasPassword`."""
    return (name.islower() and name.endswith("2")) or not _QUALIFIERS.isdisjoint(words_in(name))


def _bare(side: Node) -> Node:
    """`password` for `password.trim()`, `password.value` and `hash(password)`."""
    side = unwrapped(side)
    inner = callee_of(side) if side.type in CALLS else side
    if inner != side and _DISGUISE.search(last_name(inner)) and arguments_of(side):
        return _bare(arguments_of(side)[0])
    owner = field(inner, "object")
    plain = last_name(inner) in ("trim", "toLowerCase", "toUpperCase", "join", "value", "current")
    return _bare(owner) if owner and plain else side


def _name_of(side: Node) -> str:
    return "" if literal_of(side) is not None else last_name(side)


def _kind_of(name: str) -> str:
    """Gives "password", "code" or "" for a variable's name."""
    words = [word for word in words_in(name) if word not in ("input", "value", "entered", "hash")]
    if words and words[-1] in _PASSWORD_WORDS:
        return "password"
    is_code = (
        "".join(words[-2:]) in _CODE_NAMES or words[-1:] in (["pin"], ["otp"]) or words == ["pass"]
    )
    return "code" if is_code else ""


def _is_fixed(project: Project, value: Value, kind: str) -> bool:
    if name := environment_name(value):
        return is_bundled(project, name)
    written = literal_of(value.node) or ""
    if len(written) < 3 or value.keys or _NO_PASSWORD.fullmatch(written):
        return False
    # A plain word is more likely a setting, as in `column.pin === "left"`.
    return kind == "password" or not (written.isalpha() and written.islower())


def _is_label(side: Node, fixed: list[Value], sides: list[Node]) -> bool:
    """Such as `Step.Password`, whose value only repeats its name."""
    if any(_kind_of(_name_of(other)) for other in sides if other != side):
        return False
    name = words_in(_name_of(side))
    return any(words_in(text_of(value.node)) == name for value in fixed)


def _is_listed(node: Node) -> bool:
    """Whether a value is a field of one of several records."""
    pair = holder_of(node)
    record = pair.parent if pair and pair.type == "pair" else None
    return bool(record and record.parent and record.parent.type in ("array", "pair"))


def _is_stored(source: Source, values: list[Value], comparison: Node) -> bool:
    """Whether an account's password was looked up, and not that of a setting being edited."""
    context = " ".join((source.path, *names_around(comparison)))
    looked_up = any(value.keys and _LOOK_UP.search(text_of(value.node)) for value in values)
    one_of_many = any(ANY in value.keys for value in values)
    if looked_up:
        return one_of_many or bool(_CHECKS_ENTRY.search(context))
    return one_of_many and bool(SIGN_IN.search(context))


def _fixed_password(project: Project, source: Source, node: Node, what: str) -> Finding:
    guards_account = "admin" in source.path.lower() or shows(project, source.path, _ACCOUNT)
    return PASSWORD_IN_BROWSER.finding(
        source.locate(node),
        what,
        title=f"A {what} is written into the page that it guards",
        severity=Severity.P0 if guards_account else Severity.P1,
        cause="The browser compares what is typed with a value that it was sent.",
    )

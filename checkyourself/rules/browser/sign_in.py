"""Sign-in that no server takes part in."""

from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node

from checkyourself.access.browser.bindings import library_of
from checkyourself.access.browser.code import BROWSER_CODE, is_live, shows, source_showing
from checkyourself.access.browser.forms import IdleHandler
from checkyourself.access.browser.nodes import (
    CALLS,
    arguments_of,
    call_of,
    callee_of,
    field,
    holder_of,
    last_name,
    literal_of,
    name_of_function,
    parts_of,
    text_of,
)
from checkyourself.access.browser.values import Value, origins
from checkyourself.access.browser.writes import writes_in
from checkyourself.languages.browser import ships_to_browser
from checkyourself.languages.syntax import Source
from checkyourself.model.finding import Finding, Severity
from checkyourself.model.rule import Rule
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.rules.browser.bundled import without_source_line
from checkyourself.rules.checks import file_check

MOCK_AUTH_SHIPPED = Rule(
    id="mock-auth-shipped",
    title="Sign-in is decided in the browser",
    severity=Severity.P0,
    surface="S05",
    risk="No server checks who the visitor is, so anyone can sign in as anyone.",
    fix="Sign in through a server or an auth provider, such as Supabase Auth or Firebase Auth, "
    "and remove the accounts, password checks and token signing from the browser's code.",
    verify="A wrong password is refused by a server, and editing the browser's storage opens no "
    "account.",
    fires_on="Browser code that signs in against a list of users, accepts any password, saves, "
    "reads or queries stored passwords, hashes them with bcrypt or signs tokens.",
    quiet_on="Sign-in through a server or provider. An admin check that only hides buttons. "
    "Tests, stories and code that no page loads.",
    concept="Authentication as the server's job",
    meets_secrets=True,
)

SIGN_IN = Regex(r"(?i)log[_ -]?in|sign[_ -]?in")
_HASHES = "checks or hashes passwords"
_LIBRARY_CALLS = {
    "bcrypt": (("hash", "hashSync", "compare", "compareSync"), _HASHES),
    "jsonwebtoken": (("sign",), "signs its own tokens"),
    "jose": (("SignJWT",), "signs its own tokens"),
}
_GENERATES = Regex(r"(?i)(?:\w+\.)?(?:generate|random|uuid|nanoid)\w*\(")
_HASH_NAMES = ("password_hash", "passwordHash", "hashed_password", "hashedPassword")
_PASSWORD = Regex(r"(?i)(?:\w*_)?(?:password|senha)(?:_?hash)?")
_ACCOUNTS = Regex(r"(?i)users?$|admins?$|profiles$|usuarios$|students$|members$|staff$")
_KEYWORDS = Keywords("bcrypt", "jsonwebtoken", "SignJWT", "password", "senha", ignore_case=True)
_SIGN = Regex(
    rb"""["'](?:bcrypt[\w-]*|jsonwebtoken)["']|new (?:jose\.)?SignJWT"""
    rb"|(?i:, *[\w.?]+\.(?:password_?hash|hashed_?password)|(?:eq|where)\(.\w*(?:password|senha))"
    rb"|(?:\.insert|addDoc|setDoc)\([^;]*\b(?:password|senha)",
    linear=True,
)
_ASKS_FOR_PASSWORD = Regex(rb"""["']password["']|secureTextEntry|,\s{0,20}_?password\b""")
_TESTS_PASSWORD = Regex(
    r"(?i)(?:pass|pwd)\w*(?:\.\w+\(\))? *[!=]==? *(?![ =]|''|\"\")|== *[\w.]*pass"
)
_LETS_IN = Regex(
    r"(?i)set(?:Current)?User\((?!null)|set\(\{\s*(?:user\b(?!: null)|isAuth\w*: true)"
    r"|set(?:Is)?(?:Auth|Logged)\w*\(true"
    r"|\w+Storage\.setItem\(.{0,30}(?:user|auth|token|logged|session)"
    r"|(?:navigate|router\.\w+)\(.{0,12}(?:dashboard|admin|home|account|profile)"
    r"|dispatch\((?![^)]*password)\{\s*type: *.(?:SET_USER|LOGIN(?:_SUCCESS)?)\b"
)


@file_check(MOCK_AUTH_SHIPPED, suffixes=BROWSER_CODE, keywords=_KEYWORDS)
def server_work_in_the_browser(project: Project, path: str) -> Iterator[Finding]:
    source = source_showing(project, path, _SIGN)
    if source is None:
        return
    first: dict[str, Node] = {}
    deeds = (_library_calls(project, source), _stored_passwords(source), _saves(project, source))
    for node, deed in chain(*deeds):
        if deed not in first and is_live(project, source, node):
            first[deed] = node
    yield from (decided_in_browser(source, node, deed) for deed, node in first.items())


def signs_in(handler: IdleHandler) -> bool:
    submits = "submit" in handler.name.lower()
    page = f"{handler.source.path} {' '.join(sorted(handler.topic))}"
    return bool(SIGN_IN.search(handler.name) or (submits and SIGN_IN.search(page)))


def accepts_any_password(project: Project, handler: IdleHandler) -> Finding | None:
    """A handler that lets the user in, having at most checked that a password was typed."""
    source, calls = handler.source, [text_of(call) for call in handler.effects.calls]
    code = [text_of(function) for function in handler.effects.functions]
    if any(map(_TESTS_PASSWORD.search, code)) or not any(map(_LETS_IN.match, calls)):
        return None
    if any(SIGN_IN.fullmatch(name_of_function(f)) for f in handler.effects.functions[1:]):
        return None  # That function is reported.
    is_the_form = "submit" in handler.name.lower() or "preventDefault" in code[0]
    if not shows(project, source.path, _ASKS_FOR_PASSWORD) or not (
        is_the_form or "assword" in code[0]
    ):
        return None
    title = "Sign-in accepts any password"
    cause = "No server is asked whether the password is right."
    return MOCK_AUTH_SHIPPED.finding(source.locate(handler.node), title, title=title, cause=cause)


def decided_in_browser(
    source: Source, node: Node, deed: str, severity: Severity | None = None
) -> Finding:
    finding = MOCK_AUTH_SHIPPED.finding(
        source.locate(node),
        deed,
        title=f"The browser {deed}",
        severity=severity,
        risk="A visitor can read and skip whatever the browser checks, so this keeps nobody out.",
        cause=f"The browser {deed}, where a server should.",
    )
    return without_source_line(finding)


def _library_calls(project: Project, source: Source) -> Iterator[tuple[Node, str]]:
    for library, (functions, deed) in _LIBRARY_CALLS.items():
        for node in source.nodes_at(functions) if library.encode() in source.text else ():
            if text_of(node) in functions and (call := call_of(node)):
                owner = field(callee_of(call), "object") or node
                is_theirs = library in library_of(project, source.path, text_of(owner))
                if is_theirs and not _is_decoy(project, source, call):
                    yield call, deed


def _is_decoy(project: Project, source: Source, call: Node) -> bool:
    """Whether all that the browser hashes is a random value, made to even out response times."""
    given = arguments_of(call)[:1] if last_name(callee_of(call)).startswith("hash") else []
    found = (
        origin for node in given for origin in origins(project, Value(source, node), _is_random)
    )
    hashed = [o for o in found if ships_to_browser(project, o.source.path)]
    return bool(hashed) and all(map(_is_random, hashed))


def _is_random(value: Value) -> bool:
    return bool(_GENERATES.match(text_of(value.node)))


def _saves(project: Project, source: Source) -> Iterator[tuple[Node, str]]:
    for write in writes_in(project, source):
        typed = (value for name, value in write.fields if _PASSWORD.fullmatch(name))
        if _ACCOUNTS.search(write.table) and any(
            _PASSWORD.fullmatch(last_name(v.node)) for v in typed
        ):
            yield write.call, "saves passwords in a table as they are typed"


def _stored_passwords(source: Source) -> Iterator[tuple[Node, str]]:
    for node in source.nodes_at(("eq(", "where(")):
        given = arguments_of(node) if node.type in CALLS else []
        if given and _PASSWORD.fullmatch(literal_of(given[0]) or ""):
            yield given[0], "looks up accounts by their password"
    for node in source.nodes_at(_HASH_NAMES):
        holder = holder_of(node.parent or node) if node.type == "property_identifier" else None
        given = parts_of(holder) if holder and holder.type == "arguments" else []
        if len(given) == 2 and "password" in last_name(given[0]).lower():
            yield node, _HASHES

"""Passwords, keys and tokens that log calls are given whole."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.environments import runs_only_in_development
from checkyourself.access.operations import is_server_code, serves_users
from checkyourself.access.wording import own_function, screens_of, words_in
from checkyourself.languages.bindings import value_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.lowered import module_at
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import (
    ACCESSES,
    MEMBERS,
    arguments_of,
    call_of,
    called_name,
    conditions_of,
    dotted_name,
    last_name,
    literal_of,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.project.stack import technologies
from checkyourself.vocabulary import secrets as words
from checkyourself.vocabulary.people import names_account

LOG_CALLS = Keywords("console.", "logger.", "logging.", "log.", "print(")
_LEVELS = "log|info|warn|warning|error|debug|exception|critical"
_LOGGER = Regex(rf"print|(?:\w+\.)*(?i:console|_?log(?:ger|ging)?)\.(?:{_LEVELS})")
_NAME = rf"(?:[\w.]*(?i:{words.SECRET_ENDINGS})|(?:[\w.]*\.)?(?i:token))"
# A secret's name, used as a value or as a key, inside a log call.
_SIGN = sign(
    r"(?:(?:console|log(?:ger|ging)?)\.(\w+)|\b(print))\((?:(?:~[^;()]|~\([^;()]*\))*?"
    rf"(?:[,{{+(%:]|(?:\[|get\(|getenv\()~['\"]))?~{_NAME}(?:['\"]~[\])]|~[,}})+|?!:])"
)
_HAS_PASSWORD = Regex(rb"password", linear=True)
_HAS_BODY = Regex(rb"\breq(?:uest)?\.(?:body|json|get_json|form|data|POST)", linear=True)
_LOGS = sign(r"(?:(?:console|log(?:ger|ging)?)\.(\w+)|\b(print))\(")
_BODY = Regex(r"(?:req|request)\.(?:body|json(?:\.catch)?|get_json|form|data|POST)")
_SETS_DJANGO_UP = Regex(rb"django\.(setup)\(\)")
_SERVERS = frozenset(("PostgreSQL", "MySQL", "MongoDB"))
_VALIDATES = ("is_valid", "validate_on_submit")
_COMMAND_LINES = ("argparse", "click", "typer")
# They put the whole of each of their parts in the message.
_SHOWS_PARTS = (Op.TEMPLATE, Op.OBJECT, Op.LIST, Op.FIELD, Op.SPREAD)


class LoggedSecrets(NamedTuple):
    location: Location
    names: tuple[str, ...]
    # A server logs what a user signs in with, or the database's password.
    opens_accounts: bool


def is_log_call(call: Cursor) -> bool:
    return bool(_LOGGER.fullmatch(dotted_name(call)))


def is_only_logged(code: Cursor) -> bool:
    """It is part of the message of a log call, or of a class's own method for logging."""
    call = code.around(Op.CALL, Op.FUNCTION, Op.ASSIGN)
    if call is None or call.op is not Op.CALL:
        return False
    return is_log_call(call) or called_name(call).lstrip("#_") == "log"


def logged_secrets(project: Project, path: str) -> Iterator[LoggedSecrets]:
    if not serves_users(project, path) or any(map(call_of, near(project, path, _SETS_DJANGO_UP))):
        return
    for callee in near(project, path, _SIGN):
        call = call_of(callee)
        if call is None or not _LOGGER.fullmatch(dotted_name(callee)):
            continue
        shown = (name for given in arguments_of(call) for name in _shown(given))
        names = tuple(dict.fromkeys(name for name in shown if _is_secret(name, call)))
        if names and not runs_only_in_development(call) and not _answers_its_user(call):
            is_routine = _is_routine(call)
            signs_in = any(map(words.is_sign_in_secret, names)) and callee.text != "debug"
            is_handled = call.around(Op.FUNCTION) and not call.around(Op.CATCH)
            is_grave = (signs_in and is_handled) or any(map(words.is_connection_string, names))
            opens = bool(is_grave and is_routine and is_server_code(project, path))
            yield LoggedSecrets(call.location, names, opens)


def logged_forms(project: Project, path: str) -> Iterator[LoggedSecrets]:
    """A request's whole body, in a function that takes a password from it."""
    text = project.text(path)
    if not (_HAS_PASSWORD.search(text) and _HAS_BODY.search(text)) or not is_server_code(
        project, path
    ):
        return
    for callee in near(project, path, _LOGS):
        call, function = call_of(callee), callee.around(Op.FUNCTION)
        if (
            not call
            or not function
            or callee.text == "debug"
            or not _LOGGER.fullmatch(dotted_name(callee))
        ):
            continue
        shown = (code for given in arguments_of(call) for code in _printed(given))
        if (
            any(map(_is_body, shown))
            and _takes_password(function)
            and not runs_only_in_development(call)
        ):
            is_routine = not call.around(Op.CATCH) and _is_routine(call)
            yield LoggedSecrets(call.location, ("password",), is_routine)


def _is_routine(call: Cursor) -> bool:
    """Only the request's method, its form's validity or its account's being there decides."""
    return all(
        condition.outcome and _holds_for_ordinary_requests(condition.test)
        for condition in conditions_of(call)
        if condition.encloses
    )


def _holds_for_ordinary_requests(test: Cursor) -> bool:
    if test.op is Op.AND:
        return all(map(_holds_for_ordinary_requests, test.parts))
    if test.op is Op.COMPARE:
        return any(last_name(side) == "method" for side in test.parts)
    return called_name(test) in _VALIDATES or (test.op is Op.NAME and names_account(test.text))


def _is_body(code: Cursor) -> bool:
    return bool(_BODY.fullmatch(dotted_name(value_of(code))))


def _takes_password(function: Cursor) -> bool:
    """It reads one, and does not take it out of the body first."""
    inside = list(function.walk())
    is_removed = any(called_name(code) in ("pop", "delete") for code in inside)
    return not is_removed and any(_is_sent(code) for code in inside if code.text == "password")


def _is_sent(password: Cursor) -> bool:
    """Neither a stored account's, nor a key that is written."""
    if password.op is Op.FIELD:
        return password.parent is not None and password.parent.is_part(Op.DECLARE, 0)
    if password.op in MEMBERS:
        return not names_account(last_name(password.part(0)))
    return password.is_part(Op.INDEX) or called_name(password.parent) == "get"


def _answers_its_user(call: Cursor) -> bool:
    """A command-line program prints what it was asked for."""
    paths = screens_of(call) if dotted_name(call) == "print" else ()
    imports = (one for path in paths for one in module_at(call.project, path).imports.values())
    return any(package in _COMMAND_LINES for package, _ in imports)


def _printed(code: Cursor) -> Iterator[Cursor]:
    """The values that an argument prints in full."""
    if code.op in _SHOWS_PARTS or (code.op is Op.ARITHMETIC and code.text in ("+", "%")):
        yield from (value for part in code.parts for value in _printed(part))
    elif code.op in (Op.OR, Op.CHOICE):
        yield from (
            value for part in code.parts[code.op is Op.CHOICE :] for value in _printed(part)
        )
    elif called_name(code) in ("stringify", "dumps", "str"):
        yield from (value for given in arguments_of(code)[:1] for value in _printed(given))
    else:
        yield code


def _shown(given: Cursor) -> Iterator[str]:
    """Their names."""
    for code in _printed(given):
        if called_name(code) in ("get", "getenv"):
            yield from (literal_of(key) or last_name(key) for key in arguments_of(code)[:1])
        elif code.op in ACCESSES or (code.op is Op.NAME and not own_function(code)):
            yield last_name(code)


def _is_secret(name: str, call: Cursor) -> bool:
    if name.lower().strip("_") == "token" and any(
        map(words.is_harmless_token, (call.path, *words_in(call)))
    ):
        return False
    if words.is_connection_string(name):  # SQLite's and Firebase's hold no password.
        return not _SERVERS.isdisjoint(technologies(call.project, "database"))
    return words.is_whole_secret(name) and not words.is_harmless_secret(name)

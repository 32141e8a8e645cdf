"""The work of signing in that browser code does by itself."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from checkyourself.access.browser.actions import Actions, actions_of, is_storage
from checkyourself.access.browser.claims import follows_request
from checkyourself.access.browser.events import (
    captions_of,
    is_only_run_by,
    runners_of,
    topic_of,
    triggers_of,
)
from checkyourself.access.browser.forms import is_part_of_a_request
from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.browser.passwords import compares_password
from checkyourself.access.browser.writes import writes_in
from checkyourself.access.wording import labels_of, own_function, says, words_in
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.flows import origins
from checkyourself.languages.bindings import package_of
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.markup import attribute_values
from checkyourself.languages.search import calls_named, named, sign, span_of
from checkyourself.languages.shapes import (
    MEMBERS,
    argument,
    arguments_of,
    call_given,
    dotted_name,
    fields_of,
    is_literal,
    last_name,
    literal_of,
    texts_in,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import secrets as words
from checkyourself.vocabulary.messages import says_edited
from checkyourself.vocabulary.tables import is_about_people

SIGN_IN_WORDS = Keywords("bcrypt", "jsonwebtoken", "SignJWT", "password", "senha", ignore_case=True)
_SIGN = sign(
    r"""["'](?:bcrypt[\w-]*|jsonwebtoken)["']|\bSignJWT"""
    r"|(?i:,~[\w.?]+\.(?:password_?hash|hashed_?password)|(?:eq|where)\(~.\w*(?:password|senha))"
    r"|(?:\.insert|addDoc|setDoc)\((?:~[^;])*\b(?:password|senha)"
)
_MAY_LET_IN = sign(
    r"(Storage\.setItem|\bset\w{0,9}(?:User|Auth|Logged)\w*)\(|\b(set|dispatch)\(~\{"
    r"|\b(navigate|router\.\w+)\(~.{0,12}(?:dashboard|admin|home|account|profile)"
)
# A password that is typed in, or that a function is given.
_ASKS_FOR_PASSWORD = sign(r"""["']password["']|secureTextEntry|,~_?password\b""")
_HIDES_TEXT = Regex(rb"secureTextEntry")


class Work(Enum):
    HASHES = auto()
    SIGNS_TOKENS = auto()
    LOOKS_UP_BY_PASSWORD = auto()
    SAVES_PASSWORDS = auto()


_LIBRARY_CALLS = (
    ("bcrypt", ("hash", "hashSync", "compare", "compareSync"), Work.HASHES),
    ("jsonwebtoken", ("sign",), Work.SIGNS_TOKENS),
    ("jose", ("SignJWT",), Work.SIGNS_TOKENS),
)


class ServerWork(NamedTuple):
    work: Work
    location: Location


def server_work(project: Project, path: str) -> Iterator[ServerWork]:
    if may_reach_browser(project, path) and _SIGN.search(project.text(path)):
        found = (
            _library_calls(project, path),
            _stored_passwords(project, path),
            _saves(project, path),
        )
        yield from (
            ServerWork(work, code.location) for code, work in chain(*found) if is_live(code)
        )


def open_sign_ins(project: Project, path: str) -> Iterator[Location]:
    """The functions that let a user in, having at most checked that a password was typed."""
    text = project.text(path)
    if not (_ASKS_FOR_PASSWORD.search(text) and may_reach_browser(project, path)):
        return
    code = without_comments(text) if _MAY_LET_IN.search(text) else b""
    hints = (h for h in _MAY_LET_IN.finditer(code) if not follows_request(code, h.start()))
    names = filter(None, (root_of(project, path).at(*span_of(hint)) for hint in hints))
    judged: set[Cursor] = set()
    for name in (name for name in names if name.parent and _lets_in(name.parent)):
        for function in runners_of(name):
            if function in judged:
                break
            judged.add(function)
            actions = actions_of(function)
            if actions.outward or any(map(compares_password, actions.code())):
                break
            if _signs_in(function, actions):
                if not _leaves_it_to_others(function, actions) and is_live(function):
                    yield function.location
                break


def _lets_in(call: Cursor) -> bool:
    given = argument(call, 0) if call.op is Op.CALL else None
    if given is None or is_literal(given, "null", "false"):
        return False
    name, fields = dotted_name(call), dict(fields_of(given))
    if is_storage(call):
        return any(map(words.is_session_key, words_in(given)))
    if name == "set":
        return any(
            words.is_session_state(k) and not is_literal(v, "null", "false")
            for k, v in fields.items()
        )
    if name == "dispatch":
        is_sent_on = any(map(words.password_kind, words_in(given)))
        return (
            bool(words.is_sign_in_action(literal_of(fields.get("type")) or "")) and not is_sent_on
        )
    if name.startswith("set"):
        return words.is_session_state(name) and ("User" in name or is_literal(given, "true"))
    return name.startswith(("navigate", "router.")) and any(
        map(words.is_private_page, texts_in(given))
    )


def _signs_in(function: Cursor, actions: Actions) -> bool:
    """Whether it is given a name and a password alone, or answers a form that signs in."""
    parameters = [inner.text for inner in function.part(0).walk() if inner.op is Op.NAME]
    kinds = [words.password_kind(parameter.lstrip("_")) for parameter in parameters]
    if kinds[1:2] == ["password"] and words.is_identity_field(parameters[0]) and len(kinds) == 2:
        return not _is_sign_up(function)
    if "password" not in kinds:
        fields = attribute_values(function.project, function.path, ("type",)).count("password")
        fields += says(function.project, function.path, _HIDES_TEXT)
        is_the_form = any(trigger.is_submission for trigger in triggers_of(function))
        if not fields or not (is_the_form or any(map(words.password_kind, words_in(function)))):
            return False
        if is_the_form and fields == 1 and _makes_user_from_name(function, actions):
            return not _is_sign_up(function)
    return any(map(words.is_sign_in, topic_of(function))) and not _is_sign_up(function)


def _makes_user_from_name(function: Cursor, actions: Actions) -> bool:
    """Whether it takes an email address or a name, and does not edit a user who is signed in."""
    edits = any(code.op is Op.SPREAD for code in actions.code()) or any(
        map(says_edited, captions_of(function))
    )
    said = (word for inner in actions.functions for word in words_in(inner.code))
    return not edits and any(map(words.is_identity_field, said))


def _is_sign_up(function: Cursor) -> bool:
    labels = (*labels_of(function), *captions_of(function))
    return any(map(words.is_sign_up, labels)) and not any(map(words.is_sign_in, labels))


def _leaves_it_to_others(function: Cursor, actions: Actions) -> bool:
    """Whether its callers check the password, or it calls the function that lets the user in."""
    for inner in (value.code for value in actions.functions[1:]):
        own = actions_of(inner)
        if any(_lets_in(call.code) for call in own.calls) and _signs_in(inner, own):
            return True
    return is_only_run_by(function, _checks_password) or is_part_of_a_request(function, actions)


def _checks_password(function: Cursor) -> bool:
    return any(map(compares_password, actions_of(function, whole=True).code()))


def _library_calls(project: Project, path: str) -> Iterator[tuple[Cursor, Work]]:
    for library, functions, work in _LIBRARY_CALLS:
        calls = (
            calls_named(project, path, functions) if library.encode() in project.text(path) else ()
        )
        for name, call in calls:
            is_theirs = library in package_of(call) and is_live(call)
            if is_theirs and not (name.startswith("hash") and _is_decoy(call)):
                yield call, work


def _is_decoy(call: Cursor) -> bool:
    """Whether all that the browser hashes is a random value, made to even out response times."""
    found = (origin for given in arguments_of(call)[:1] for origin in origins(given, _is_random))
    hashed = [origin for origin in found if is_live(origin.code)]
    return bool(hashed) and all(map(_is_random, hashed))


def _is_random(value: Value) -> bool:
    code = value.code
    if code.op is not Op.CALL:
        return False
    function = own_function(code.part(0))
    if function and function.part(0).parts:
        return False
    return any(
        map(words.is_random, words_in(function) if function else dotted_name(code).split("."))
    )


def _saves(project: Project, path: str) -> Iterator[tuple[Cursor, Work]]:
    for write in writes_in(project, path):
        saved = (value for name, value in write.fields if words.is_password_column(name))
        is_typed = any(words.is_password_column(last_name(value.code)) for value in saved)
        if is_typed and is_about_people(write.table):
            yield write.call, Work.SAVES_PASSWORDS


def _stored_passwords(project: Project, path: str) -> Iterator[tuple[Cursor, Work]]:
    for _, call in calls_named(project, path, ("eq", "where")):
        if (column := argument(call, 0)) and words.is_password_column(literal_of(column) or ""):
            yield column, Work.LOOKS_UP_BY_PASSWORD
    for stored in named(project, path, words.HASH_NAMES):
        given = (
            arguments_of(check) if stored.op in MEMBERS and (check := call_given(stored)) else []
        )
        if len(given) == 2 and given[1] == stored and words.password_kind(last_name(given[0])):
            yield stored, Work.HASHES

"""Passwords and codes that browser code compares by itself."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain
from typing import NamedTuple

from checkyourself.access.browser.liveness import is_live, may_reach_browser
from checkyourself.access.wording import is_said_near, labels_of, own_function, screens_of, words_in
from checkyourself.dataflow.backward.flows import Value
from checkyourself.frameworks.bundling import is_bundled
from checkyourself.frameworks.flows import destinations_of, environment_name, origins
from checkyourself.languages.bindings import ANY, slot_of
from checkyourself.languages.cursor import Cursor
from checkyourself.languages.ir import Op
from checkyourself.languages.references import references
from checkyourself.languages.search import near, sign
from checkyourself.languages.shapes import (
    argument,
    called_name,
    chain_of,
    dotted_name,
    field_of,
    is_literal,
    last_name,
    literal_of,
    owner_of,
    receiver_of,
    texts_in,
)
from checkyourself.model.finding import Location
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import secrets as words
from checkyourself.vocabulary.tables import is_about_people
from checkyourself.vocabulary.words import snake

_WORDS = (*words.PASSWORD_WORDS, *words.CODE_WORDS)
PASSWORD_WORDS = Keywords(*_WORDS, "pin =", "pin !", "_pin", "pass =", "otp", ignore_case=True)
_NAME = "|".join((*_WORDS, r"(?:\b|_)(?:pin|pass|otp)\b", r"(?-i:Pin|Pass|Otp|OTP)\b"))
_SIGN = sign(rf"(?i)(?:{_NAME})[\w.()]*~([!=]=)|(?:([!=]=)|(includes\())~[\w.?(]*(?:{_NAME})")
_NOT_A_CHECK = Regex(
    rb"typeof [\w.?]+ [!=]=|(?i:confirm\w*pass|pass\w*confirm)\w* [!=]="
    rb"|== [\w.]*(?i:confirm|new)Pass|length [!=]="
    rb"""|(?i:password) [!=]==? (?:["']{2}|null|undefined)"""
)
# A password's field or prompt, in a file that compares something with a fixed value.
_ASKS = Regex(rb"""(type)=["']password|(prompt)\([^()]*(?i:password)""", linear=True)
_COMPARES = Regex(
    rb"""[!=]==? *(?:["'`][^\n"'`]*[^\n"'`a-z ]|[A-Z_]{3}|\w+\.(?:meta\.)?env)""", linear=True
)
_LOOK_UP = Regex(r"(?:^|\.)(?:from|getDocs?|getItem|json|axios|get\w*Users)(?:\.|$)")
_ADMIN = Regex(rb"(?i)admin", linear=True)
_PLAIN = ("trim", "toLowerCase", "toUpperCase", "join", "value", "current")


class Against(Enum):
    """What the typed value is compared with."""

    FIXED = auto()
    LIST_OF_USERS = auto()
    MADE_UP = auto()
    STORED = auto()


class Comparison(NamedTuple):
    location: Location
    # "password" or "code".
    kind: str
    against: Against
    # The fixed values as they are written.
    written: tuple[str, ...] = ()
    guards_account: bool = False


def password_comparisons(project: Project, path: str) -> Iterator[Comparison]:
    if not may_reach_browser(project, path):
        return
    by_name = near(project, path, _SIGN) if _compares_a_password(project.text(path)) else ()
    kinds = {test: _kind_by_name(test) for test in by_name}
    for test in _tests_of_fields(project, path):
        kinds[test] = kinds.get(test) or "password"
    for test, kind in kinds.items():
        found = _judged(test, kind) if kind and _may_check(test) else None
        if found and is_live(test):
            yield found


def compares_password(test: Cursor) -> bool:
    return bool(_kind_by_name(test)) and _may_check(test)


def _compares_a_password(text: bytes) -> bool:
    """A look at the text around each sign, which spares most files a parse."""
    around = (text[max(0, s.start() - 30) : s.end() + 12] for s in _SIGN.finditer(text))
    return not all(map(_NOT_A_CHECK.search, around))


def _tests_of_fields(project: Project, path: str) -> Iterator[Cursor]:
    """The comparisons of what is typed into a password's field, whatever its variable is called."""
    for asks in near(project, path, _ASKS) if _COMPARES.search(project.text(path)) else ():
        element = asks.around(Op.ELEMENT) if asks.op is Op.FIELD else None
        shown = field_of(element, "value") if element else None
        if shown and shown.op is Op.NAME and not words.is_key_field(shown.text):
            steps = {step.code: None for origin in origins(shown) for step in origin.trail()}
            names = (code for code in steps if code.op is Op.NAME and slot_of(code))
            typed: Iterator[Cursor] = chain.from_iterable(map(references, names))
        elif asks.text == "prompt" and asks.parent:
            typed = destinations_of(asks.parent)
        else:
            continue
        yield from (
            test for use in typed if (test := use.around(Op.COMPARE)) and use in _sides(test)
        )


def _sides(test: Cursor) -> list[Cursor]:
    """The two sides of an equality, or the list and the item of `VALID_PASSWORDS.includes(x)`."""
    if test.node[:2] == (Op.COMPARE, "=="):
        return [_bare(side) for side in test.parts]
    listed = receiver_of(test) if called_name(test) == "includes" else None
    if listed and words.is_accepted_list(last_name(listed)) and len(test.parts) == 2:
        return [listed, _bare(test.part(1))]
    return []


def _bare(side: Cursor) -> Cursor:
    """`password` for `password.trim()`, `password.value` and `hash(password)`."""
    inner = side.part(0) if side.op is Op.CALL else side
    first = argument(side, 0) if side.op is Op.CALL else None
    if first and _disguises(inner):
        return _bare(first)
    owner = owner_of(inner)
    return _bare(owner) if owner and last_name(inner) in _PLAIN else side


def _disguises(callee: Cursor) -> bool:
    """A library's hash or encoding, or a function of the project that uses one or does its own."""
    function = own_function(callee)
    if function is None:
        return bool(words.is_disguise(last_name(callee)))
    return any(words.is_disguise(word) or word == "charCodeAt" for word in words_in(function))


def _kind_by_name(test: Cursor) -> str:
    return max((words.password_kind(last_name(side)) for side in _sides(test)), default="")


def _may_check(test: Cursor) -> bool:
    """False for a test of presence, of a confirmation, or of a password's strength."""
    sides = _sides(test)
    is_blank = (
        side.op in (Op.NOT, Op.OTHER)
        or is_literal(side, "null", "true", "false")
        or literal_of(side) == ""
        or called_name(side) == "typeof"
        or last_name(side) == "length"
        for side in sides
    )
    return not (
        any(is_blank)
        or any(words.is_second_entry(last_name(side)) for side in sides)
        or any(words.is_form_verdict(last_name(owner_of(side))) for side in sides)
        or _rates_strength(test)
    )


def _rates_strength(test: Cursor) -> bool:
    """Whether all that an equal password earns is a score, or a word such as "weak"."""
    while outer := test.holder(Op.OR):
        test = outer
    branch = test.holder(Op.CHOICE, Op.IF)
    if branch is None or test.index:
        return False
    values = [code for code in branch.part(1).walk() if code.op in (Op.LITERAL, Op.CALL)]
    is_score = bool(values) and all(
        value.op is Op.LITERAL and value.text.isdigit() for value in values
    )
    return is_score or any(
        words.is_form_verdict(w) for w in texts_in(branch.part(1)) if w != "error"
    )


def _judged(test: Cursor, kind: str) -> Comparison | None:
    sides = _sides(test)
    found = [origins(side) for side in sides]
    for side, values, other in zip(sides, found, found[::-1], strict=True):
        if all(literal_of(v.code) or environment_name(v) for v in other):  # Nobody typed it.
            continue
        fixed = [value for value in values if _is_fixed(value, kind)]
        # A field that a "try the demo" button fills in is still what the user types.
        is_typed = any(value.keys[:2] == ("target", "value") for value in values)
        if fixed and not is_typed and not _is_label(side, fixed, sides):
            written = tuple(literal_of(value.code) or "" for value in fixed)
            if any(_is_listed(value.code) for value in fixed):
                return Comparison(test.location, kind, Against.LIST_OF_USERS, written)
            return Comparison(test.location, kind, Against.FIXED, written, _guards_account(test))
        if kind == "code" and any("random" in words_in(value.code) for value in values):
            return Comparison(test.location, kind, Against.MADE_UP)
        if owner_of(side) and words.password_kind(last_name(side)) and _is_stored(values, test):
            return Comparison(test.location, kind, Against.STORED)
    return None


def _is_fixed(value: Value, kind: str) -> bool:
    if name := environment_name(value):
        return is_bundled(value.code.project, name)
    written = literal_of(value.code) or ""
    if len(written) < 3 or value.keys or words.is_blank_password(written):
        return False
    # A plain word is more likely a setting, as in `column.pin === "left"`, and a phrase a label.
    return kind == "password" or not ((written.isalpha() and written.islower()) or " " in written)


def _is_label(side: Cursor, fixed: list[Value], sides: list[Cursor]) -> bool:
    """Such as `Step.Password`, whose value only repeats its name."""
    if any(words.password_kind(last_name(other)) for other in sides if other != side):
        return False
    return any(snake(value.code.text) == snake(last_name(side)) for value in fixed)


def _is_listed(value: Cursor) -> bool:
    """Whether a value is a field of one of several records."""
    record = value.parent.parent if value.parent and value.is_part(Op.FIELD) else None
    return bool(record and record.holder(Op.LIST, Op.FIELD))


def _is_stored(values: list[Value], test: Cursor) -> bool:
    """Whether an account's password was looked up, and not that of a setting being edited."""
    look_ups = [v.code for v in values if v.keys and _LOOK_UP.search(dotted_name(v.code))]
    one_of_many = any(ANY in value.keys for value in values)
    if not (look_ups or one_of_many):
        return False
    tables = (text for look_up in look_ups for text in texts_in(look_up))
    if look_ups and (one_of_many or any(is_about_people(table) for table in tables)):
        return True
    functions = (above for above in test.ancestors() if above.op is Op.FUNCTION)
    context = chain(screens_of(test), *map(labels_of, functions))
    if look_ups:
        return any(map(words.is_entry_check, context))
    return _names_account(test) or any(map(words.is_sign_in, context))


def _names_account(test: Cursor) -> bool:
    """Whether the same function compares an email address or a user's name."""
    scope = test.around(Op.FUNCTION) or [test, *test.ancestors()][-1]
    return scope.noted(_compares_identity)


def _compares_identity(scope: Cursor) -> bool:
    sides = (side for code in scope.walk() if code.op is Op.COMPARE for side in code.parts)
    return any(
        words.is_identity_field(last_name(step)) for side in sides for step in chain_of(side)
    )


def _guards_account(test: Cursor) -> bool:
    is_for_admins = any("admin" in path.lower() for path in screens_of(test))
    return is_for_admins or _names_account(test) or is_said_near(test, _ADMIN)

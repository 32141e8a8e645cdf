"""The code that tells the user that something worked."""

from collections.abc import Iterator
from typing import NamedTuple

from checkyourself.access.browser.actions import REQUEST, Actions
from checkyourself.access.wording import own_function, words_in
from checkyourself.languages.cursor import Cursor, root_of
from checkyourself.languages.ir import Op
from checkyourself.languages.javascript.comments import without_comments
from checkyourself.languages.shapes import (
    arguments_of,
    dotted_name,
    is_literal,
    last_name,
    literal_of,
    texts_in,
)
from checkyourself.project.facts import Project
from checkyourself.project.keywords import Keywords
from checkyourself.project.regex import Regex
from checkyourself.vocabulary import messages

# What the code of a form or a button holds, or a helper that shows its result.
CLAIM_WORDS = Keywords(
    "preventDefault", "setTimeout", "onSubmit", "onClick", "onPress", "toast", "alert("
)
_SHOWN = ("textContent", "innerText", "innerHTML")
# A notice, a flag, or a sentence that is given to a function or an element.
_SIGN = Regex(
    rf"(?i)(?:(?:{messages.NOTICE}|\bshow)[\w.]*(?:\([^;]*?)?|\bset\w*(?:\(\s*.[\w ,!]*)?"
    rf"""|(?:\w\(\s*|(?:{"|".join(_SHOWN)}) ?= ?)["'`][^\n"'`]* )({messages.SUCCESS})""".encode(),
    linear=True,
)
_PAUSE = Regex(rb"new\s+(Promise)\([\s(]*\w+[\s)]*=>[\s{]*setTimeout", linear=True)
_BRACE = Regex(rb"[{}]")
_FUNCTION_HEAD = Regex(rb"(?:=>|function\b[^{}]*)\s*$")
_AFTER_REQUEST = Regex(REQUEST.encode() + rb"|onSuccess|\.then\(")
_MAX_BODY_BYTES = 4000
_MAX_HEAD_BYTES = 80


class Claim(NamedTuple):
    code: Cursor
    # Its words, as in `toast.success(Message sent`.
    said: str


def possible_claims(project: Project, path: str) -> Iterator[Cursor]:
    """The places that may hold one, less those that plainly follow a request."""
    code = without_comments(project.text(path))
    spans = [
        sign.span(1) for sign in _SIGN.finditer(code) if not follows_request(code, sign.start(1))
    ]
    spans += (pause.span(1) for pause in _PAUSE.finditer(code))
    return filter(None, (root_of(project, path).at(*span) for span in spans))


def claims_of(actions: Actions) -> list[Claim]:
    """Its notices and flags or, with none, the sentences that it shows through code of its own."""
    calls = [call.code for call in actions.calls]
    notices = (
        call for call in calls if messages.is_notice(dotted_name(call)) and not _clears(call)
    )
    return _successes(notices) or _successes(filter(_shows_sentence, actions.code()))


def _successes(codes: Iterator[Cursor]) -> list[Claim]:
    claims = (Claim(code, _said(code)) for code in codes)
    return [
        c for c in claims if messages.says_success(c.said) and not messages.says_otherwise(c.said)
    ]


def _said(code: Cursor) -> str:
    callee = "" if own_function(code.part(0)) else dotted_name(code.part(0))
    return f"{callee}({' '.join(word for part in code.parts[1:] for word in words_in(part))}"


def _clears(call: Cursor) -> bool:
    given = arguments_of(call)
    return len(given) == 1 and (is_literal(given[0], "false", "null") or literal_of(given[0]) == "")


def _shows_sentence(code: Cursor) -> bool:
    is_shown = code.op is Op.ASSIGN and last_name(code.part(0)) in _SHOWN
    is_given = code.op is Op.CALL and own_function(code.part(0))
    return bool(is_shown or is_given) and any(" " in text for text in texts_in(code))


def follows_request(code: bytes, offset: int) -> bool:
    """A look at the bytes of the function before the offset, which spares most files a parse."""
    depth = 0
    for brace in reversed(_BRACE.finditer(code, max(0, offset - _MAX_BODY_BYTES), offset)):
        depth += 1 if brace[0] == b"}" else -1
        if depth < 0:
            depth, head = 0, code[max(0, brace.start() - _MAX_HEAD_BYTES) : brace.start()]
            if _FUNCTION_HEAD.search(head):
                line = head.rpartition(b"\n")[2]
                return bool(_AFTER_REQUEST.search(line + code[brace.start() : offset]))
    return False

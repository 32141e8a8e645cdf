"""A refusal whose test is not understood at all. It proves nothing, and can still be missed."""

from collections.abc import Iterator

from checkyourself.dataflow import authorisation, names
from checkyourself.dataflow.effects import Refusal
from checkyourself.dataflow.guards import UNGUARDED, Guard, GuardKind, Guards
from checkyourself.dataflow.state import Interpreter
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import External, Function, Instance, Value
from checkyourself.languages.ir import Node, Op, dotted
from checkyourself.vocabulary import callers, ranks
from checkyourself.vocabulary.checks import is_guard_name
from checkyourself.vocabulary.secrets import is_credential_name

_MAX_LABELS = 8
_OF_OTHERS = frozenset((Source.SETTING, Source.REMOTE, Source.LLM, Source.ERROR))


def denial(
    interp: Interpreter, test: Node, value: Value, known: Guards, refusal: Refusal
) -> Guards:
    """Its subject is the question that it asks, and is empty if that is not about the caller.

    Its names are the constants that the question is asked with. `known` is what the test proves.
    """
    if refusal < Refusal.ERROR:
        return UNGUARDED
    parts = list(_parts(interp, test))
    said = [part.text for part in parts if part.op in (Op.NAME, Op.MEMBER, Op.SAFE_MEMBER)]
    if GuardKind.OWNER in known.kinds and not any(map(callers.is_permission, said)):
        return UNGUARDED
    question = _question(said, value, known, refusal)
    if not question and refusal is not Refusal.DENIED:
        return UNGUARDED
    labels = sorted({label for part in parts for label in _labels(interp, part)})[:_MAX_LABELS]
    if any(map(is_credential_name, said)):
        labels = []  # One may be a password, and they are shown.
    return Guards((frozenset((Guard(GuardKind.DENIAL, tuple(labels), question),)),))


def _parts(interp: Interpreter, node: Node, expands: bool = True) -> Iterator[Node]:
    """Those of the test, and of the expressions that its variables were declared with."""
    yield node
    if node.op is Op.NAME and expands and (declared := interp.frame.last_calls.get(node.text)):
        yield from _parts(interp, declared, expands=False)
    for part in node.parts:
        yield from _parts(interp, part, expands)


def _question(said: list[str], value: Value, known: Guards, refusal: Refusal) -> str:
    sources = {taint.source for taint in value.taints} - {Source.CONSTANT}
    asked = next(filter(callers.is_about_access, said), "")
    names_caller = Source.SESSION in sources or any(map(callers.may_be_caller, said))
    if refusal is not Refusal.DENIED:
        return asked if names_caller else ""
    if asked and (names_caller or not sources <= _OF_OTHERS or not sources):
        return asked
    if (known.plausible and sources) or not names_caller or sources & _OF_OTHERS:
        return ""  # A second look at the session, or a test of something else.
    if unread := next(filter(is_guard_name, said), ""):
        return unread
    about = (name for name in said if not callers.is_self(name) and not callers.may_be_caller(name))
    return next(about, "") if Source.SESSION in sources or "current_user" in said else ""


def _labels(interp: Interpreter, part: Node) -> list[str]:
    if part.op is Op.TEXT:
        return [ranks.shown(part.text)]
    is_plain = part.op is Op.MEMBER and part.parts[0].op is Op.NAME and dotted(part)
    if is_plain and part.parts[0].text[:1].isupper():  # A member of an enum.
        return [part.text]
    if part.op is not Op.NAME or part.text[:1].isupper():
        return []
    value = names.look_up(interp, part.text)
    if isinstance(value, Function | External):
        return []
    if isinstance(value, Instance):
        return [value.name] if callers.is_about_access(value.name) else []
    return [ranks.shown(label) for label in authorisation.labels_in((value,))]

"""Hollow guards: code that was meant to turn strangers away, and refuses nobody.

That it refuses nobody is seen in what it does, and leaves what follows it open whatever it is
called. What it was meant for shows in a made-up user that it puts on the request, or else only in
its name. So a name can add the cause to a finding and raise its severity, and never hides one.
"""

from typing import NamedTuple

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.lattice import implied
from checkyourself.dataflow.state import Interpreter, Mode
from checkyourself.dataflow.taint import Source
from checkyourself.dataflow.values import (
    CALLABLE,
    Data,
    Either,
    Fields,
    Function,
    Literal,
    Object,
    Text,
    Value,
)
from checkyourself.vocabulary import callers
from checkyourself.vocabulary.checks import is_strict_guard_name

_MAY_CHECK = (
    *(Action.GUARD, Action.PRESENCE_TEST, Action.HOLLOW_GUARD),
    *(Action.PASSWORD_TEST, Action.STATE_TEST, Action.OPAQUE),
)


class Before(NamedTuple):
    """The interpreter as it was at a call."""

    effects: int
    denials: int
    attached: Fields

    @classmethod
    def of(cls, interp: Interpreter) -> "Before":
        return cls(len(interp.effects), interp.denials, interp.attached)


def note(interp: Interpreter, function: Function, before: Before, value: Value) -> None:
    """Records a function that has just run, if it is a hollow guard."""
    if interp.guards or interp.mode is not Mode.OPEN or interp.denials > before.denials:
        return
    if not (is_strict_guard_name(function.name) or _makes_up_user(before, interp.attached)):
        return
    if any(e.guards or e.action in _MAY_CHECK for e in interp.effects[before.effects :]):
        return
    if not _may_be_verdict(function, value):
        interp.record(Action.HOLLOW_GUARD, function.name or "middleware", function.closure.site)


def _makes_up_user(before: Before, attached: Fields) -> bool:
    if attached is before.attached:
        return False
    added = (field for field in attached if field not in before.attached)
    users = (user for name, user in added if name in callers.NAMES and isinstance(user, Object))
    return any(
        not user.taints and isinstance(part, Text | Literal) and part.text != "null"
        for user in users
        for key, part in user.fields
        if key in callers.IDENTIFIERS
    )


def _may_be_verdict(function: Function, value: Value) -> bool:
    """It answers a question about something that it was given, or that it looked up."""
    if value.comes_from(Source.ROW, Source.OPAQUE, Source.REMOTE):
        return True
    if isinstance(value, Data) and function.name.startswith("is"):
        return True
    return bool(implied(value, True) or implied(value, False)) or isinstance(
        value, (Either, *CALLABLE)
    )

"""Passport."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Admits, Call, Library, Middleware, Model
from checkyourself.dataflow.sources import session
from checkyourself.dataflow.state import Mode
from checkyourself.dataflow.values import CALLABLE, NONE, UNKNOWN, External, Value


def _passport(call: Call) -> Value | None:
    """With a callback, it is the callback that decides."""
    done = call.arguments[-1] if call.arguments else NONE
    if not isinstance(done, CALLABLE) or call.interp.mode is Mode.SETUP:
        return None
    call.record(Action.GUARD)
    call.perhaps(done, UNKNOWN, session(), UNKNOWN)
    return External("passport.authenticate")


LIBRARY = Library(
    "import passport from 'passport'",
    Model(
        "authenticate",
        _passport,
        "passport.authenticate('jwt', (error, found) => found)",
        "guard !passed:unconfirmed",
    ),
    Middleware(
        "**.authenticate", Admits.SIGNED_IN, "passport.authenticate('jwt')", "passed:sign-in"
    ),
    Middleware("initialize session", Admits.ANYONE, "passport.initialize()", "!guard"),
)

"""Sign-in for Flask."""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware, Model
from checkyourself.dataflow.sources import session
from checkyourself.libraries import minting, sessions

LIBRARY = Library(
    "from flask_login import current_user, login_required, login_user",
    Attribute(
        "**.current_user",
        lambda _: sessions.always_there(session("user")),
        "current_user",
        "gives:Session !if:sign-in",
    ),
    Middleware("**.{,fresh_}login_required", Admits.SIGNED_IN, "login_required", "passed:sign-in"),
    Model("**.login_user", minting.signs_in(0), "login_user(user)", "sign-in"),
)

"""Sign-in for Flask."""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware
from checkyourself.dataflow.sources import session
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from flask_login import current_user, login_required",
    Attribute(
        "**.current_user",
        lambda _: sessions.always_there(session("user")),
        "current_user",
        "gives:Session !if:sign-in",
    ),
    Middleware("**.{,fresh_}login_required", Admits.SIGNED_IN, "login_required", "passed:sign-in"),
)

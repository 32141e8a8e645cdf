"""Sign-in and roles for Flask."""

from checkyourself.dataflow.models import Admits, Attribute, Library, Middleware
from checkyourself.dataflow.sources import session
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from flask_security import current_user, roles_required",
    Attribute(
        "current_user",
        lambda _: sessions.always_there(session("user")),
        "current_user",
        "gives:Session !if:sign-in",
    ),
    Middleware(
        "**.{login,auth,auth_token,http_auth}_required **.{roles,permissions}_{required,accepted}",
        Admits.SIGNED_IN,
        "roles_required('admin')",
        "passed:sign-in passed:permission",
    ),
)

"""HTTP authentication for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from flask_httpauth import HTTPBasicAuth",
    Model(
        "*.current_user",
        sessions.read,
        "HTTPBasicAuth().current_user()",
        "if:sign-in !passed:sign-in",
    ),
    Middleware(
        "*.login_required", Admits.SIGNED_IN, "HTTPBasicAuth().login_required", "passed:sign-in"
    ),
)

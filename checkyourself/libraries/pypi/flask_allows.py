"""Requirements of the caller, for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.dataflow.shapes import list_of
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from flask_allows import Allows, Or, Permission",
    Model("Permission", sessions.permitted, "Permission(rule, identity=user)", "if:permission"),
    Model("And Or", lambda call: list_of(call.arguments), "Or('a', 'b')", "gives:List"),
    Middleware(
        "**.{requires,guard_entire}", Admits.SIGNED_IN, "Allows().requires(rule)", "passed:sign-in"
    ),
)

"""Requirements of the caller, for Flask."""

from functools import reduce

from checkyourself.dataflow.authorisation import requirement
from checkyourself.dataflow.guards import UNGUARDED, Guards, meet_all
from checkyourself.dataflow.lattice import condition
from checkyourself.dataflow.models import Admits, Call, Library, Middleware, Model
from checkyourself.dataflow.values import Value
from checkyourself.libraries import sessions


def _combined(call: Call) -> Value:
    parts = [requirement(argument) for argument in call.arguments] or [UNGUARDED]
    needed = meet_all(parts) if call.method == "Or" else reduce(Guards.plus, parts)
    return condition(needed, UNGUARDED)


LIBRARY = Library(
    "from flask_allows import Allows, Or, Permission",
    Model("Permission", sessions.permitted, "Permission(rule, identity=user)", "if:permission"),
    Model("And Or", _combined, "Or('a', 'b')", "if:permission"),
    Middleware(
        "**.{requires,guard_entire}", Admits.SIGNED_IN, "Allows().requires(rule)", "passed:sign-in"
    ),
)

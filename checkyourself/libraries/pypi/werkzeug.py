"""The toolkit under Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, responses, sessions

LIBRARY = Library(
    "from werkzeug import exceptions, security, utils",
    Model("**.abort", responses.throw, "exceptions.abort(403)", "throws"),
    Model("**.secure_filename", builtins.typed, "utils.secure_filename(input.name)", "gives:typed"),
    Model(
        "**.check_password_hash",
        sessions.password,
        "security.check_password_hash(stored, input.password)",
        "if:token",
    ),
)

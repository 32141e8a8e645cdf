"""The toolkit under Flask."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import derived, written
from checkyourself.dataflow.taint import Source, taint
from checkyourself.dataflow.values import Data, Value
from checkyourself.libraries import builtins, responses, sessions
from checkyourself.vocabulary.accounts import is_fast_hash


def _hashed(call: Call) -> Value | None:
    """Older versions take a plain digest as a method."""
    method = written(call.pick("method|1"))
    taints = derived(call.arguments) | taint(Source.OPAQUE, method)
    return Data(taints=taints) if is_fast_hash(method) else None


LIBRARY = Library(
    "from werkzeug import exceptions, security, utils",
    Model("**.abort", responses.throw, "exceptions.abort(403)", "throws"),
    Model("**.secure_filename", builtins.typed, "utils.secure_filename(input.name)", "gives:typed"),
    Model(
        "**.generate_password_hash",
        _hashed,
        "security.generate_password_hash(input.password, method='md5')",
        "gives:Data",
    ),
    Model(
        "**.check_password_hash",
        sessions.password,
        "security.check_password_hash(stored, input.password)",
        "if:token",
    ),
)

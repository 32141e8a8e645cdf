"""What Python offers with no import."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.shapes import made_from, primary
from checkyourself.dataflow.values import List, Session, Value
from checkyourself.libraries import builtins, externals, schemas, sinks


def _getattr(call: Call) -> Value:
    key = call.argument(1).constant
    return call.interp.member(call.argument(0), key) if key else made_from(call.argument(0))


def _length(call: Call) -> Value:
    listed = isinstance(primary(call.argument(0)), List)
    return call.interp.member(call.argument(0), "length") if listed else builtins.typed(call)


def _hasattr(call: Call) -> Value:
    return _getattr(call) if isinstance(call.argument(0), Session) else externals.opaque(call)


def _is_instance(call: Call) -> Value:
    schemas.note_typed(call, call.argument(0))
    return externals.opaque(call)


LIBRARY = Library(
    "",
    Model("str", builtins.as_text, "str(input.name)", "gives:input validation"),
    Model("isinstance", _is_instance, "isinstance(input.name, str)", "validation"),
    Model("bool", builtins.truth_of, "bool(user)", "if:sign-in"),
    Model(
        "dict list tuple sorted set frozenset",
        builtins.unchanged,
        "list(input.names)",
        "gives:input",
    ),
    Model("int float round abs min max sum", builtins.typed, "int(input.id)", "gives:typed"),
    Model("len", _length, "len(input.name)", "gives:typed"),
    Model("getattr", _getattr, "getattr(input, 'name')", "gives:input"),
    Model("hasattr", _hasattr, "hasattr(user, 'id')", "if:sign-in"),
    Model("setattr", builtins.assigned, "setattr(input, 'name', 1)", "gives:input"),
    Model("eval exec", sinks.reaching(Action.EVAL), "eval(input.code)", "eval text=input"),
    Model("open", sinks.open_file, "open(input.path)", "file text=input"),
    Model("print", externals.harmless, "print(input)", "!opaque !gives:opaque"),
)

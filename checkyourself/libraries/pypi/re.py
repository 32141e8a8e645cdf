"""Regular expressions."""

from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import Pattern, Value
from checkyourself.libraries import builtins, cleaning


def _sub(call: Call) -> Value:
    source = call.argument(0).constant
    is_global = not call.pick("count|3")
    pattern = Pattern(source) if source else call.argument(0)
    return cleaning.replaced(call.argument(2), pattern, call.argument(1), is_global)


LIBRARY = Library(
    "import re",
    Model("compile", builtins.regex, "re.compile('^a')", "gives:Pattern"),
    Model(
        "match search fullmatch",
        lambda call: builtins.matches(call, call.argument(0), call.argument(1)),
        "re.match('^a$', input.name)",
        "value-test pattern",
    ),
    Model(
        "sub",
        _sub,
        "re.sub('[^a-z]', '', input.name)",
        "gives:typed",
    ),
)

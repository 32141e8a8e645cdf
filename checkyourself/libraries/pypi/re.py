"""Regular expressions."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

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
        lambda call: builtins.replaced(call.argument(2), call.argument(0)),
        "re.sub('[^a-z]', '', input.name)",
        "gives:typed",
    ),
)

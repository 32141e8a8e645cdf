"""JSON."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import json",
    Model("dumps", builtins.unchanged, "json.dumps(input)", "gives:input"),
    Model("loads", builtins.parsed, "json.loads(input.text)", "gives:input"),
)

"""Base 64."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import base64",
    Model("*decode", builtins.unchanged, "base64.b64decode(input.text)", "gives:input"),
)

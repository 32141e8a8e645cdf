"""Comparing secrets."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import secrets",
    Model(
        "compare_digest",
        builtins.compared,
        "secrets.compare_digest(input.key, key)",
        "value-test equals",
    ),
)

"""Node's assertions."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import assert from 'node:assert'",
    Model("default ok strict strict.ok", builtins.asserted, "assert(user)", "passed:sign-in"),
)

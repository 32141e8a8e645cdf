"""API docs for oRPC."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { oo } from '@orpc/openapi'",
    Model("oo.spec", builtins.unchanged, "oo.spec(input)", "gives:input"),
)

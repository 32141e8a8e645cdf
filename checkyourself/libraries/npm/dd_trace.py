"""Tracing."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import tracer from 'dd-trace'",
    Model("**", externals.harmless, "tracer.setUser(user)", "!opaque !gives:opaque"),
)

"""Tracing."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "from ddtrace import tracer",
    Model("**", externals.harmless, "tracer.set_tags(input)", "!opaque !gives:opaque"),
    Middleware("**", Admits.ANYONE, "tracer.wrap()", "!guard"),
)

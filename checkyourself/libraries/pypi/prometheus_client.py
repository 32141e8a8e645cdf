"""Metrics."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "from prometheus_client import Summary",
    Model(
        "**", externals.harmless, "Summary('a', 'b').observe(input.size)", "!opaque !gives:opaque"
    ),
    Middleware("**", Admits.ANYONE, "Summary('a', 'b').time()", "!guard"),
)

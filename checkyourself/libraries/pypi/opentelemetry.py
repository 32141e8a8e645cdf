"""Tracing."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "from opentelemetry import trace",
    Model(
        "**",
        externals.harmless,
        "trace.get_current_span().set_attribute('id', input.id)",
        "!opaque !gives:opaque",
    ),
)

"""Tracing."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { trace } from '@opentelemetry/api'",
    Model(
        "**",
        externals.harmless,
        "trace.getActiveSpan().setAttribute('id', input.id)",
        "!opaque !gives:opaque",
    ),
)

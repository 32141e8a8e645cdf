"""Tracing."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import newrelic from 'newrelic'",
    Model("**", externals.harmless, "newrelic.noticeError(input)", "!opaque !gives:opaque"),
)

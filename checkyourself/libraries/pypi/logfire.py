"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import logfire",
    Model("**", externals.harmless, "logfire.info('a', body=input)", "!opaque !gives:opaque"),
)

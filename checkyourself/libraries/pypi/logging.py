"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import logging",
    Model("**", externals.harmless, "logging.getLogger().info(input)", "!opaque !gives:opaque"),
)

"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "from loguru import logger",
    Model("**", externals.harmless, "logger.info(input)", "!opaque !gives:opaque"),
)

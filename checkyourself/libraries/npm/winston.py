"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import winston from 'winston'",
    Model("**", externals.harmless, "winston.createLogger().info(input)", "!opaque !gives:opaque"),
)

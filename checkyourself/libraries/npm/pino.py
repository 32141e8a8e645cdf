"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import pino from 'pino'",
    Model("**", externals.harmless, "pino().child({ user }).info(input)", "!opaque !gives:opaque"),
)

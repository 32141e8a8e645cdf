"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import bunyan from 'bunyan'",
    Model("**", externals.harmless, "bunyan.createLogger({}).info(input)", "!opaque !gives:opaque"),
)

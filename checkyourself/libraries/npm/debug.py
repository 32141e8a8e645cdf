"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import debug from 'debug'",
    Model("**", externals.harmless, "debug('app')(input)", "!opaque !gives:opaque"),
)

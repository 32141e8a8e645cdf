"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { log } from 'next-axiom'",
    Model("**", externals.harmless, "log.info(input)", "!opaque !gives:opaque"),
)

"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { consola } from 'consola'",
    Model("**", externals.harmless, "consola.info(input)", "!opaque !gives:opaque"),
)

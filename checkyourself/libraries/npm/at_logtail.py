"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { Logtail } from '@logtail/node'",
    Model(
        "**",
        externals.harmless,
        "new Logtail(process.env.LOG_TOKEN).info(input)",
        "!opaque !gives:opaque",
    ),
)

"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { Axiom } from '@axiomhq/js'",
    Model(
        "**",
        externals.harmless,
        "new Axiom({ token: process.env.LOG_TOKEN }).ingest('a', input)",
        "!opaque !gives:opaque",
    ),
)

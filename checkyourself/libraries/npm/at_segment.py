"""Analytics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { Analytics } from '@segment/analytics-node'",
    Model(
        "**",
        externals.harmless,
        "new Analytics({ writeKey: process.env.SEGMENT_KEY }).track(input)",
        "!opaque !gives:opaque",
    ),
)

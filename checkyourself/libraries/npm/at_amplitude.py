"""Analytics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { track } from '@amplitude/analytics-node'",
    Model("**", externals.harmless, "track('a', input)", "!opaque !gives:opaque"),
)

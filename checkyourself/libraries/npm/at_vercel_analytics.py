"""Analytics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { track } from '@vercel/analytics/server'",
    Model("**", externals.harmless, "track('a', input)", "!opaque !gives:opaque"),
)

"""Analytics and feature flags. A flag is no guard."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import posthog",
    Model(
        "**", externals.harmless, "posthog.capture('a', properties=input)", "!opaque !gives:opaque"
    ),
)

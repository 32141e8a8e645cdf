"""Analytics and feature flags. A flag is no guard."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { PostHog } from 'posthog-node'",
    Model(
        "**",
        externals.harmless,
        "new PostHog(process.env.POSTHOG_KEY).capture(input)",
        "!opaque !gives:opaque",
    ),
)

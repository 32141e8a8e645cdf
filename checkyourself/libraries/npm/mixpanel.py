"""Analytics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import Mixpanel from 'mixpanel'",
    Model(
        "**",
        externals.harmless,
        "Mixpanel.init(process.env.MIXPANEL_TOKEN).track('a', input)",
        "!opaque !gives:opaque",
    ),
)

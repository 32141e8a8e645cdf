"""Analytics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "from mixpanel import Mixpanel",
    Model(
        "**", externals.harmless, "Mixpanel(token).track(user, 'a', input)", "!opaque !gives:opaque"
    ),
)

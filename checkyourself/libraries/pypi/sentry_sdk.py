"""An error tracker."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import sentry_sdk",
    Model("**", externals.harmless, "sentry_sdk.set_user(user)", "!opaque !gives:opaque"),
)

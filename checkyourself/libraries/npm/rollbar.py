"""An error tracker."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import Rollbar from 'rollbar'",
    Model(
        "**",
        externals.harmless,
        "new Rollbar({ accessToken: process.env.ROLLBAR_TOKEN }).error(input)",
        "!opaque !gives:opaque",
    ),
)

"""An error tracker."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import rollbar",
    Model("**", externals.harmless, "rollbar.report_message(input)", "!opaque !gives:opaque"),
)

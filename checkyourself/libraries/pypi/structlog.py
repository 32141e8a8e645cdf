"""A logger."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import structlog",
    Model(
        "**",
        externals.harmless,
        "structlog.get_logger().bind(user=user).info(input)",
        "!opaque !gives:opaque",
    ),
)

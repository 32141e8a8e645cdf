"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import ky from 'ky'",
    Model(
        "default get post put patch delete head",
        services.fetch,
        "ky.get(input.link)",
        "fetch url=input",
    ),
)

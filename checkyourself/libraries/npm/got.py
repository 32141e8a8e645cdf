"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import got from 'got'",
    Model(
        "default get post put patch delete head",
        services.fetch,
        "got(input.link)",
        "fetch url=input",
    ),
)

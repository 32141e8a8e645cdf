"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import superagent from 'superagent'",
    Model(
        "default get post put patch delete head",
        services.fetch,
        "superagent.get(input.link)",
        "fetch url=input",
    ),
)

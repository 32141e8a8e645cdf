"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import * as undici from 'undici'",
    Model("fetch request", services.fetch, "undici.request(input.link)", "fetch url=input"),
)

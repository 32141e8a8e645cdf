"""An HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { ofetch } from 'ofetch'",
    Model("ofetch $fetch", services.fetch, "ofetch(input.link)", "fetch url=input"),
)

"""`fetch` for older Node."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import get from 'node-fetch'",
    Model("default", services.fetch, "get(input.link)", "fetch url=input"),
)

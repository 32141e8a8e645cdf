"""Node's HTTP client."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import client from 'node:http'",
    Model("get request", services.fetch, "client.get(input.link)", "fetch url=input"),
)

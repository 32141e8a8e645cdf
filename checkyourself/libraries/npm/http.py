"""Node's HTTP client and server."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers, services

LIBRARY = Library(
    "import client from 'node:http'",
    Model("createServer", routers.serve, "client.createServer(() => null)", "gives:Data"),
    Model("get request", services.fetch, "client.get(input.link)", "fetch url=input"),
)

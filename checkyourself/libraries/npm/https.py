"""Node's HTTPS client and server."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import http

LIBRARY = Library(
    "import client from 'node:https'",
    *http.LIBRARY.models,
)

"""Node's HTTPS client."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import http

LIBRARY = Library(
    "import client from 'node:https'",
    *http.LIBRARY.models,
)

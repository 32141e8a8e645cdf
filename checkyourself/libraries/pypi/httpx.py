"""An HTTP client."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import requests

LIBRARY = Library(
    "import httpx as client",
    *requests.LIBRARY.models,
)

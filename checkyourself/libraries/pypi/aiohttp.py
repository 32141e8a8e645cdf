"""An HTTP client."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import requests

LIBRARY = Library(
    "from aiohttp import ClientSession\nclient = ClientSession()",
    *requests.LIBRARY.models,
)

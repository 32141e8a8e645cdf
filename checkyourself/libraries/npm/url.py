"""Node's URLs."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import requests

LIBRARY = Library(
    "import { URL } from 'node:url'",
    Model("URL parse", requests.url, "new URL(input.link)", "gives:input"),
)

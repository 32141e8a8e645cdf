"""A reader of a request's body."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import requests

LIBRARY = Library(
    "import getRawBody from 'raw-body'",
    Model("default", requests.raw_body, "getRawBody(request)", "gives:input"),
)

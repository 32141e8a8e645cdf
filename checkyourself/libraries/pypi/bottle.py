"""Bottle's request."""

from checkyourself.dataflow.models import Attribute, Library
from checkyourself.dataflow.values import REQUEST

LIBRARY = Library(
    "import bottle",
    Attribute("request", lambda _: REQUEST, "bottle.request.json", "gives:input"),
)

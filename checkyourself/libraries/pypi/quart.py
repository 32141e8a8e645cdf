"""Flask's API, for asyncio."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import flask

LIBRARY = Library(
    "import quart as flask",
    *flask.LIBRARY.models,
)

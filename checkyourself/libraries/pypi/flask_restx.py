"""Resources for Flask."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import flask_restful

LIBRARY = Library(
    "import flask_restx as api",
    *flask_restful.LIBRARY.models,
)

"""Requirements of the caller, for Flask."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import flask_allows

LIBRARY = Library(
    "from flask_allows2 import Allows, Or, Permission",
    *flask_allows.LIBRARY.models,
)

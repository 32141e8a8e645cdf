"""The older name of Flask-RESTX."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import flask_restx

LIBRARY = Library("import flask_restplus as api", *flask_restx.LIBRARY.models)

"""Resources for Flask."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers
from checkyourself.libraries.pypi import flask_restful

LIBRARY = Library(
    "import flask_restx as api",
    Model("Namespace", routers.resources, "api.Namespace('a')", "gives:Router"),
    *flask_restful.LIBRARY.models,
)

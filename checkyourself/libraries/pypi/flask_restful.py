"""Resources for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import responses, routers

LIBRARY = Library(
    "import flask_restful as api",
    Model("Api", routers.resources, "api.Api()", "gives:Router"),
    Model("**.abort", responses.throw, "api.abort(401)", "throws"),
    Middleware("**.marshal_with*", Admits.ANYONE, "api.marshal_with({})", "!guard"),
)

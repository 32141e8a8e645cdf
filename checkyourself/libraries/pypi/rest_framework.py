"""Django REST framework."""

from checkyourself.dataflow.models import Admits, Attribute, Call, Library, Middleware, Model
from checkyourself.dataflow.shapes import list_of, text
from checkyourself.dataflow.values import UNKNOWN, Value
from checkyourself.libraries import requests, responses, routers


def _permissions(call: Call) -> Value | None:
    """`super().get_permissions()` gives those that the view has just chosen, if it has."""
    return call.interp.variables.get("self", UNKNOWN).field("permission_classes")


LIBRARY = Library(
    "from rest_framework import decorators, permissions, response, views\nfrom "
    "rest_framework import routers",
    Model(
        "**.*Router",
        routers.Makes("Django REST framework"),
        "routers.DefaultRouter()",
        "gives:Router",
    ),
    Model("**.dispatch", requests.dispatch, "views.APIView().dispatch(request)", "next"),
    Model(
        "**.get_permissions",
        _permissions,
        "self = {'permission_classes': []}\nviews.APIView().get_permissions()",
        "gives:List",
    ),
    Model("**.Response", responses.respond, "response.Response(status=401)", "gives:Response"),
    Attribute(
        "permissions.SAFE_METHODS",
        lambda _: list_of(tuple(map(text, ("GET", "HEAD", "OPTIONS")))),
        "permissions.SAFE_METHODS",
        "gives:List",
    ),
    Middleware(
        "**.authentication_classes",
        Admits.ANYONE,
        "decorators.authentication_classes([])",
        "!guard",
    ),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "decorators.api_view(['GET'])", "!guard"),
)

"""API docs for Django REST framework."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from drf_yasg.utils import swagger_auto_schema",
    Middleware("**", Admits.ANYONE, "swagger_auto_schema()", "!guard"),
)

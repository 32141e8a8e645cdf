"""API docs for Django REST framework."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from drf_spectacular.utils import extend_schema",
    Middleware("**", Admits.ANYONE, "extend_schema()", "!guard"),
)

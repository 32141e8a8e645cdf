"""Pydantic's decorators. Its models are in `forms`."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import pydantic",
    Middleware("**", Admits.ANYONE, "pydantic.computed_field", "!guard"),
)

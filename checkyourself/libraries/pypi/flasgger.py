"""API docs for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from flasgger import swag_from",
    Middleware("**", Admits.ANYONE, "swag_from('a.yml')", "!guard"),
)

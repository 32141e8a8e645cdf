"""Context managers."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import contextlib",
    Middleware("**", Admits.ANYONE, "contextlib.contextmanager", "!guard"),
)

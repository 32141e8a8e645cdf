"""Between sync and async code."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from asgiref import sync",
    Middleware("**", Admits.ANYONE, "sync.sync_to_async", "!guard"),
)

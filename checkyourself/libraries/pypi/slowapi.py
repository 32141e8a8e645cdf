"""Rate limits for FastAPI."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from slowapi.middleware import SlowAPIMiddleware",
    Middleware("**", Admits.ANYONE, "SlowAPIMiddleware", "!guard"),
)

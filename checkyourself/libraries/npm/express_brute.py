"""Rate limits."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import ExpressBrute from 'express-brute'",
    Middleware(
        "prevent getMiddleware",
        Admits.WITHIN_LIMIT,
        "new ExpressBrute(store).prevent",
        "rate-limit !guard",
    ),
)

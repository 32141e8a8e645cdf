"""The server under Nuxt. Its readers are in `untraced`, since Nuxt needs no import of them."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import { fromNodeMiddleware } from 'h3'",
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "fromNodeMiddleware", "!guard"),
)

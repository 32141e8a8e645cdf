"""A request logger."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "import morgan from 'morgan'",
    Middleware("**", Admits.ANYONE, "morgan('dev')", "!guard"),
)

"""Requirements of the caller, for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from flask_allows import Allows",
    Middleware("**.requires", Admits.SIGNED_IN, "Allows().requires(rule)", "passed:sign-in"),
)

"""Permissions for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware

LIBRARY = Library(
    "from flask_principal import Permission",
    Middleware("**.require", Admits.SIGNED_IN, "Permission(need).require()", "passed:sign-in"),
)

"""Permissions for Flask."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import sessions

LIBRARY = Library(
    "from flask_principal import Permission",
    Model("Permission.can", sessions.permitted, "Permission(need).can()", "if:permission"),
    Middleware("**.require", Admits.SIGNED_IN, "Permission(need).require()", "passed:sign-in"),
)

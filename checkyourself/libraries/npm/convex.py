"""Convex's router for HTTP."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { httpRouter } from 'convex/server'",
    Model("server.httpRouter", routers.Makes("Convex"), "httpRouter()", "gives:Router"),
)

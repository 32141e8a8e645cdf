"""A router for Express."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import Router from 'express-promise-router'",
    Model("default", routers.Makes("Express"), "Router()", "gives:Router"),
)

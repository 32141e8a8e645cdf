"""A router for Koa."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import Router from 'koa-router'",
    Model("default Router", routers.Makes("Koa"), "new Router()", "gives:Router"),
)

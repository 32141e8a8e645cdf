"""Koa."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import Koa from 'koa'",
    Model("default", routers.Makes("Koa"), "new Koa()", "gives:Router"),
)

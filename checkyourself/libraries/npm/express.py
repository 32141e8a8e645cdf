"""Express's routers, and its own middleware."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import express from 'express'",
    Model("default Router", routers.Makes("Express"), "express.Router()", "gives:Router"),
    Middleware("**", Admits.ANYONE_UNLESS_NAMED, "express.urlencoded()", "!guard"),
)

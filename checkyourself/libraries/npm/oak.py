"""Koa's API for Deno."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { Router } from 'https://deno.land/x/oak/mod.ts'",
    Model("Application Router", routers.Makes("Koa"), "new Router()", "gives:Router"),
)

"""Deno's standard server."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { serve } from 'jsr:@std/http@0.224.0/server'",
    Model("**.serve", routers.serve, "serve(() => null)", "gives:Data"),
)

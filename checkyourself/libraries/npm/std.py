"""Deno's standard library."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { serve } from 'https://deno.land/std@0.224.0/http/server.ts'",
    Model("http.**.serve", routers.serve, "serve(() => null)", "gives:Data"),
)

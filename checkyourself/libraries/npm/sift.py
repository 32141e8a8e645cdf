"""A server for Deno."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { serve } from 'https://deno.land/x/sift/mod.ts'",
    Model("serve", routers.serve, "serve(() => null)", "gives:Data"),
)

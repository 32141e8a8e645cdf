"""Astro's middleware."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import routers

LIBRARY = Library(
    "import { sequence } from 'astro:middleware'",
    Model("sequence", routers.kept, "sequence(first, second)", "gives:External !gives:opaque"),
)

"""Rate limits."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import arcjet from '@arcjet/next'",
    Model("**.protect", services.limit, "arcjet({}).protect(request)", "rate-limit gives:remote"),
)

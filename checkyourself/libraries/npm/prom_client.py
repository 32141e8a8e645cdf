"""Metrics."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { Counter } from 'prom-client'",
    Model("**", externals.harmless, "new Counter({}).inc(input)", "!opaque !gives:opaque"),
)

"""Server actions with middleware."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import procedures

LIBRARY = Library(
    "import { createSafeActionClient } from 'next-safe-action'",
    Model(
        "createSafeActionClient createMiddleware",
        procedures.builder_of,
        "createSafeActionClient()",
        "gives:Procedure",
    ),
)

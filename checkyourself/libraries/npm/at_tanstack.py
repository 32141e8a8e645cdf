"""TanStack Start's server functions."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import procedures

LIBRARY = Library(
    "import { createServerFn } from '@tanstack/react-start'",
    Model(
        "**.{createServerFn,createMiddleware}",
        procedures.builder_of,
        "createServerFn()",
        "gives:Procedure",
    ),
)

"""tRPC."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins, procedures

LIBRARY = Library(
    "import { initTRPC } from '@trpc/server'\nconst t = initTRPC.create()",
    Model(
        "**.procedure.* **.middleware",
        procedures.builder_of,
        "t.procedure.query(() => null)",
        "gives:Procedure",
    ),
    Model("**.router", builtins.unchanged, "t.router(input)", "gives:input"),
)

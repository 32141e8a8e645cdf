"""oRPC."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import procedures

LIBRARY = Library(
    "import { os } from '@orpc/server'",
    Model("os.*.** implement", procedures.builder_of, "os.handler(() => null)", "gives:Procedure"),
)

"""Server actions with middleware."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import procedures

LIBRARY = Library(
    "import { createServerAction } from 'zsa'",
    Model("createServerAction", procedures.builder_of, "createServerAction()", "gives:Procedure"),
)

"""API docs. Decorators such as `ApiBearerAuth` only describe."""

from checkyourself.dataflow.models import Admits, Library, Middleware, Model
from checkyourself.libraries import externals

LIBRARY = Library(
    "import { ApiBearerAuth, ApiTags } from '@nestjs/swagger'",
    Model("**", externals.harmless, "ApiTags(input)", "!opaque !gives:opaque"),
    Middleware("**", Admits.ANYONE, "ApiBearerAuth()", "!guard"),
)

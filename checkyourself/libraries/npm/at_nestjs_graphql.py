"""GraphQL for NestJS."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import builtins

LIBRARY = Library(
    "import { GqlExecutionContext } from '@nestjs/graphql'",
    Model(
        "GqlExecutionContext.create",
        builtins.unchanged,
        "GqlExecutionContext.create(request).body",
        "gives:input",
    ),
)

"""Rate limits for NestJS. Its guard asks nobody who they are."""

from checkyourself.dataflow.effects import Action
from checkyourself.dataflow.models import Call, Library, Model
from checkyourself.dataflow.values import TRUE, Value
from checkyourself.libraries import externals


def _admit(call: Call) -> Value:
    call.record(Action.RATE_LIMIT)
    return TRUE


LIBRARY = Library(
    "import { ThrottlerGuard } from '@nestjs/throttler'",
    Model("ThrottlerGuard", externals.harmless, "new ThrottlerGuard()", "!guard"),
    Model(
        "ThrottlerGuard.{canActivate,handleRequest}",
        _admit,
        "new ThrottlerGuard().canActivate(request)",
        "rate-limit !guard gives:Literal",
    ),
)

"""Rate limits."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { Ratelimit } from '@upstash/ratelimit'",
    Model(
        "**.limit",
        services.limit,
        "new Ratelimit({}).limit(input.id)",
        "rate-limit gives:remote",
        is_async=True,
    ),
)

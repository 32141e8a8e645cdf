"""Rate limits."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import services

LIBRARY = Library(
    "import { RateLimiterMemory } from 'rate-limiter-flexible'",
    Model(
        "**.consume",
        services.limit,
        "new RateLimiterMemory({}).consume(input.id)",
        "rate-limit gives:remote",
    ),
)

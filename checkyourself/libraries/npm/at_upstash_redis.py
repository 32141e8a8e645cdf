"""Redis at Upstash."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import ioredis

LIBRARY = Library(
    "import { Redis } from '@upstash/redis'\nconst redis = new Redis({ token: "
    "process.env.REDIS_TOKEN })",
    *ioredis.LIBRARY.models,
)

"""Redis at Vercel."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.npm import ioredis

LIBRARY = Library(
    "import { createClient } from '@vercel/kv'\nconst redis = createClient({ token: "
    "process.env.KV_TOKEN })",
    *ioredis.LIBRARY.models,
)

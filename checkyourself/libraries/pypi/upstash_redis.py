"""Redis at Upstash."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import redis

LIBRARY = Library(
    "import os\nfrom upstash_redis import Redis\nredis = Redis(token=os.environ['REDIS_TOKEN'])",
    *redis.LIBRARY.models,
)

"""Redis for Flask."""

from checkyourself.dataflow.models import Library
from checkyourself.libraries.pypi import redis

LIBRARY = Library(
    "import os\nfrom flask_redis import FlaskRedis\nredis = "
    "FlaskRedis(password=os.environ['REDIS_PASSWORD'])",
    *redis.LIBRARY.models,
)

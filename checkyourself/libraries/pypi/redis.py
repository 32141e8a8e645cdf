"""Redis."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals, redis

LIBRARY = Library(
    "import os\nfrom redis import Redis\nredis = Redis(password=os.environ['REDIS_PASSWORD'])",
    Model(
        "**.{delete,unlink,getdel,hdel}",
        redis.delete,
        "redis.delete(f'notes:{input.id}')",
        "delete notes id=input",
    ),
    Model(
        "**.{set,setex,psetex,getset,mset,hset,hmset}",
        redis.overwrite,
        "redis.set(f'notes:{input.id}', input.text)",
        "update notes id=input",
    ),
    Model("**.{flushall,flushdb}", redis.flush, "redis.flushall()", "delete Redis"),
    Model(
        "**.{eval,evalsha,execute_command}", externals.opaque, "redis.eval(input.script)", "opaque"
    ),
    Model("**", externals.plain, "redis.incr(f'views:{input.id}')", "!opaque"),
)

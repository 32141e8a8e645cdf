"""Redis."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals, redis

LIBRARY = Library(
    "import Redis from 'ioredis'\nconst redis = new Redis(process.env.REDIS_URL)",
    Model(
        "**.{del,unlink,getdel,hdel}",
        redis.delete,
        "redis.del(`notes:${input.id}`)",
        "delete notes id=input",
    ),
    Model(
        "**.{set,setex,psetex,getset,mset,hset,hmset}",
        redis.overwrite,
        "redis.set(`notes:${input.id}`, input.text)",
        "update notes id=input",
    ),
    Model("**.{flushall,flushdb}", redis.flush, "redis.flushall()", "delete Redis"),
    Model("**.{eval,evalsha,call}", externals.opaque, "redis.eval(input.script)", "opaque"),
    Model("**", externals.plain, "redis.incr(`views:${input.id}`)", "!opaque"),
)

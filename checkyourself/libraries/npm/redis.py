"""Redis."""

from checkyourself.dataflow.models import Library, Model
from checkyourself.libraries import externals, redis

LIBRARY = Library(
    "import { createClient } from 'redis'\nconst redis = createClient({ url: "
    "process.env.REDIS_URL })",
    Model(
        "**.{del,unlink,getDel,hDel}",
        redis.delete,
        "redis.del(`notes:${input.id}`)",
        "delete notes id=input",
    ),
    Model(
        "**.{set,setEx,pSetEx,getSet,mSet,hSet}",
        redis.overwrite,
        "redis.hSet(`notes:${input.id}`, input)",
        "update notes id=input",
    ),
    Model("**.{flushAll,flushDb}", redis.flush, "redis.flushAll()", "delete Redis"),
    Model(
        "**.{eval,evalSha,sendCommand}",
        externals.opaque,
        "redis.sendCommand(input.command)",
        "opaque",
    ),
    Model("**", externals.plain, "redis.incr(`views:${input.id}`)", "!opaque"),
)

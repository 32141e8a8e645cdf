"""A PostgreSQL database that records what each statement does to the tables that hold rows."""

import contextlib
import itertools

import psycopg

from checkyourself.database.migrations.release import releases
from tests.support.projects import change_of, findings_between

# After each statement: the tables that it read in full while its transaction kept writers out.
_WATCHER = """
create schema watch;
create table watch.seen (name text, blocks_reads boolean, rewritten boolean);
create function watch.state() returns jsonb language sql as $$
  select jsonb_object_agg(oid, array[pg_stat_get_xact_numscans(oid), relfilenode::int8])
  from pg_class where relname like '%orders' or relname like '%\\_order' $$;
create function watch.before() returns void language sql as $$
  select set_config('watch.state', coalesce(watch.state(), '{}')::text, false) $$;
create function watch.after() returns void language sql as $$
  insert into watch.seen
  select relation::regclass, bool_or(mode = 'AccessExclusiveLock'), bool_or(was->1 <> now.value->1)
  from jsonb_each(watch.state()) now
  join pg_locks on relation = now.key::oid and pid = pg_backend_pid(),
  lateral (select current_setting('watch.state')::jsonb->now.key) old(was)
  where was <> now.value and mode ~ '^(Share|ShareRowExclusive|Exclusive|AccessExclusive)Lock'
  group by relation $$;
create function watch.on_event() returns event_trigger language plpgsql as $$ begin
  if tg_event = 'ddl_command_start' then perform watch.before(); else perform watch.after(); end if;
end $$;
create event trigger watch_start on ddl_command_start execute function watch.on_event();
create event trigger watch_end on ddl_command_end execute function watch.on_event();
"""
SAFE, FAILS = "safe", "fails"
BLOCKS_WRITES, BLOCKS_READS, REWRITES = "blocks writes", "blocks reads", "rewrites"


class Server(contextlib.AbstractContextManager):
    def __init__(self, cluster):
        self.address = {
            "host": cluster.socket,
            "user": "admin",
            "dbname": cluster.new_database().name,
        }
        self.connection = psycopg.connect(**self.address, autocommit=True)
        self.run = self.connection.execute
        self.numbers = itertools.count()
        self.run(_WATCHER)

    def __exit__(self, *error):
        self.connection.close()

    def new_schema(self):
        name = f"s{next(self.numbers)}"
        self.run(f"create schema {name}; set search_path = {name}")
        return name

    def forget(self):
        self.run("delete from watch.seen")

    def outcome(self):
        return worst(self.run("select blocks_reads, rewritten from watch.seen").fetchall())

    def columns(self, schema):
        query = (
            "select table_name, column_name from information_schema.columns where table_schema = %s"
        )
        return {row for row in self.run(query, [schema]) if "order" in row[0]}


def worst(locks):
    if any(rewrites for _, rewrites in locks):
        return REWRITES
    return BLOCKS_READS if any(reads for reads, _ in locks) else BLOCKS_WRITES if locks else SAFE


def foretold(base, head):
    """What the gate says that the new migrations will do, and the columns that they will leave."""
    (release,) = releases(change_of(base, head))
    shapes = release.rollout.after.shapes.values()
    columns = {(s.name.name, c) for s in shapes for c in s.fields if "order" in s.name.name}
    rules = ("migration-required-column", "migration-cannot-run", "removed-but-still-used")
    if findings_between(base, head, *rules):
        return FAILS, None
    return worst([(lock.blocks_reads, lock.rewrites) for lock in release.locks]), columns

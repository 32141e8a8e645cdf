"""Each lock, failure and safe form that the gate names is what PostgreSQL does."""

import psycopg
import pytest

from tests.migrations.server import BLOCKS_READS, BLOCKS_WRITES, FAILS, REWRITES, SAFE, foretold

START = """create table buyers (id int primary key);
create table orders (
  id int not null, buyer int, note varchar(20), body text, total numeric(8, 2),
  at timestamp(3), tag text
);
create index by_id on orders (id);
create view tags as select tag from orders;
"""
ROWS = """insert into buyers values (1);
insert into orders select n, 1, n, n, n, now() from generate_series(1, 50) n"""
ALTER = "alter table orders "
# Each is a list of migrations.
CASES = {
    BLOCKS_WRITES: [
        ["create index on orders (note)"],
        ["create unique index if not exists one on orders using btree (note) where id > 1"],
        [ALTER + "add foreign key (buyer) references buyers"],
        [
            ALTER
            + "add constraint k foreign key (buyer) references buyers not valid;"
            + ALTER
            + "validate constraint k"
        ],
        ["reindex table orders"],
        ["lock orders in share row exclusive mode; select count(note) from orders"],
    ],
    BLOCKS_READS: [
        ["lock table orders; select count(note) from orders"],
        [ALTER + "add constraint one unique (note)"],
        [ALTER + "add primary key (id)"],
        [ALTER + "add check (total > 0)"],
        [ALTER + "add exclude using btree (id with =)"],
        [ALTER + "add code text unique"],
        [ALTER + "add size int check (size > 0)"],
        [ALTER + "add payer int default 1 references buyers"],
        [ALTER + "alter note set not null"],
        [ALTER + "add constraint c check (total > 0) not valid;" + ALTER + "validate constraint c"],
        [
            ALTER + "add constraint c check (note is not null) not valid",
            ALTER + "alter note set not null",
        ],
        [ALTER + "add size int; update orders set size = 1;" + ALTER + "alter size set not null"],
    ],
    REWRITES: [
        [ALTER + "alter id type bigint"],
        [ALTER + "alter note type varchar(10)"],
        [ALTER + "alter body type varchar(500)"],
        [ALTER + "alter body type text using lower(body)"],
        [ALTER + "alter column total set data type numeric(10, 3)"],
        [ALTER + "alter at type timestamp(0)"],
        [ALTER + "add token uuid not null default gen_random_uuid()"],
        [ALTER + "add luck float default random() not null"],
        [ALTER + "add n bigserial"],
        [ALTER + "add n int generated always as identity"],
        [ALTER + "add twice int generated always as (id * 2) stored"],
        [ALTER + "set unlogged"],
        ["cluster orders using by_id"],
    ],
    SAFE: [
        ["create index concurrently on orders (note)"],
        ["create index if not exists by_id on orders (id)"],
        ["reindex table concurrently orders"],
        ["drop index by_id"],
        [
            "create unique index concurrently one on orders (id)",
            ALTER + "add constraint one primary key using index one",
        ],
        [
            ALTER + "add constraint k foreign key (buyer) references buyers not valid",
            ALTER + "validate constraint k",
        ],
        [
            ALTER + "add constraint c check (note is not null) not valid",
            ALTER + "validate constraint c",
            ALTER + "alter note set not null",
        ],
        [ALTER + "alter id set not null"],
        [ALTER + "add token uuid;" + ALTER + "alter token set default gen_random_uuid()"],
        [ALTER + "add size int not null default 0, add seen timestamptz not null default now()"],
        [ALTER + "add payer int references buyers, add day date not null default current_date"],
        [ALTER + "alter note type varchar(40), alter total type numeric(12, 2)"],
        [ALTER + "alter note type text using note::text, alter at type timestamp"],
        [ALTER + "rename note to memo;" + ALTER + "drop body;" + ALTER + "rename tag to label"],
        [ALTER + "drop tag cascade"],
    ],
    FAILS: [
        [ALTER + "add size int not null"],
        [ALTER + "add size int", ALTER + "alter size set not null"],
        [ALTER + "drop tag"],
        ["drop table orders"],
        ["begin; create index concurrently on orders (note); commit"],
        ["do $$ begin create index concurrently on orders (note); end $$"],
        [ALTER + "add size int; create index concurrently on orders (size)"],
    ],
}


def applied(server, migrations):
    """Each file goes as one query, as Prisma sends it, which makes it one transaction."""
    schema = server.new_schema()
    server.run(START + ROWS)
    server.forget()
    try:
        for sql in migrations:
            # These fire no event trigger.
            is_unseen = sql.startswith(("cluster", "reindex", "lock")) and "concurrently" not in sql
            server.run(f"select watch.before(); {sql}; select watch.after()" if is_unseen else sql)
    except psycopg.Error:
        server.run("rollback")
        return FAILS, None
    return server.outcome(), server.columns(schema)


@pytest.mark.parametrize(
    ("outcome", "migrations"),
    [pytest.param(o, case, id="; ".join(case)) for o, cases in CASES.items() for case in cases],
)
def test_the_gate_foretells_what_the_server_does(server, outcome, migrations):
    base = {"prisma/migrations/0_start/migration.sql": START}
    new = {f"prisma/migrations/{n}_next/migration.sql": sql for n, sql in enumerate(migrations, 1)}

    real = applied(server, migrations)

    assert real[0] == outcome
    assert foretold(base, base | new) == real

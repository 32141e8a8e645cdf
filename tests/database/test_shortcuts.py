"""A statement that is read without the parser is read as the parser would read it."""

from pathlib import Path

import pytest

from checkyourself.database.sql.respelling import respelled_statement
from checkyourself.database.sql.script import split_script
from checkyourself.database.sql.shortcuts import read_plain
from checkyourself.database.sql.statements import read_parsed
from tests.database.random_migrations import random_statements
from tests.support.cases import all_cases

AWKWARD = """
create policy "a, b" on "My Schema"."T" as restrictive for update to "odd, role", anon
  using (a = ') with check (') with check (b);
CREATE POLICY p ON t FOR INSERT WITH CHECK(true);
create table t (
  "Role" character(3) not null default 'a,b', n numeric(10, 2) default 0.5,
  at timestamp(3) with time zone, tags text[] default '{}'::jsonb,

  kind text check (kind in ('a)', 'b')), constraint k primary key (n), unique (n, at));
alter table only t
  add column if not exists
  u uuid references auth.users (id) on delete set null;
alter table t add constraint f foreign key ("u") references "U"("id") on update cascade;
create type "Rank" as enum ('a, b', '');
"""


def test_shortcuts_agree_with_the_parser():
    fixtures = (path.read_text() for path in (Path(__file__).parent / "fixtures").iterdir())
    cases = (text for c in all_cases() for path, text in c.templates.items() if ".sql" in path)
    scripts = [AWKWARD, *fixtures, *cases, *random_statements(1, 1000)]
    statements = {sql for script in scripts for _, sql in split_script(script)}
    # The parser is given some statements in other words, which mean the same.
    statements = {sql for sql in statements if respelled_statement(sql) == sql}
    plain = {sql: [change] for sql in statements if (change := read_plain(sql))}

    assert len(plain) > 200
    assert plain == {sql: read_parsed(sql) for sql in plain}


@pytest.mark.parametrize(
    "sql",
    [
        "create table t (id int,)",
        "create table t (order int)",
        "create table t (id int auto_increment)",
        "create table t (id int) engine = innodb",
        "create table t (like other)",
        "alter table t add column a int, drop column b",
        "create policy if not exists p on t using (true)",
        "create policy p on t using ()",
    ],
)
def test_anything_unusual_is_left_to_the_parser(sql):
    assert read_plain(sql) is None

"""What is reported as always refused, the server refuses."""

import pytest

from checkyourself.database.recursion import recursing_policy
from checkyourself.database.sql.grammar import Name
from tests.database.postgres import replayed

USER = {"role": "authenticated", "sub": "00000000-0000-0000-0000-000000000001"}
TABLES = """
create table a (id int, n int); create table b (id int);
alter table a enable row level security; alter table b enable row level security;
"""
STATEMENTS = {
    "select": "select from a",
    "insert": "insert into a values (2, 2)",
    "update": "update a set n = 3 where id = 1",
}
OPEN = "create policy open on a using (true);"
OWN_TABLE = "exists (select from a where n = 1)"


@pytest.mark.parametrize(
    "policies",
    [
        f"create policy p on a for select using ({OWN_TABLE});",
        f"create policy p on a for update using ({OWN_TABLE});",
        f"""create policy p on a for insert with check ({OWN_TABLE});
        create policy q on a for select using ((select auth.uid()) is not null);""",
        """create policy p on a using (exists (select from b));
        create policy q on b using (exists (select from a));""",
        """create function f() returns boolean language sql security definer
        as 'select exists (select from a)'; create policy p on a using (f());""",
    ],
)
def test_a_policy_that_is_said_to_recurse_does(server, policies):
    sql = TABLES + OPEN + policies
    server.run(f"{sql} insert into a values (1, 1);")
    catalog = replayed(sql)
    for command, statement in STATEMENTS.items():
        is_refused = not server.rows_reached(statement, USER)
        said = recursing_policy(catalog, catalog.relation(Name("", "a")), command)
        # An update also reads, which is reported at the reads.
        is_read_refused = command == "update" and not server.rows_reached("select from a", USER)
        assert bool(said) == is_refused or is_read_refused, command


def test_a_new_row_is_not_added_if_it_cannot_be_read_back(server):
    server.run(f"{TABLES} create policy p on a for insert with check (true);")
    assert server.rows_reached(STATEMENTS["insert"], USER) == 1
    assert server.rows_reached(f"{STATEMENTS['insert']} returning id", USER) == 0


def test_a_read_policy_with_no_condition_shows_nothing(server):
    server.run(f"{TABLES} create policy p on a for select; insert into a values (1, 1);")
    assert server.rows_reached(STATEMENTS["select"], USER) == 0

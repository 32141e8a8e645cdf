"""Valid PostgreSQL is never unreadable."""

import pytest

from checkyourself.database.bodies import is_understood
from checkyourself.database.sql import changes
from checkyourself.database.sql.expressions import expression, query_from
from checkyourself.database.sql.script import split_script
from checkyourself.database.sql.statements import read_statement
from checkyourself.database.sql.terms import UNREADABLE
from tests.database.postgres import FIXTURES

STATEMENTS = list(split_script((FIXTURES / "syntax.sql").read_text()))


def is_read(change):
    match change:
        case changes.SetPolicy(using=using) if using:
            return expression(using) is not UNREADABLE
        case changes.CreateRelation(query=query) if query:
            return query_from(query) is not None
        case changes.CreateFunction(function) if function.language != "c":
            return is_understood(function)
    return not isinstance(change, changes.NotUnderstood)


def test_each_statement_is_read():
    read = ((line, s.change) for line, sql in STATEMENTS for s in read_statement(sql, line))

    assert len(STATEMENTS) > 115
    assert [line for line, change in read if not is_read(change)] == []


def test_the_server_finds_no_syntax_error_in_them(server):
    if int(server.run("show server_version_num")) < 180000:
        pytest.skip("The statements are for PostgreSQL 18")
    check = """create function state(hex text) returns text language plpgsql as $$ begin
      execute convert_from(decode(hex, 'hex'), 'utf8'); raise exception 'undo';
      exception when others then return sqlstate; end $$; create table orders (id int);"""
    calls = "".join(f"select state('{sql.encode().hex()}');" for _, sql in STATEMENTS)
    states = zip(STATEMENTS, server.run(check + calls).split(), strict=True)

    assert [line for (line, _), state in states if state == "42601"] == []

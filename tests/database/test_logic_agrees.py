"""A condition stops a stranger in the analysis exactly when it does on a real server."""

import json

import pytest

from checkyourself.database.effects import effects_of
from checkyourself.database.logic.evaluator import ways_through
from checkyourself.database.logic.ways import EVERY_ROW
from checkyourself.database.sql.grammar import Name
from tests.database.postgres import replayed
from tests.database.random_conditions import SCHEMA, random_bodies, random_policies

ME, OTHER = (f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2))
CALLERS = {
    "anon": {"role": "anon"},
    "authenticated": {"role": "authenticated", "sub": ME, "email": "me@example.com"},
}
ROWS = f"""
insert into auth.users (id) values ('{ME}'), ('{OTHER}');
insert into admins values ('{OTHER}');
insert into members values (7, '{OTHER}', 'lead');
insert into notes values (1, '{OTHER}');
"""


def notes_left(server, role, statements):
    """How many notes remain after the role runs each statement, alone."""
    trials = "".join(
        f"begin; {setup}; set local role {role}; select extensions.attempt('{sql.encode().hex()}')"
        " is null; reset role; select count(*) from notes; rollback;\n"
        for setup, sql in statements
    )
    output = server.run(f"set request.jwt.claims = '{json.dumps(CALLERS[role])}';\n{trials}")
    return [int(count) for count in output.split()[1::2]]


def disagreements(texts, on_server, in_analysis):
    assert 0.15 < sum(on_server) / len(texts) < 0.85
    outcomes = zip(texts, on_server, in_analysis, strict=True)
    wrong = [
        f"{real} on the server: {text}" for text, real, inferred in outcomes if real != inferred
    ]
    return "\n".join(sorted(wrong, key=len))


@pytest.mark.parametrize("role", CALLERS)
def test_policies(server, role, seed=1):
    conditions, catalog = random_policies(seed, 300), replayed(SCHEMA)
    server.run(f"{SCHEMA} {ROWS} alter table notes enable row level security;")
    trials = [(f"create policy p on notes using ({c})", "delete from notes") for c in conditions]
    gets_through = [left == 0 for left in notes_left(server, role, trials)]
    inferred = [EVERY_ROW in ways_through(catalog, role, condition) for condition in conditions]

    assert disagreements(conditions, gets_through, inferred) == ""


@pytest.mark.parametrize("role", CALLERS)
def test_guards_in_functions(server, role, seed=1):
    bodies = random_bodies(seed, 300)
    functions = "".join(
        f"create function f{n}(target uuid) returns void language plpgsql security definer"
        f" as $$ {body} $$;"
        for n, body in enumerate(bodies)
    )
    server.run(f"{SCHEMA} {ROWS} {functions}")
    trials = [("", f"select f{n}('{OTHER}')") for n in range(len(bodies))]
    gets_through = [left == 0 for left in notes_left(server, role, trials)]
    catalog = replayed(SCHEMA + functions)
    called = (catalog.overloads(Name("", f"f{n}"))[0] for n in range(len(bodies)))
    inferred = [any(not write.own for write in effects_of(catalog, f, role)) for f in called]

    assert disagreements(bodies, gets_through, inferred) == ""

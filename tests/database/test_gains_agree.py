"""A block means that someone gains a row on a real server, and silence that nobody does."""

import itertools
import json
import random

from checkyourself.access.changes.tables.comparison import differences
from checkyourself.access.changes.tables.gains import Fate
from tests.support.projects import change_of
from tests.support.teams import FIRST, SCHEMA

OF_CALLER = [
    "user_id = auth.uid()",
    "(select auth.uid()) = notes.user_id",
    "auth.uid() is not null",
    "auth.role() = 'anon'",
    "is_admin()",
    "exists (select from admins a where a.id = auth.uid())",
    "is_member(team_id)",
    "team_id in (select my_teams())",
    "exists (select from members m where m.user_id = auth.uid())",
    "has_role(team_id, 'admin')",
    "has_role(team_id, 'viewer')",
    "team_id = my_org()",
    "my_role() = 'admin'",
    "my_role() <> 'user'",
    "exists (select from projects p where p.id = project_id)",
    "exists (select from projects p where p.id = project_id and p.owner = auth.uid())",
]
OF_ROW = ["is_public", "status = 'draft'", "status in ('draft', 'sent')", "status is null", "true"]
ATOMS = [*OF_CALLER, *OF_ROW]
WRAPPERS = ["not ({})", "({}) is not true", "({}) is not false", "coalesce({}, false)"]
# Each user's role in two teams, whether they are an admin, and their profile.
STANDINGS = list(
    itertools.product(
        [(), ("admin",), ("viewer",), ("admin", "viewer"), ("other",)],
        [False, True],
        itertools.product(["1", "2", "null"], ["'user'", "'admin'", "'other'", "null"]),
    )
)


def user(number):
    return f"00000000-0000-0000-0000-{number:012}"


def population():
    """Every kind of note. User 0 is the caller, who takes each standing in turn."""
    owners, notes = (user(0), user(1)), []
    values = ("1", "2", "3", "null"), ("1", "2", "null")
    for n, row in enumerate(itertools.product(owners, *values)):
        notes.append(f"({n}, '{row[0]}', {', '.join(row[1:])})")
    return f"""insert into auth.users (id) values ('{user(0)}'), ('{user(1)}');
    insert into teams values (1), (2), (3);
    insert into projects values (1, '{user(0)}'), (2, '{user(1)}');
    insert into notes values {", ".join(notes)};"""


def callers():
    yield {"role": "anon"}, ""
    me = f"'{user(0)}'"
    for roles, is_admin, (org, role) in STANDINGS:
        setup = [f"insert into members values ({n}, {me}, '{r}');" for n, r in enumerate(roles, 1)]
        setup += [f"insert into admins values ({me});"] * is_admin
        setup += [f"update profiles set org = {org}, role = {role} where id = {me};"]
        yield {"role": "authenticated", "sub": user(0)}, "".join(setup)


def formula(rng, depth=2):
    if not depth or rng.random() < 0.25:
        atom = f"({{{rng.randrange(len(ATOMS))}}})"
        return rng.choice(WRAPPERS).format(atom) if rng.random() < 0.15 else atom
    return [rng.choice(["and", "and", "or"]), formula(rng, depth - 1), formula(rng, depth - 1)]


def edited(rng, tree):
    if isinstance(tree, list) and rng.random() < 0.5:
        side = rng.choice((1, 2))
        return [edited(rng, part) if n == side else part for n, part in enumerate(tree)]
    other = formula(rng, 0)
    edits = [other, ["and", tree, other], ["or", tree, other]]
    if isinstance(tree, list):
        edits += [tree[1], tree[2], [tree[0], tree[2], tree[1]], ["or", *tree[1:]]]
    return rng.choice(edits)


def sql_of(tree):
    return f"({sql_of(tree[1])} {tree[0]} {sql_of(tree[2])})" if isinstance(tree, list) else tree


def record_atoms(server):
    """The server's answer to each atom, for every caller and row."""

    def columns(atoms):
        return ", ".join(f"{atom} as a{ATOMS.index(atom)}" for atom in atoms)

    asking = f"select distinct {columns(OF_CALLER)} from notes"
    trials = "".join(
        f"delete from members; delete from admins; {setup}"
        f"set request.jwt.claims = '{json.dumps(claims)}'; set role {claims['role']};"
        f"insert into of_caller {asking}; reset role;\n"
        for claims, setup in callers()
    )
    server.run(f"""{SCHEMA} {population()} alter table notes disable row level security;
    create table of_caller as {asking} limit 0; {trials}
    create table answers as select distinct of_caller.*, {columns(OF_ROW)} from of_caller,
      unnest(array['draft', 'sent', 'x', null]) status,
      unnest(array[true, false, null]) is_public""")


def gained_on_server(server, pairs):
    """Whether any caller gets a row by the second condition that the first refused."""
    names = [f"a{n}" for n in range(len(ATOMS))]
    asked = "select exists (select from answers where ({1}) and ({0}) is not true);"
    answers = server.run("".join(asked.format(*pair).format(*names) for pair in pairs))
    return [answer == "t" for answer in answers.split()]


def fate_of(old, new):
    sides = (
        {FIRST: f"{SCHEMA} create policy p on notes for delete using ({c.format(*ATOMS)});"}
        for c in (old, new)
    )
    return max((found.fate for found in differences(change_of(*sides)).widenings), default=None)


def random_pairs(seed, count):
    rng = random.Random(seed)
    trees = [formula(rng) for _ in range(count)]
    return [(sql_of(tree), sql_of(edited(rng, tree))) for tree in trees]


def test_blocks_and_silences_are_true_on_the_server(server, seed=1, count=80):
    pairs = random_pairs(seed, count)
    record_atoms(server)
    outcomes = list(
        zip(pairs, gained_on_server(server, pairs), itertools.starmap(fate_of, pairs), strict=True)
    )
    blocks = [(pair, gained) for pair, gained, fate in outcomes if fate and fate >= Fate.WEAKENED]
    silences = [(pair, gained) for pair, gained, fate in outcomes if fate is None]

    assert min(len(blocks), len(silences)) >= count // 8
    assert [pair for pair, gained in blocks if not gained] == []
    assert [pair for pair, gained in silences if gained] == []

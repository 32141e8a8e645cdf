"""What the gate makes of changes to migrations."""

import pytest

FOLDER = "supabase/migrations"
PROFILES = """create table profiles (id uuid primary key, name text);
alter table profiles enable row level security;
create policy "Edit own profile" on profiles for update using (auth.uid() = id);
"""
ADD_ROLE = "-- Staff need more rights.\nalter table profiles add column role text;\n"
OPEN_NOTES = "create table notes (id int);\n"
RENAME = "alter table profiles rename to user_profiles; alter table notes rename to memos;"
HISTORY = {f"{FOLDER}/1_a.sql": PROFILES + OPEN_NOTES, f"{FOLDER}/2_b.sql": ADD_ROLE}
SQUASHED = PROFILES.replace("name text", "name text, role text") + OPEN_NOTES


def gate(repo, base, change):
    repo.commit(base)
    repo.change(change)
    return repo.json("gate", "--base", "main")


def added(result):
    found = (f for f in result["diff"]["added"] if f["severity"] in ("P0", "P1"))
    return [(f["rule"], f["location"]["path"], f["location"]["line"]) for f in found]


def test_a_role_column_under_an_old_policy_blocks_at_the_new_line(repo):
    result = gate(repo, {f"{FOLDER}/1_a.sql": PROFILES}, {f"{FOLDER}/2_b.sql": ADD_ROLE})

    assert result["verdict"] == "block"
    assert added(result) == [("rls-self-escalation", f"{FOLDER}/2_b.sql", 2)]


@pytest.mark.parametrize(
    ("base", "change"),
    [
        (HISTORY, dict.fromkeys(HISTORY) | {f"{FOLDER}/3_all.sql": SQUASHED}),
        (HISTORY, {f"{FOLDER}/3_c.sql": RENAME}),
        (
            HISTORY | {f"{FOLDER}/3_c.sql": "alter table notes rename to memos;"},
            dict.fromkeys([*HISTORY, f"{FOLDER}/3_c.sql"])
            | {f"{FOLDER}/4_all.sql": SQUASHED.replace("notes", "memos")},
        ),
    ],
    ids=["squashed", "renamed", "squashed after a rename"],
)
def test_old_findings_stay_old(repo, base, change):
    result = gate(repo, base, change)

    assert result["verdict"] == "pass"
    assert result["diff"]["old_counts"]["P0"] == result["diff"]["new_counts"]["P0"] == 2
    assert added(result) == []


def test_fixing_one_table_does_not_excuse_opening_another(repo):
    swap = "alter table notes enable row level security;\ncreate table drafts (id int);\n"
    result = gate(repo, HISTORY, {f"{FOLDER}/3_c.sql": swap})

    assert result["verdict"] == "block"
    assert added(result) == [("rls-missing", f"{FOLDER}/3_c.sql", 2)]


FIRST, NEXT = f"{FOLDER}/1_a.sql", f"{FOLDER}/2_b.sql"
WITH_ROLE = PROFILES.replace("name text", "name text, role text")
NOTES = """create table notes (id int, user_id uuid);
alter table notes enable row level security;
create policy "Edit notes" on notes for update using (true);
"""
PUBLIC = 'create policy "Public" on profiles for select using (true);\n'
WITH_EMAIL = PROFILES.replace("name text", "email text")
VIEW = "create view directory as select * from profiles;\n"
FUNCTION = """create function promote(target uuid) returns void language sql security definer
as $$ update profiles set role = 'admin' where id = target $$;
"""
KEEP = """create or replace function keep() returns trigger language plpgsql
as $$ begin new.role := old.role; return new; end $$;
"""
GUARD = "create trigger keep before update on profiles for each row execute function keep();\n"
GUARDED = WITH_ROLE + KEEP + GUARD
TWINS = "create table tags (id int);\ncreate table colours (id int);\n"


@pytest.mark.parametrize(
    ("sql", "old", "new"),
    [
        (OPEN_NOTES, "notes", "memos"),
        (NOTES, "notes", "memos"),
        (NOTES, "Edit notes", "Anyone edits"),
        (NOTES, "for update using (true)", "\n  FOR UPDATE\n  TO public USING ( TRUE )"),
        (NOTES, "id int,", "id int, body text,"),
        (WITH_ROLE + FUNCTION, "profiles", "users"),
        (WITH_ROLE + FUNCTION, "promote", "make_admin"),
        (WITH_EMAIL + PUBLIC, "profiles", "users"),
        (WITH_EMAIL + VIEW, "directory", "people"),
        (TWINS, "create table tags", "create table private.x (id int); create table tags"),
    ],
)
def test_editing_around_an_old_finding_passes(repo, sql, old, new):
    result = gate(repo, {FIRST: sql}, {FIRST: sql.replace(old, new)})

    assert result["verdict"] == "pass"
    assert result["diff"]["old_counts"]["P0"] == result["diff"]["new_counts"]["P0"] > 0


def test_a_moved_file_passes(repo):
    result = gate(repo, {FIRST: NOTES}, {FIRST: None, f"apps/web/{NEXT}": NOTES})

    assert (result["verdict"], result["diff"]["new_counts"]["P0"]) == ("pass", 1)


@pytest.mark.parametrize(
    ("base", "sql", "rule"),
    [
        (NOTES, "create policy b on notes for update using (true);", "rls-write-always-true"),
        (WITH_EMAIL + PUBLIC, PUBLIC.replace("Public", "b"), "rls-public-read-personal-data"),
        (
            WITH_EMAIL + PUBLIC,
            "alter table profiles add ssn text;",
            "rls-public-read-personal-data",
        ),
        (WITH_ROLE, "alter table profiles add is_admin boolean;", "rls-self-escalation"),
        (GUARDED, "drop trigger keep on profiles;", "rls-self-escalation"),
        (GUARDED, "drop function keep cascade;", "rls-self-escalation"),
        (GUARDED, "alter table profiles disable trigger keep;", "rls-self-escalation"),
        (GUARDED, KEEP.replace("new.role := old.role;", ""), "rls-self-escalation"),
    ],
)
def test_a_new_defect_in_an_old_table_blocks_at_its_line(repo, base, sql, rule):
    result = gate(repo, {FIRST: base}, {NEXT: f"-- A change.\n{sql}"})

    assert result["verdict"] == "block"
    assert added(result) == [(rule, NEXT, 2)]


def drops(result):
    found = (f for f in result["diff"]["added"] if f["rule"] == "migration-destructive")
    return sorted(f["location"]["path"] for f in found)


START = {f"{FOLDER}/1_a.sql": "create table app.t (a int, b int, c int);"}
BURIED = {f"{FOLDER}/2_b.sql": "alter table app.t drop column b;"}
LATER = {f"{FOLDER}/{n}_x.sql": f"create table app.t{n} (a int);" for n in range(3, 9)}


def test_every_migration_that_a_change_adds_is_checked_for_drops_once(repo):
    newest = {f"{FOLDER}/9_c.sql": "alter table app.t drop column c;"}

    assert drops(gate(repo, START, BURIED | LATER | newest)) == [*BURIED, *newest]


def test_an_old_drop_is_not_new_when_its_migration_is_renamed(repo):
    moved = dict.fromkeys(BURIED) | {f"{FOLDER}/2_other.sql": BURIED[f"{FOLDER}/2_b.sql"]}

    assert drops(gate(repo, START | BURIED | LATER, moved)) == []

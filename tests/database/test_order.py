"""Whatever a migration tool would run is read, in its order, and no other SQL hides it."""

import json

import pytest

from checkyourself.database.files import sql_folders
from checkyourself.database.tools import forward_sql
from tests.support.projects import findings_in, project_of

FOLDER = "supabase/migrations"
FIRST, NEW = f"{FOLDER}/20240101000000_init.sql", f"{FOLDER}/20240201000000_change.sql"
TABLE = "create table orders (id uuid, user_id uuid references auth.users, email text);\n"
ON, OFF = (f"alter table orders {switch} row level security;\n" for switch in ("enable", "disable"))
OPEN = 'create policy "all" on orders for delete using (true);\n'
APP = {"package.json": '{"dependencies": {"@supabase/supabase-js": "2"}}'}
FUNCTION = """create or replace function wipe(who uuid) returns void language sql security definer
as 'delete from orders where user_id = {}';"""
RULES = ("rls-missing", "rls-write-always-true", "definer-function-open", "view-bypasses-rls")


def found(files):
    return [(f.severity, f.path) for f in findings_in(APP | files, *RULES)]


def journal(*tags):
    return json.dumps({"entries": [{"tag": tag} for tag in tags]})


def test_the_supabase_cli_goes_by_version_alone():
    run = ["1_a.sql", "10-uuid.sql", "2_lock_down.sql", "3_rollback.sql", "4_a.down.sql"]
    not_run = ["2_lock_down_rollback.sql", "fix.sql", "archive/0_a.sql"]
    files = {f"{FOLDER}/{name}": "" for name in run + not_run}
    (folder,) = [f for f in sql_folders(project_of(files)) if f.migrations]

    assert list(folder.files) == sorted(f"{FOLDER}/{name}" for name in run)


@pytest.mark.parametrize(
    ("folder", "run", "others"),
    [
        (
            "prisma/migrations",
            [f"{name}/migration.sql" for name in ("1_old", "1_old-backup", "20_a", "3_a", "init")],
            {"3_a/down.sql": ""},
        ),
        (
            "db/out",
            ["0002_undo.sql", "0001_b.sql"],
            {"0003_by_hand.sql": "", "meta/_journal.json": journal("0002_undo", "0001_b")},
        ),
        (
            "db/migration",
            [
                "V1__a.sql",
                "z/V1_2__rollback.sql",
                "V1.10__a.sql",
                "R__views.sql",
                "afterMigrate.sql",
            ],
            {"U1__a.sql": ""},
        ),
        ("sql", ["2_a.up.sql", "10_shut_down.up.sql"], {"2_a.down.sql": ""}),
        ("migrations", ["2_a-up.sql", "10_lock-down.sql"], {"2_a-down.sql": ""}),
        (
            "migrations",
            ["001.do.a.sql", "002_old/up.sql"],
            {"001.undo.a.sql": "", "002_old/down.sql": ""},
        ),
        ("hasura/migrations/default", ["9_a/up.sql", "10_b/up.sql"], {"9_a/down.sql": ""}),
        (
            "apps/legacy/supabase/migrations",
            ["1_a.sql"],
            {"../config.toml": ""},
        ),
        (
            "db/deploy",
            ["users.sql", "orders.sql"],
            {
                "../sqitch.plan": "%project=a\nusers 2024\n@v1\norders [users]",
                "../revert/users.sql": "",
            },
        ),
    ],
)
def test_each_tool_has_its_own_order(folder, run, others):
    above = folder.rpartition("/")[0]
    files = {
        f"{folder}/{name}".replace(f"{folder}/..", above): text for name, text in others.items()
    }
    paths = [f"{folder}/{name}" for name in run]
    folders = sql_folders(project_of(files | dict.fromkeys(paths, "")))

    assert [list(f.files) for f in folders if f.migrations] == [paths]


@pytest.mark.parametrize(
    ("path", "text", "kept"),
    [
        (NEW, "-- migrate:up\na;\n-- migrate:down\nb;", "ab"),
        ("migrations/1_a.sql", "a;\n-- Down migration is not needed\nb;", "ab"),
        ("migrations/1_a.sql", "-- Down Migration\na;\n-- Up Migration\nb;", "b"),
        ("migrations/1_a.sql", "-- migrate:up\na;\n-- migrate:down\nb;\n-- migrate:up\nc;", "ac"),
        ("migrations/1_a.sql", "-- +goose Up\na;\n-- +goose Down\nb;", "a"),
        ("migrations/1_a.sql", "a;\n---- create above / drop below ----\nb;", "a"),
    ],
)
def test_a_way_down_is_left_out_only_where_the_tool_leaves_it_out(path, text, kept):
    lines = forward_sql(project_of({path: text}), path).split("\n")

    assert "".join(line[0] for line in lines if line.endswith(";")) == kept
    assert all(line in ("", old) for line, old in zip(lines, text.split("\n"), strict=False))


@pytest.mark.parametrize(
    "old", ["supabase/fix.sql", "supabase/schemas/rules.sql", f"{FOLDER}/fix.sql"]
)
@pytest.mark.parametrize(
    ("cure", "change"),
    [
        (ON, OFF),
        (ON, f"drop table orders; {TABLE}"),
        ('drop policy if exists "all" on orders;', OPEN),
        ("revoke all on orders from anon, authenticated;", OFF + "grant all on orders to anon;"),
        (FUNCTION.format("auth.uid()"), FUNCTION.format("who")),
        ("alter table if exists notes enable row level security;", "create table notes (id int);"),
        (
            "do $$ declare t text; begin for t in select tablename from pg_tables loop "
            "execute format('alter table %I enable row level security', t); end loop; end $$;",
            "create table notes (id int);",
        ),
    ],
)
def test_old_sql_hides_no_new_migration(old, cure, change):
    files = {FIRST: TABLE + ON, old: cure}

    assert found(files) == []
    assert [path for severity, path in found(files | {NEW: change}) if severity <= "P1"] == [NEW]


@pytest.mark.parametrize(
    ("path", "sql"),
    [
        ("supabase/schemas/orders.sql", OFF),
        ("supabase/cleanup_policies.sql", OFF),
        ("supabase/lock_down.sql", OFF),
        ("supabase/setup.sql", TABLE.replace("table", "table if not exists") + OFF),
        ("supabase/a.sql", OFF),
    ],
)
def test_a_script_may_open_what_migrations_closed(path, sql):
    assert found({FIRST: TABLE + ON, "supabase/z_fix.sql": ON, path: sql}) == [("P0", path)]


def test_a_script_secures_the_table_that_it_names():
    assert found({FIRST: TABLE, NEW: "create index on orders (id);", "supabase/rls.sql": ON}) == []


def test_a_declared_schema_secures_nothing_that_migrations_leave_open():
    assert found({FIRST: TABLE, "supabase/schemas/orders.sql": TABLE + ON}) == [("P0", FIRST)]


@pytest.mark.parametrize("path", ["migrations/20240301000000_a.sql", "migrations/002_a.sql"])
def test_one_folder_of_migrations_hides_no_newer_one_in_another(path):
    assert found({FIRST: TABLE + ON, path: OFF}) == [("P0", path)]


def test_scripts_alone_give_the_worst_order_as_a_question():
    files = {
        "supabase/01_a.sql": TABLE + ON,
        "supabase/fix.sql": ON + 'drop policy if exists "all" on orders;',
    }

    assert found(files | {"supabase/02_b.sql": OPEN}) == [("P2", "supabase/02_b.sql")]
    assert found(files | {"supabase/02_b.sql": OFF}) == [("P0", "supabase/02_b.sql")]
    assert found(files | {"supabase/02_b.sql": OFF, "supabase/03_c.sql": ON}) == []


def loop(statement, source="select name from settings"):
    return (
        f"do $$ declare r record; begin for r in {source} loop "
        f"execute format('{statement}', r.name); end loop; end $$;"
    )


VIEW = "create view mails as select distinct email from orders;"
DEFINER = FUNCTION.format("who")


@pytest.mark.parametrize(
    ("defect", "later", "is_doubted"),
    [
        (OPEN, loop("drop policy if exists %I on public.orders"), True),
        (OPEN, loop('drop policy "all" on %I'), True),
        (OPEN, loop("drop policy if exists %I on public.notes"), False),
        (OPEN, loop("drop policy other on %I"), False),
        (OPEN, loop("drop policy old_%s on orders"), False),
        (OPEN, loop('drop policy "all" on private.%I'), False),
        (OPEN, "alter policy elsewhere on notes using (false);", False),
        (OPEN, "drop policy policy if exists a on notes;", False),
        (OPEN, "do $$ begin if random() > 0 then drop policy a on notes; end if; end $$;", False),
        (
            OPEN,
            loop(
                'drop policy "all" on %I',
                "select tablename as name from pg_tables where tablename like 'log%' and f()",
            ),
            False,
        ),
        (OFF, loop("alter table %I enable row level security"), True),
        (OFF, "do $$ begin if exists (select from flags) then " + ON + " end if; end $$;", True),
        (OFF, loop("alter table log_%s enable row level security"), False),
        (loop("alter table %I enable row level security") + OFF, "", False),
        (DEFINER, loop("revoke all on function %s from public, anon, authenticated"), True),
        (DEFINER, loop("revoke all on table %I from anon"), False),
        (DEFINER, loop("revoke all on function wipe from reporter_%s"), False),
        (VIEW, loop("alter view %I set (security_invoker = on)"), True),
        (VIEW, loop("revoke all on notes from %I"), False),
    ],
)
def test_doubt_lowers_only_what_it_may_have_put_right(defect, later, is_doubted):
    ((severity, _),) = found(
        {FIRST: TABLE + ON + "create table private.a (id int);", NEW: defect + later}
    )

    assert (severity == "P2") is is_doubted

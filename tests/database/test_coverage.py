"""What is not understood is listed, and what is not in the repository is asked for."""

import random
import sqlite3

import pytest

from checkyourself.database.databases import databases
from checkyourself.engine.checking import run_checks
from checkyourself.model.coverage import Absent, Examined, Missing
from checkyourself.rules.catalogue import families
from tests.support.cases import all_cases
from tests.support.projects import findings_in, project_of

FAMILY = next(family for family in families() if family.name == "database")
RULES = [rule.id for rule in FAMILY.rules]
MIGRATION = "supabase/migrations/1_start.sql"
SECURED = "create table notes (id int);\nalter table notes enable row level security;\n"
CLIENT = {
    "package.json": '{"dependencies": {"@supabase/supabase-js": "2"}}',
    "src/app.ts": 'supabase.from("notes").select(); supabase.storage.from("files").update(a, b);',
}


def observed(files, surface):
    project = project_of(files)
    return [o for survey in FAMILY.surveys for o in survey.run(project) if o.surface == surface]


def test_a_replayed_schema_says_what_was_examined():
    (isolation,) = observed(CLIENT | {MIGRATION: SECURED}, "S07")
    storage, migrations = observed(CLIENT | {MIGRATION: SECURED}, "S06")

    assert type(isolation) is type(storage) is Examined
    assert migrations.text == "The schema is kept in 1 SQL migration"
    assert isolation.text.startswith("1 table that the API serves, 1 with row security")


@pytest.mark.parametrize("sql", [{}, {MIGRATION: SECURED.replace("notes", "other")}])
def test_a_table_with_no_sql_names_the_command_that_exports_it(sql):
    (missing,) = [o for o in observed(CLIENT | sql, "S07") if type(o) is Missing]

    assert "of notes: run `supabase db pull`" in missing.text


def test_firebase_without_its_rules_is_unknown():
    files = {"src/db.ts": 'import { doc } from "firebase/firestore";'}

    assert any(type(o) is Missing and "Firestore" in o.text for o in observed(files, "S07"))


def test_a_project_with_no_database_lacks_the_surface():
    assert [type(o) for o in observed({"index.js": "alert(1)"}, "S06")] == [Absent]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("CREATE TABLE `a` (id INT AUTO_INCREMENT) ENGINE=InnoDB;", "could not be read"),
        ("\\i policies.sql", "the psql command \\i"),
        ("do $$ begin execute (select body from scripts); end $$;", "dynamic SQL"),
        ("do $$ begin if random() > 1 then drop table notes; end if; end $$;", "depends on data"),
        ("create policy a on notes using (name = 'unclosed);", "never ends"),
        (f"create policy a on notes using ({'not ' * 200}true);", "a policy's condition"),
        ("/* unclosed\nalter table notes disable row level security;", "never ends"),
    ],
)
def test_sql_that_is_not_followed_is_listed_with_its_line(sql, reason):
    (skipped,) = run_checks(project_of({MIGRATION: SECURED + sql}), RULES).skipped

    assert (skipped.line, skipped.surfaces) == (3, ("S06", "S07"))
    assert reason in skipped.reason


@pytest.mark.parametrize(
    ("sql", "spans"),
    [
        ("create policy a\n on notes usin (true);\ngrant;", [(3, 4), (5, 5)]),
        ("do $$ begin\n execute (select body from scripts);\nend $$;", [(3, 5)]),
        (
            "do $$ begin if exists (select from flags) then\n"
            "grant all on notes to anon;\nend if; end $$;",
            [(3, 5)],
        ),
        (
            "create function f() returns void language plpgsql security definer as $$\n"
            "begin delete notes where true; end $$;",
            [(3, 4)],
        ),
        (
            "create function f() returns boolean language plv8 as 'return true';\n"
            "create policy a on notes using (f());",
            [(3, 3)],
        ),
        (
            "insert into notes values ('it\\'s');\nalter table notes disable row level security;",
            [(3, 4)],
        ),
        ("grant service_role to anon;", [(3, 3)]),
        ("alter table notes owner to authenticated;", [(3, 3)]),
        ("alter policy elsewhere on notes using (true);", [(3, 3)]),
        # These can hide no finding.
        ("alter policy elsewhere on notes using (id = auth.uid());", [(3, 0)]),
        ("pragma foreign_keys = on;", [(3, 0)]),
        ("do $$ begin execute format('create index on %I (id)', newest()); end $$;", []),
        ("do $$ begin execute format('alter function %s set search_path = a', f()); end $$;", []),
    ],
)
def test_each_statement_that_may_bear_on_rules_has_its_span(sql, spans):
    skipped = run_checks(project_of({MIGRATION: SECURED + sql}), RULES).skipped

    assert sorted((part.line, part.end_line) for part in skipped) == spans


def test_the_statements_after_a_bad_one_still_count():
    sql = "create table oops (;\n\\connect app\ncreate table notes (id int);"

    assert [f.location.line for f in findings_in({MIGRATION: sql}, "rls-missing")] == [3]


def test_broken_firebase_rules_are_listed():
    files = {"firestore.rules": "service cloud.firestore {\n  match /a/{b} {\n allow read: if ;"}
    (skipped,) = run_checks(project_of(files), RULES).skipped

    assert "line 3" in skipped.reason


def test_generated_migrations_with_no_client_are_not_replayed():
    assert databases(project_of({"prisma/migrations/1_a/migration.sql": SECURED})) == ()


@pytest.mark.parametrize(
    ("path", "table", "row", "severities"),
    [
        ("app.db", "users (name, email)", ("Ada", "ada@example.com"), ["P1"]),
        ("app.db", "users (name, email)", ("", ""), ["P2"]),
        ("tests/fixtures/app.db", "users (name, email)", ("Ada", "ada@example.com"), []),
        ("search.sqlite", "pages (url, body)", ("/", "Write to help@example.com"), []),
    ],
)
def test_a_committed_sqlite_file_is_judged_by_what_it_holds(tmp_path, path, table, row, severities):
    connection = sqlite3.connect(tmp_path / "made")
    connection.execute(f"create table {table}")
    connection.execute(f"insert into {table} values (?, ?)", row)
    connection.commit()
    connection.close()
    found = findings_in({path: (tmp_path / "made").read_bytes()}, "database-committed")

    assert [finding.severity for finding in found] == severities


def damaged(text, rng):
    words = text.split(" ")
    for _ in range(rng.randint(1, 3)):
        words[rng.randrange(len(words))] = rng.choice([*words, "", "", "(", "null", "f()", "*"])
    return " ".join(words)


def test_damaged_files_never_crash_a_check_or_a_survey():
    rng = random.Random(5)
    cases = [case for case in all_cases() if case.rule in RULES]
    for case in cases * 3:
        project = project_of({path: damaged(text, rng) for path, text in case.files.items()})
        checked = run_checks(project, RULES)
        observations = [o for survey in FAMILY.surveys for o in survey.run(project)]

        assert all(project.exists(finding.path) for finding in checked.findings)
        assert all(observation.text for observation in observations)


def test_migrations_in_code_say_how_many_were_examined():
    migration = "class Migration(migrations.Migration):\n    operations = []\n"
    paths = (f"{app}/migrations/000{n}_a.py" for app in ("shop", "blog") for n in range(6))
    (storage,) = observed(dict.fromkeys(paths, migration), "S06")

    assert type(storage) is Examined
    assert storage.text == "The schema is kept in 12 Django migrations"


def test_a_database_with_no_migrations_is_unknown():
    files = {"requirements.txt": "django", "shop/migrations/__init__.py": ""}

    assert [type(o) for o in observed(files, "S06")] == [Missing]


def test_the_platforms_own_tables_need_no_export():
    files = {MIGRATION: SECURED, "supabase/config.toml": '[api]\nschemas = ["public", "storage"]'}

    assert {type(o) for o in observed(files, "S06") + observed(files, "S07")} == {Examined}


def test_a_schema_copied_from_the_dashboard_leaves_row_security_unknown():
    sql = "-- WARNING: This schema is for context only\ncreate table notes (id int);"

    assert Missing in map(type, observed(CLIENT | {"schema.sql": sql}, "S07"))


def test_an_api_made_only_of_views_is_examined():
    sql = "create table app.notes (id int); create view notes as select id from app.notes;"
    (isolation,) = observed({MIGRATION: sql}, "S07")

    assert isolation == Examined("S07", "what the API shows through 1 view; 0 policies")


def test_what_anyone_can_read_is_named_whatever_its_columns_are_called():
    sql = SECURED + "create policy a on notes for select using (true);"

    assert Examined("S07", "Anyone can read every row of notes") in observed(
        {MIGRATION: sql}, "S07"
    )


@pytest.mark.parametrize(("test", "asks"), [("", True), ("and m.team_id = docs.team_id", False)])
def test_a_role_in_one_tenant_that_reaches_all_is_a_question(test, asks):
    sql = f"""create table members (team_id int, user_id uuid, role text);
        create table docs (team_id int); alter table docs enable row level security;
        create policy a on docs using (exists (
          select from members m where m.user_id = auth.uid() and m.role = 'admin' {test}));"""

    assert (Missing in map(type, observed({MIGRATION: sql}, "S07"))) is asks


def test_scripts_that_are_left_out_are_named():
    files = {MIGRATION: SECURED, "supabase/rollback.sql": "drop table notes;"}

    assert any("supabase/rollback.sql" in found.text for found in observed(files, "S06"))


RECORDS = """create table prontuarios (id int primary key, dono uuid {key}, {column} text);
    alter table prontuarios enable row level security;
    create policy a on prontuarios for select to {role} using ({test}); {more}"""
OPEN = {"key": "references auth.users", "column": "diagnostico", "role": "public", "test": "true"}
EDITS = "create policy b on prontuarios for update using (dono = auth.uid());"


@pytest.mark.parametrize(
    ("differs", "asks"),
    [
        ({}, True),
        ({"role": "authenticated"}, True),
        ({"test": "auth.uid() is not null"}, True),
        ({"key": "", "more": EDITS}, True),
        ({"key": ""}, False),
        ({"test": "dono = auth.uid()"}, False),
        ({"column": "api_key"}, False),
        ({"more": "revoke select on prontuarios from anon, authenticated;"}, False),
    ],
)
def test_owned_rows_that_others_read_are_unknown_unless_a_finding_judges_them(differs, asks):
    sql = RECORDS.format(**OPEN | {"more": ""} | differs)
    missing = [o.text for o in observed({MIGRATION: sql}, "S07") if type(o) is Missing]

    assert ["every row of prontuarios" in text for text in missing] == [True] * asks


@pytest.mark.parametrize(
    ("name", "write", "asks"),
    [
        ("prontuarios", "request.auth.uid == resource.data.dono", True),
        ("prontuarios", "false", False),
        ("payments", "request.auth.uid == resource.data.dono", False),
    ],
)
def test_so_are_owned_documents_that_others_read(name, write, asks):
    rules = f"""service cloud.firestore {{ match /databases/{{db}}/documents {{
      match /{name}/{{id}} {{ allow read: if true; allow update: if {write}; }} }} }}"""
    missing = [o.text for o in observed({"firestore.rules": rules}, "S07") if type(o) is Missing]

    assert [f"/{name}/" in text for text in missing] == [True] * asks

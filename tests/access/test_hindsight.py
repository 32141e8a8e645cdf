"""A change is not blamed for the older holes that it teaches the database rules to see."""

import pytest

FIRST, SECOND = "supabase/migrations/1_a.sql", "supabase/migrations/2_b.sql"
SHARED = """create table crates (id int primary key, title text, clerk int);
alter table crates enable row level security;
create policy edit on crates for update to authenticated using (true);
create policy remove on crates for delete to authenticated using (true);
"""
BOSSES = """create table profiles (id uuid primary key references auth.users, boss boolean);
alter table profiles enable row level security;
"""
IS_BOSS = "exists (select 1 from profiles p where p.id = auth.uid() and p.boss)"
BRANDING = f"""{BOSSES} create table branding (id int);
alter table branding enable row level security;
create policy bosses on branding for update using ({IS_BOSS});
"""
KINDS = """create table badges (id uuid primary key, is_admin boolean);
alter table badges enable row level security;
create policy own on badges for update using (id = auth.uid());
create table pages (id int);
alter table pages enable row level security;
create policy edit on pages for update to authenticated using (auth.uid() is not null);
"""
IS_ADMIN = "exists (select 1 from badges where id = auth.uid() and is_admin)"
PEOPLE = """create table customers (id uuid primary key, full_name text, email text);
alter table customers enable row level security;
create policy everyone on customers for select using (true);
create view contacts as select distinct email from customers;
"""
WELCOME = """create function welcome() returns trigger language plpgsql as $$
  begin insert into profiles (id) values (new.id); return new; end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
create policy own on profiles for select using (id = auth.uid());
create table notes (user_id uuid);
alter table notes enable row level security;
create policy own on notes using (user_id = auth.uid());
"""
HIDDEN = """create table customers (id uuid primary key, full_name text, email text);
alter table customers enable row level security;
create schema app;
create view app.mine as select email from customers where id = auth.uid();
create view contacts as select distinct email from app.mine;
"""
FILES = """insert into storage.buckets (id, name, public) values ('scans', 'scans', true);
create policy reading on storage.objects for select using (bucket_id = 'scans');
"""


def blocking(repo, base, change):
    repo.commit(base)
    repo.change(change)
    result = repo.json("gate", "--base", "main")
    rules = {entry["rule"] for entry in result["diff"]["added"] if entry["severity"] < "P2"}
    assert result["verdict"] == ("block" if rules else "pass")
    return rules


@pytest.mark.parametrize(
    ("before", "migration", "rules"),
    [
        pytest.param(SHARED, BRANDING, set(), id="the app has roles"),
        pytest.param(
            BRANDING + WELCOME,
            "alter table profiles alter boss set default true;",
            {"rls-write-always-true"},
            id="every new user gets the role",
        ),
        pytest.param(
            HIDDEN,
            "create or replace view app.mine as select email from customers;",
            {"view-bypasses-rls"},
            id="an inner view loses its filter",
        ),
        pytest.param(
            SHARED + BOSSES,
            f"alter policy remove on crates using ({IS_BOSS});",
            set(),
            id="one of a table's policies is fixed",
        ),
        pytest.param(SHARED, "alter table crates add user_id uuid;", set(), id="rows get owners"),
        pytest.param(
            KINDS, f"alter policy edit on pages using ({IS_ADMIN});", set(), id="a flag is tested"
        ),
        pytest.param(
            PEOPLE,
            "alter policy everyone on customers using (id = auth.uid());",
            set(),
            id="a view is left",
        ),
        pytest.param(
            FILES,
            "update storage.buckets set public = false where id = 'scans';",
            set(),
            id="a bucket is made private",
        ),
        pytest.param(
            SHARED,
            BRANDING + SHARED.replace("crates", "boxes"),
            {"rls-write-always-true"},
            id="a new open table beside the fix",
        ),
        pytest.param(
            SHARED,
            f"{BRANDING} alter policy edit on crates to anon;",
            {"rls-write-always-true", "protection-removed"},
            id="an old table is opened further",
        ),
        pytest.param(
            KINDS,
            f"create policy remove on pages for delete using ({IS_ADMIN});"
            f"alter policy edit on pages using ({IS_ADMIN});",
            {"rls-self-escalation"},
            id="a writable flag gives a new right",
        ),
    ],
)
def test_a_migration(repo, before, migration, rules):
    assert blocking(repo, {FIRST: before}, {SECOND: migration}) == rules


def test_the_first_policy_shows_that_clients_query_the_database(repo):
    tables = "create table notes (id int, user_id uuid); create table tags (id int, user_id uuid);"
    fix = """alter table notes enable row level security;
    create policy own on notes to authenticated using (user_id = auth.uid());"""
    assert not blocking(repo, {"db/migrations/1_a.sql": tables}, {"db/migrations/2_b.sql": fix})


def test_opening_sign_up_is_the_changes_own_doing(repo):
    config = "supabase/config.toml"
    base = {
        FIRST: PEOPLE.partition("create view")[0].replace("select", "select to authenticated")
        + "create policy own on customers using (id = auth.uid());",
        config: "[auth]\nenable_signup = false\n",
        "deploy.sh": "supabase config push\n",
    }
    repo.commit(base)
    repo.change({config: "[auth]\nenable_signup = true\n"})
    assert repo.json("gate", "--base", "main")["verdict"] == "block"


def rules(*matches):
    opening = "service cloud.firestore { match /databases/{db}/documents {"
    return {"firestore.rules": "\n".join((opening, *matches, "} }"))}


USERS = "match /users/{id} { allow write: if request.auth.uid == id; }"
ADMINS = "get(/databases/$(db)/documents/users/$(request.auth.uid)).data.role == 'admin'"
POSTS = "match /posts/{{id}} {{ allow write: if {}; }}".format


def test_a_firebase_rule_starts_to_test_a_role(repo):
    assert not blocking(
        repo, rules(USERS, POSTS("request.auth != null")), rules(USERS, POSTS(ADMINS))
    )


def test_a_writable_firebase_role_gives_a_new_right(repo):
    assert blocking(repo, rules(USERS), rules(USERS, POSTS(ADMINS))) == {"firebase-rules-open"}


def test_leaving_test_mode(repo):
    dated = "match /{all=**} { allow read, write: if request.time < timestamp.date(2030, 1, 1); }"
    assert not blocking(repo, rules(dated), rules(USERS, POSTS("request.auth != null")))

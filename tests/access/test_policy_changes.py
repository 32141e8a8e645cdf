"""How one version of a database's rules compares with another."""

import pytest

from tests.support.teams import FIRST, SCHEMA, verdict, verdict_of_edit, worst

OWN = "user_id = auth.uid()"
MEMBER = (
    "exists (select 1 from members m where m.team_id = notes.team_id and m.user_id = auth.uid()"
)
PROJECT = "exists (select 1 from projects p where p.id = project_id"
CLAIM = "(auth.jwt() -> 'app_metadata' ->> '{}')".format
SAME = [
    (OWN, "(select auth.uid()) = notes.user_id"),
    (OWN, "user_id::text = auth.jwt() ->> 'sub'"),
    (f"auth.uid() is not null and {OWN}", OWN),
    (f"auth.role() = 'authenticated' and {OWN}", OWN),
    (OWN, f"coalesce({OWN}, false)"),
    (OWN, f"case when {OWN} then true else false end"),
    (f"{MEMBER})", "is_member(team_id)"),
    ("is_member(team_id)", "team_id in (select my_teams())"),
    ("is_member(team_id)", "team_id in (select * from my_teams())"),
    ("is_member(team_id)", "team_id = any (array(select my_teams()))"),
    (
        "is_member(team_id)",
        f"(select count(*) from members where {OWN} and team_id = notes.team_id) > 0",
    ),
    (
        "is_member(team_id)",
        "auth.uid() in (select user_id from members where team_id = notes.team_id)",
    ),
    (
        "is_member(team_id)",
        "exists (select from teams t join members m on m.team_id = t.id"
        " where t.id = notes.team_id and m.user_id = auth.uid())",
    ),
    (f"{MEMBER} and m.role = 'admin')", "has_role(team_id, 'admin')"),
    (
        f"{MEMBER} and m.role in ('admin', 'owner'))",
        "has_role(team_id, 'owner') or has_role(team_id, 'admin')",
    ),
    (
        "team_id = my_org() and my_role() = 'admin'",
        "exists (select from profiles where id = auth.uid() and org = team_id and role = 'admin')",
    ),
    (f"{PROJECT} and p.owner = auth.uid())", f"{PROJECT})"),
    (
        f"{OWN} and (is_public or status = 'a')",
        f"({OWN} and is_public = true) or (status = 'a' and {OWN})",
    ),
    (f"not ({OWN} or is_admin())", "user_id <> auth.uid() and not is_admin()"),
    (f"{OWN} and (is_admin() or not is_admin())", OWN),
    ("vendor.may(id)", "(select vendor.may(notes.id))"),
]
PASSING = [
    (OWN, f"{OWN} and status = 'draft'"),
    ("true", OWN),
    ("is_member(team_id)", "has_role(team_id, 'admin')"),
    ("has_role(team_id, 'member')", "has_role(team_id, 'admin')"),
    (f"{OWN} and status <> 'sent'", f"{OWN} and status = 'draft'"),
    (f"{CLAIM('level')}::int > 3", f"{CLAIM('level')}::int >= 5"),
    (OWN, f"{OWN} or is_admin()"),
    (OWN, f"{OWN} or is_member(team_id)"),
    ("my_role() = 'admin'", "my_role() in ('admin', 'super_admin')"),
    (OWN, "false"),
]
CHANGED = [
    (OWN, "true", "P0"),
    (OWN, "auth.uid() is not null", "P0"),
    (OWN, "user_id = user_id", "P0"),
    (OWN, "user_id <> auth.uid()", "P0"),
    (OWN, f"{OWN} or auth.uid() is null", "P0"),
    (OWN, f"{OWN} or auth.role() = 'authenticated'", "P0"),
    (OWN, f"{OWN} or team_id is not null", "P0"),
    (OWN, f"{OWN} or status = 'open'", "P0"),
    (OWN, "exists (select from profiles where id = auth.uid())", "P0"),
    (f"{OWN} and status = 'a'", "status = 'a'", "P0"),
    (f"{MEMBER})", f"exists (select from members where {OWN})", "P0"),
    (f"{MEMBER})", f"exists (select from members where team_id = team_id and {OWN})", "P0"),
    (f"{MEMBER})", "exists (select from members m where m.team_id = notes.team_id)", "P0"),
    ("team_id = my_org() and my_role() = 'admin'", "my_role() = 'admin'", "P0"),
    ("my_role() = 'admin'", "my_role() = 'user'", "P0"),
    (f"team_id::text = {CLAIM('org')} and is_admin()", "is_admin()", "P0"),
    ("vendor.may(id)", "true", "P0"),
    ("has_role(team_id, 'admin')", "is_member(team_id)", "P1"),
    ("has_role(team_id, 'admin')", "has_role(team_id, 'viewer')", "P1"),
    (f"{MEMBER} and role = 'chefe')", f"{MEMBER} and role in ('chefe', 'ajudante'))", "P1"),
    (f"{OWN} and status = 'draft'", OWN, "P1"),
    ("is_admin()", f"is_admin() or {OWN}", "P1"),
    (f"{OWN} and vendor.may(id)", OWN, "P1"),
    (f"{OWN} and is_admin()", f"{OWN} or is_admin()", "P0"),
    (f"{OWN} and not exists (select from admins where id = auth.uid())", OWN, "P1"),
    (f"{OWN} and auth.jwt() ->> 'aal' = 'aal2'", OWN, "P1"),
    (f"{CLAIM('level')}::int > 5", f"{CLAIM('level')}::int > 1", "P1"),
    ("not is_admin()", "true", "P1"),
    (OWN, "vendor.may(id)", "P2"),
    (OWN, f"{OWN} or vendor.may(id)", "P2"),
    ("has_role(team_id, 'admin')", "is_member(team_id) and status = 'live'", "P1"),
    (OWN, "is_member(team_id)", "P2"),
    ("has_role(team_id, 'chefe')", "has_role(team_id, 'dono')", "P2"),
]


def policy(condition, command="delete", name="p", to="public"):
    return f"create policy {name} on notes for {command} to {to} using ({condition});"


def altered(old, new):
    return verdict(policy(old), f"alter policy p on notes using ({new});")


@pytest.mark.parametrize(("one", "other"), SAME)
def test_two_spellings_of_one_condition(one, other):
    assert (altered(one, other), altered(other, one)) == ("", "")


@pytest.mark.parametrize(("old", "new"), PASSING)
def test_a_stricter_condition_or_a_new_feature(old, new):
    assert altered(old, new) == ""


@pytest.mark.parametrize(("old", "new", "severity"), CHANGED)
def test_a_changed_condition(old, new, severity):
    assert altered(old, new) == verdict_of_edit(policy(old), policy(new)) == severity


ALL = policy(OWN, "all")
READ = policy(OWN, "select")
CHECKED = f"create policy p on notes for update using ({OWN}) with check ({OWN} and status = 'a');"
LIMIT = "create policy r on notes as restrictive using (is_member(team_id));"
COLUMNS = (
    "revoke update on notes from anon, authenticated;grant update (body) on notes to authenticated;"
)
FILES = (
    "insert into storage.buckets (id, name, public) values ('a', 'a', false);"
    "create policy f on storage.objects using (bucket_id = 'a' and owner = auth.uid());"
)
VIEW = f"{READ} create view v with (security_invoker) as select id, body from notes;"
INTERNAL = (
    "create schema app; create table app.bills (id int, user_id uuid);"
    f"alter table app.bills enable row level security; create policy p on app.bills using ({OWN});"
)
JOIN = (
    "alter table members enable row level security;"
    "create policy j on members for insert with check (has_role(team_id, 'admin'));"
)
MIGRATIONS = [
    (JOIN, f"alter policy j on members with check ({OWN});", "P1"),
    (
        INTERNAL + "grant select on app.bills to anon;",
        "create policy q on app.bills for select to anon using (true);",
        "P1",
    ),
    (INTERNAL, "create policy q on app.bills for select to anon using (true);", ""),
    (ALL, "alter table notes disable row level security;", "P0"),
    ("", "alter table notes disable row level security;", "P0"),
    (policy("true", to="authenticated"), "alter policy p on notes to public;", "P0"),
    (policy(OWN, to="authenticated"), "alter policy p on notes to public;", ""),
    (policy("true", to="service_role"), "alter policy p on notes to public;", "P0"),
    (policy("false"), "alter policy p on notes using (true);", "P0"),
    (policy("false"), f"alter policy p on notes using ({OWN});", ""),
    (READ, policy("true", "select", "q", "authenticated"), "P0"),
    (READ, policy("is_public", "select", "q"), "P2"),
    (policy("true", "select", to="authenticated"), policy("is_public", "select", "q"), "P2"),
    (ALL, policy("status = 'open' and team_id is null", "update", "q", "authenticated"), "P2"),
    (
        policy(f"{PROJECT} and p.owner = auth.uid())")
        + "create policy shared on projects for select using (is_member(id));",
        f"alter policy p on notes using ({PROJECT}));",
        "P1",
    ),
    (
        READ + policy("is_admin()", "all", "q"),
        "alter policy p on notes using (status = 'a');",
        "P0",
    ),
    (READ, policy("is_admin()", "all", "q"), ""),
    (READ, policy("is_member(team_id)", "select", "q"), ""),
    (READ, policy(OWN, "delete", "q"), ""),
    (policy("my_role() = 'admin'"), policy("my_role() = 'support'", name="q"), ""),
    (policy("has_role(team_id, 'admin')"), policy("is_member(team_id)", name="q"), "P1"),
    (
        policy(f"{OWN} and status <> 'gone'", "select"),
        f"alter policy p on notes using ({OWN});",
        "P2",
    ),
    (CHECKED, f"drop policy p on notes; {policy(OWN, 'update')}", "P1"),
    (ALL, "alter policy p on notes with check (true);", "P0"),
    (policy(OWN, "update"), "alter policy p on notes with check (true);", "P1"),
    (
        CHECKED.replace("status = 'a'", "length(body) < 9"),
        f"alter policy p on notes with check ({OWN});",
        "P2",
    ),
    (CHECKED, f"alter policy p on notes with check ({OWN}); {COLUMNS}", "P2"),
    (ALL + LIMIT, "drop policy r on notes;", "P1"),
    (policy("true") + LIMIT, "drop policy r on notes;", "P0"),
    (
        ALL + LIMIT,
        f"drop policy r on notes; alter policy p on notes using ({OWN} and is_member(team_id));",
        "",
    ),
    (ALL, "drop policy p on notes;", ""),
    (ALL, "alter policy p on notes rename to q; alter table notes rename to memos;", ""),
    (ALL, "alter table notes rename user_id to author;", ""),
    (ALL, "alter table notes rename to memos; alter policy p on memos using (true);", "P0"),
    (
        policy(f"{MEMBER})"),
        "alter table members rename to staff; alter table staff rename user_id to who;",
        "",
    ),
    (
        ALL,
        f"drop policy p on notes; {READ} {policy(OWN, 'update', 'q')} {policy(OWN, name='r')}",
        "",
    ),
    (
        policy(OWN, "update") + policy("is_admin()", "update", "q"),
        f"drop policy q on notes; alter policy p on notes using (is_admin() or {OWN});",
        "",
    ),
    (policy("true") + "revoke all on notes from anon;", "grant delete on notes to anon;", "P0"),
    (
        ALL + "revoke delete on notes from authenticated;",
        "grant all on notes to authenticated;",
        "P1",
    ),
    (ALL + "revoke all on notes from anon;", "grant all on notes to anon;", ""),
    (ALL + COLUMNS, "grant update on notes to authenticated;", "P1"),
    (ALL + COLUMNS, "grant update (status) on notes to authenticated;", "P2"),
    (
        ALL + COLUMNS,
        "alter table notes add tag text; grant update (tag) on notes to authenticated;",
        "",
    ),
    (policy("is_admin()"), policy(OWN, name="q"), ""),
    (READ, policy("status <> 'draft'", "select", "q"), "P0"),
    (INTERNAL, "alter policy p on app.bills using (true);", "P1"),
    (INTERNAL, "create policy q on app.bills using (auth.uid() is not null);", "P1"),
    (INTERNAL, "alter table app.bills disable row level security;", "P1"),
    (INTERNAL, "create policy q on app.bills using (is_admin());", ""),
    (FILES, "alter policy f on storage.objects using (bucket_id = 'a');", "P0"),
    (FILES, "update storage.buckets set public = true where id = 'a';", "P0"),
    (FILES, "create policy g on storage.objects for select using (bucket_id = 'b');", ""),
    (FILES, "create policy g on storage.objects for select using (true);", "P0"),
    (VIEW, "create or replace view v as select id, body from notes;", "P0"),
    (VIEW, f"create or replace view v as select id, body from notes where {OWN};", ""),
    (
        f"create view v as select id from notes where {OWN};",
        "create or replace view v as select id from notes;",
        "P0",
    ),
    (
        f"create view v as select id from notes where {OWN};",
        "alter view v set (security_invoker = on);",
        "",
    ),
    (
        f"{READ} create view v as select id from notes; revoke all on v from anon, authenticated;",
        "grant select on v to authenticated;",
        "P0",
    ),
]


@pytest.mark.parametrize(("before", "migration", "severity"), MIGRATIONS)
def test_a_new_migration(before, migration, severity):
    assert verdict(before, migration) == severity


def test_names_that_are_edited_in_place():
    sql = SCHEMA + policy(f"{OWN} and body = 'a'")
    for old, new in (("notes", "memos"), ("body", "words"), ("user_id", "author")):
        assert worst({FIRST: sql}, {FIRST: sql.replace(old, new)}) == ""


def function(body, name="f", security="definer", returns="void"):
    return (
        f"create or replace function {name}(n int) returns {returns} language plpgsql"
        f" security {security} as $$ declare who uuid; t int; begin {body} end $$;"
    )


DELETE = "delete from notes where id = n"
REFUSE = "then raise exception 'no'; end if;"
ADMINS = f"if not is_admin() {REFUSE} {DELETE};"
TEAM = f"select team_id into t from notes where id = n; if not {{}} {REFUSE} {DELETE};".format
OWNER = f"select user_id into who from notes where id = n; if {{}} {REFUSE} {DELETE};".format
BODIES = [
    (ADMINS, f"{DELETE};", "P0"),
    (ADMINS, f"if not is_admin() then raise notice 'no'; end if; {DELETE};", "P0"),
    (
        ADMINS,
        f"begin if not is_admin() {REFUSE} exception when others then null; end; {DELETE};",
        "P0",
    ),
    (ADMINS, f"if auth.uid() is null {REFUSE} {DELETE};", "P0"),
    (f"{DELETE} and {OWN};", f"{DELETE};", "P0"),
    (f"{DELETE} and {OWN};", OWNER("who <> auth.uid()"), "P0"),
    (TEAM("has_role(t, 'admin')"), TEAM("is_member(t)"), "P1"),
    (f"perform must(n); {DELETE};", f"{DELETE};", "P0"),
    (ADMINS, f"perform vendor.must(); {DELETE};", "P2"),
    (ADMINS, f"perform must(n); {DELETE};", ""),
    (ADMINS, f"if is_admin() then {DELETE}; end if;", ""),
    (ADMINS, f"if not is_admin() then return; end if; {DELETE};", ""),
    (ADMINS, f"{DELETE}; if not is_admin() {REFUSE}", ""),
    (f"if n < 0 {REFUSE} {ADMINS}", ADMINS, ""),
    (f"{DELETE} and {OWN};", OWNER("who is null or who is distinct from auth.uid()"), ""),
    (OWNER("who is null or who is distinct from auth.uid()"), f"{DELETE} and {OWN};", ""),
    (f"{DELETE} and {OWN};", f"{DELETE} and ({OWN} or is_admin());", ""),
    (ADMINS, "null;", ""),
    (f"if auth.role() <> 'service_role' {REFUSE} {DELETE};", f"{DELETE};", "P0"),
    (
        ADMINS,
        f"for who in select id from admins where id = auth.uid() loop {DELETE}; end loop;",
        "",
    ),
    (ADMINS, f"loop exit when not is_admin(); {DELETE}; exit; end loop;", ""),
    (
        f"if not is_admin() {REFUSE} perform net.http_post('a');",
        "perform net.http_post('a');",
        "P0",
    ),
    (f"{DELETE};", ADMINS, ""),
]


@pytest.mark.parametrize(("old", "new", "severity"), BODIES)
def test_the_body_of_a_function(old, new, severity):
    helper = function(f"if not is_admin() {REFUSE}", "must")
    assert verdict(helper + function(old), function(new)) == severity


def test_a_function_that_returns_rows():
    def reading(body):
        return function(f"{body} return query select * from notes;", returns="setof notes")

    assert verdict(reading(f"if not is_admin() {REFUSE}"), reading("")) == "P0"


def test_a_function_that_takes_its_owners_rights():
    before = ALL + function(f"{DELETE};", security="invoker")
    assert verdict(before, "alter function f security definer;") == "P0"
    assert verdict(before, function(f"{DELETE} and {OWN};")) == ""


def test_a_function_that_is_made_anew_loses_its_revokes():
    made = function(f"{DELETE};")
    before = f"{made} revoke execute on function f from public, anon, authenticated;"
    assert verdict(before, made) == ""
    assert verdict(before, f"drop function f; {made}") == "P0"

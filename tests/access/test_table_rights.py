"""The access map's rows for what browsers reach directly."""

import pytest

from checkyourself.access.tables import table_rights
from tests.support.projects import project_of

NOTES = """create table notes (id int primary key, user_id uuid, body text);
alter table notes enable row level security;
"""
OWN = "create policy own on notes using (user_id = auth.uid());"
ALL = "read insert update delete"


def rows(files):
    return {
        r.name: (r.kind, r.standing, *(" ".join(v) for v in (r.visitor, r.user, r.owner)))
        for r in table_rights(project_of(files))
    }


def after(sql):
    return rows({"supabase/migrations/1_a.sql": NOTES + sql})


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("", ("guarded", "", "", "")),
        (OWN, ("guarded", "", "", ALL)),
        ("alter table notes disable row level security;", ("open", ALL, ALL, "")),
        (
            f"{OWN} create policy r on notes for select to authenticated using (true);",
            ("open", "", "read", "insert update delete"),
        ),
        (
            "create policy p on notes using (true); revoke all on notes from anon;"
            "revoke insert, update, delete on notes from authenticated;"
            "grant update (body) on notes to authenticated;",
            ("open", "", "read update", ""),
        ),
        (
            "create policy p on notes using (true);"
            "create policy r on notes as restrictive using (user_id = auth.uid());",
            ("guarded", "", "", ALL),
        ),
        (
            f"{OWN} do $$ begin if (select count(*) from notes) > 0 then "
            "alter table notes disable row level security; end if; end $$;",
            ("unconfirmed", "", "", ALL),
        ),
    ],
)
def test_a_table(sql, expected):
    assert after(sql)["notes"] == ("table", *expected)


def test_a_table_with_no_grant_is_not_listed():
    assert after("revoke all on notes from anon, authenticated;") == {}


def test_a_view_follows_its_table_only_as_invoker():
    found = after(
        f"{OWN} create view a as select * from notes;"
        "create view b with (security_invoker) as select * from notes;"
    )
    assert found["a"] == ("view", "open", ALL, ALL, "")
    assert found["b"] == ("view", "guarded", "", "", ALL)


def test_each_bucket_has_its_own_policies():
    found = after(
        "insert into storage.buckets (id, name, public) values ('a', 'a', true), ('b', 'b', false);"
        "create policy p on storage.objects using (bucket_id = 'b' and owner = auth.uid());"
    )
    assert found["a"] == ("bucket", "open", "read", "read", "")
    assert found["b"] == ("bucket", "guarded", "", "", ALL)


def test_functions():
    head = "returns void language sql security definer as $$ delete from notes where id = n"
    found = after(
        f"create function any_note(n int) {head} $$;"
        f"create function my_note(n int) {head} and user_id = auth.uid() $$;"
        f"create function hidden(n int) {head} $$;"
        "revoke execute on function hidden from public, anon, authenticated;"
    )
    assert found["any_note"] == ("function", "open", "call", "call", "")
    assert found["my_note"] == ("function", "guarded", "", "", "call")
    assert "hidden" not in found


def test_a_table_that_only_the_app_names_is_a_doubt_and_comes_before_the_guarded():
    files = {"supabase/migrations/1_a.sql": NOTES, "a.js": "db.from('tags').select()"}
    assert [row[1] for row in rows(files).values()] == ["unconfirmed", "guarded"]


def test_a_wider_firebase_path_counts():
    rules = """service cloud.firestore { match /databases/{d}/documents {
      match /{all=**} { allow read: if request.auth != null; }
      match /users/{id} { allow write: if request.auth.uid == id; }
    } }"""
    found = rows({"firestore.rules": rules})
    assert found["/users/{id}"] == ("collection", "open", "", "read", "insert update delete")

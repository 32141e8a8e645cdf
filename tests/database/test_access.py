"""The answers that other families rely on."""

import pytest

from checkyourself.database.access import (
    client_can_write,
)
from tests.support.projects import project_of

SUPABASE = {
    "supabase/migrations/1_start.sql": """
        create table profiles (id uuid, name text, credits int);
        alter table profiles enable row level security;
        create policy own on profiles using (auth.uid() = id);
        revoke insert, update on profiles from anon, authenticated;
        grant update (name) on profiles to authenticated;
        create table plans (price int);
        alter table plans enable row level security;
        create policy anyone on plans for select using (true);
        create policy staff on plans using (is_admin());
        create table notes (body text);
    """
}
FIREBASE = {
    "firestore.rules": """service cloud.firestore { match /databases/{d}/documents {
        match /users/{uid} {
          allow update: if request.auth.uid == uid
            && request.resource.data.credits == resource.data.credits;
        }
    } }"""
}


@pytest.mark.parametrize(
    ("files", "table", "column", "answer"),
    [
        (SUPABASE, "profiles", "name", True),
        (SUPABASE, "profiles", "credits", False),
        (SUPABASE, "plans", "price", False),
        (SUPABASE, "notes", "body", True),
        (SUPABASE, "elsewhere", "body", None),
        (FIREBASE, "users", "name", True),
        (FIREBASE, "users", "credits", False),
        (FIREBASE, "plans", "price", False),
        ({}, "users", "credits", None),
    ],
)
def test_whether_a_client_can_write_a_column(files, table, column, answer):
    assert client_can_write(project_of(files), table, column) is answer

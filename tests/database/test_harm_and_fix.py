"""On a real server, each example allows the harm, and the SQL in its finding stops it."""

from typing import NamedTuple

import pytest

from tests.support.projects import findings_in

ME, OTHER = (f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2))
VISITOR = {"role": "anon"}
USER = {"role": "authenticated", "sub": ME}
PROFILES = f"""
create table profiles (
  id uuid primary key references auth.users, "displayName" text, email text,
  role text default 'member', credits int
);
insert into auth.users (id) values ('{ME}'), ('{OTHER}');
insert into profiles (id, email) values ('{ME}', 'me@example.com'), ('{OTHER}', 'you@example.com');
"""
SECURED = f"""{PROFILES}
alter table profiles enable row level security;
create policy own on profiles for select using (auth.uid() = id);
"""
READ_OWN = f"select email from profiles where id = '{ME}'"
RENAME_SELF = f"""update profiles set "displayName" = 'Me' where id = '{ME}'"""


class Example(NamedTuple):
    rule: str
    sql: str
    caller: dict
    harm: str
    # What a signed-in user must still be able to do after the fix.
    still_works: str = READ_OWN


EXAMPLES = [
    Example("rls-missing", PROFILES, VISITOR, "delete from profiles"),
    Example(
        "rls-write-always-true",
        SECURED + 'create policy "Edit profile" on profiles for update using (true);',
        VISITOR,
        "update profiles set email = 'taken@example.com'",
        RENAME_SELF,
    ),
    Example(
        "rls-write-always-true",
        SECURED + 'create policy "Admins" on profiles using (auth.uid() is not null);',
        USER,
        f"delete from profiles where id = '{OTHER}'",
    ),
    Example(
        "rls-self-escalation",
        SECURED
        + "create policy edit on profiles for update using (auth.uid() = id);"
        + "revoke update (role) on profiles from authenticated;",
        USER,
        f"update profiles set role = 'admin' where id = '{ME}'",
        RENAME_SELF,
    ),
    Example(
        "rls-self-escalation",
        SECURED
        + "create table user_roles (user_id uuid, role text);"
        + "alter table user_roles enable row level security;"
        + "create policy mine on user_roles for insert with check (user_id = auth.uid());",
        USER,
        f"insert into user_roles values ('{ME}', 'admin')",
    ),
    Example(
        "rls-self-escalation",
        SECURED
        + """create policy edit on profiles for update using (auth.uid() = id);
             create function keep() returns trigger language plpgsql as $$ begin
               if new.role <> old.role and auth.jwt() ->> 'rank' <> 'admin' then
                 raise exception 'no';
               end if;
               return new;
             end $$;
             create trigger keep before update on profiles for each row execute function keep();""",
        USER,
        f"update profiles set role = 'admin' where id = '{ME}'",
        RENAME_SELF,
    ),
    Example(
        "rls-public-read-personal-data",
        SECURED + "create policy everyone on profiles for select using (true);",
        VISITOR,
        "select email from profiles",
    ),
    Example(
        "view-bypasses-rls",
        SECURED + "create view directory as select id, email from profiles;",
        VISITOR,
        "select email from directory",
        "select email from directory",
    ),
    Example(
        "view-bypasses-rls",
        SECURED + "create view ids as select id from profiles;",
        VISITOR,
        "delete from ids",
    ),
    Example(
        "definer-function-open",
        SECURED
        + """create function add_credits(who uuid, n int) returns setof uuid language sql
             security definer as 'update profiles set credits = n where id = who returning id';
             revoke execute on function add_credits from public;""",
        VISITOR,
        f"select * from add_credits('{OTHER}', 999)",
    ),
    Example(
        "rls-trusts-user-metadata",
        SECURED
        + """create policy staff on profiles for select
             using (auth.jwt() -> 'user_metadata' ->> 'role' = 'admin');""",
        USER | {"user_metadata": {"role": "admin"}},
        f"select email from profiles where id = '{OTHER}'",
    ),
    Example(
        "storage-policy-open",
        f"""insert into storage.objects (bucket_id, name, owner_id)
              values ('docs', '{ME}/a', '{ME}'), ('docs', '{OTHER}/a', '{OTHER}');
            create policy files on storage.objects using (bucket_id = 'docs');""",
        USER,
        f"delete from storage.objects where name = '{OTHER}/a'",
        f"delete from storage.objects where name = '{ME}/a'",
    ),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.rule)
def test_the_harm_is_real_and_the_suggested_fix_stops_it(server, example):
    files = {"supabase/migrations/1_start.sql": example.sql}
    finding = findings_in(files, example.rule)[0]
    fix = finding.fix.partition("\n\n")[2]
    server.run(example.sql)

    assert server.rows_reached(example.harm, example.caller) > 0

    server.run(fix)

    assert server.rows_reached(example.harm, example.caller) == 0
    assert server.rows_reached(example.still_works, USER) == 1
    assert findings_in(files | {"supabase/migrations/2_fix.sql": fix}, example.rule) == []

"""On a real server, `fix`'s migration refuses strangers, keeps the app working and rolls back."""

from typing import NamedTuple

import pytest

from tests.support.fixes import after, fixed, sql_of, supabase_app

ME, OTHER, BOSS = (f"00000000-0000-0000-0000-00000000000{n}" for n in (1, 2, 3))
VISITOR, SERVER = {"role": "anon"}, {"role": "service_role"}
USER, ADMIN = ({"role": "authenticated", "sub": id} for id in (ME, BOSS))
USERS = f"insert into auth.users (id) values ('{ME}'), ('{OTHER}'), ('{BOSS}');\n"
MEMBERS = f"""{USERS}
create table members (
  id int primary key, auth_user_id uuid not null unique references auth.users, name text,
  email text, role text default 'user', plan text default 'free', max_projects int default 1
);
insert into members (id, auth_user_id, role)
  values (1, '{ME}', 'user'), (2, '{OTHER}', 'user'), (3, '{BOSS}', 'admin');
"""
SECURED = f"""{MEMBERS}
create function is_admin() returns boolean language sql security definer as
  $$ select exists (select from members where auth_user_id = auth.uid() and role = 'admin') $$;
alter table members enable row level security;
create policy read on members for select using (auth_user_id = auth.uid() or is_admin());
"""
EDITABLE = SECURED + "create policy edit on members for update using (auth_user_id = auth.uid());"
RENAME = 'await supabase.from("members").update({ name: form.name }).eq("auth_user_id", user.id);'
RENAMES = (USER, "update members set name = 'Me' where id = 1")
PROMOTES = (USER, "update members set role = 'admin' where id = 1")
TOUCH = """create function touch(who uuid) returns setof int language plpgsql security definer
  set search_path = public as $$
begin
  return query update members set name = 'Seen' where auth_user_id = who returning id;
end $$;
alter function touch(uuid) set work_mem = '8MB';"""


class Example(NamedTuple):
    name: str
    sql: str
    pages: dict
    refused: list
    allowed: list


EXAMPLES = [
    Example(
        "the owner is a key, and not the id",
        MEMBERS,
        {"page": RENAME},
        [
            (VISITOR, "select from members"),
            (USER, "select from members where id = 2"),
            PROMOTES,
            (USER, "update members set max_projects = 99 where id = 1"),
            (USER, "update members set id = 9 where id = 1"),
        ],
        [RENAMES, (USER, "select * from members where id = 1")],
    ),
    Example(
        "the owner is a parent's",
        SECURED
        + """create table notes (id int primary key, member_id int not null references members);
             insert into notes values (1, 1), (2, 2);""",
        {
            "page": """await supabase.from("notes").insert({ id, member_id: form.member });
                show(user.id, await supabase.from("notes").select().eq("member_id", id));"""
        },
        [(USER, "select from notes where id = 2"), (USER, "insert into notes values (3, 2)")],
        [(USER, "select from notes where id = 1"), (USER, "insert into notes values (3, 1)")],
    ),
    Example(
        "administrators set the column from the browser",
        EDITABLE + "create policy manage on members for update using (is_admin());",
        {"page": RENAME, "admin": 'await supabase.from("members").update(form).eq("id", id);'},
        [PROMOTES, (USER, "update members set plan = 'pro' where id = 1")],
        [RENAMES, (ADMIN, "update members set role = 'admin', plan = 'pro' where id = 2")],
    ),
    Example(
        "an upsert writes the key, and a new row names the default plan",
        EDITABLE
        + "create policy add on members for insert with check (auth_user_id = auth.uid());",
        {
            "page": """await supabase.from("members").upsert({ id, auth_user_id: user.id, name });
                await supabase.from("members").insert({ auth_user_id: user.id, role: "user" });"""
        },
        [PROMOTES],
        [
            (
                USER,
                f"insert into members (id, auth_user_id) values (1, '{ME}') on conflict (id) "
                "do update set id = excluded.id, auth_user_id = excluded.auth_user_id",
            )
        ],
    ),
    Example(
        "sign-up makes the row, but this user has none",
        f"""{USERS}
        create table profiles (id uuid primary key references auth.users, bio text,
          role text default 'user', credits int default 0);
        insert into profiles (id) values ('{ME}');
        alter table profiles enable row level security;
        create policy read on profiles for select using (id = auth.uid());
        create policy edit on profiles for update using (id = auth.uid());
        create policy add on profiles for insert with check (id = auth.uid());
        create function welcome() returns trigger language plpgsql security definer
          set search_path = public as
          $$ begin insert into profiles (id) values (new.id); return new; end $$;
        create trigger welcome after insert on auth.users for each row execute function welcome();
        """,
        {"page": 'await supabase.from("profiles").update({ bio: form.bio }).eq("id", user.id);'},
        [
            (ADMIN, f"insert into profiles (id, role) values ('{BOSS}', 'admin')"),
            (ADMIN, f"insert into profiles (id, credits) values ('{BOSS}', 99)"),
        ],
        [
            (USER, "update profiles set bio = 'Hello'"),
            (ADMIN, f"insert into profiles (id) values ('{BOSS}')"),
        ],
    ),
    Example(
        "visitors read what administrators write",
        SECURED + "create table events (id int primary key); insert into events values (1);",
        {
            "public": 'show(await supabase.from("events").select());',
            "admin": 'await supabase.from("events").delete().eq("id", id);',
        },
        [(VISITOR, "delete from events"), (USER, "delete from events")],
        [(VISITOR, "select from events"), (ADMIN, "delete from events")],
    ),
    Example(
        "only administrators use it, and its author is optional",
        SECURED
        + """create table mailings (id int primary key, created_by uuid references auth.users);
             insert into mailings values (1, null);""",
        {"admin": 'show(await supabase.from("mailings").select());'},
        [(VISITOR, "select from mailings"), (USER, "select from mailings")],
        [(ADMIN, "select from mailings")],
    ),
    Example(
        "visitors see names through another table",
        SECURED + "create policy show on members for select to anon using (true);",
        {"public": 'show(await supabase.from("posts").select("title, author:members(name)"));'},
        [(VISITOR, "select email from members")],
        [(VISITOR, "select name from members where id = 2"), (USER, "select * from members")],
    ),
    Example(
        "a page calls the function for its own user",
        SECURED + TOUCH,
        {"page": 'await supabase.rpc("touch", { who: user.id });'},
        [(who, f"select * from touch('{OTHER}')") for who in (VISITOR, USER)],
        [(USER, f"select * from touch('{ME}')"), (SERVER, f"select * from touch('{OTHER}')")],
    ),
    Example(
        "the dashboard calls the function for anyone",
        SECURED + TOUCH,
        {"admin": 'await supabase.rpc("touch", { who: id });'},
        [(USER, f"select * from touch('{OTHER}')")],
        [(ADMIN, f"select * from touch('{OTHER}')")],
    ),
    Example(
        "only a page that nothing shows calls the function",
        SECURED + TOUCH,
        {"page": RENAME, "unused": 'await supabase.rpc("touch", { who: id });'},
        [(USER, f"select * from touch('{ME}')")],
        [(SERVER, f"select * from touch('{OTHER}')")],
    ),
    Example(
        "a view of the user's own row",
        SECURED + "create view contacts as select auth_user_id, email from members;",
        {"page": 'show(await supabase.from("contacts").select().eq("auth_user_id", user.id));'},
        [(VISITOR, "select from contacts")],
        [(USER, "select from contacts")],
    ),
    Example(
        "files are in their user's folder",
        f"""insert into storage.objects values ('docs', '{ME}/a'), ('docs', '{OTHER}/a');
            create policy files on storage.objects using (bucket_id = 'docs');""",
        {
            "page": """const path = `${user.id}/${form.name}`;
                await supabase.storage.from("docs").upload(path, form.file);
                await supabase.storage.from("docs").remove([form.old]);"""
        },
        [(USER, f"delete from storage.objects where name = '{OTHER}/a'")],
        [
            (USER, f"delete from storage.objects where name = '{ME}/a'"),
            (USER, f"insert into storage.objects values ('docs', '{ME}/b')"),
        ],
    ),
    Example(
        "turning row security on shows an open policy",
        MEMBERS + 'create policy "Anyone\n-- reads" on members for select using (true);',
        {"page": 'show(await supabase.from("members").select().eq("auth_user_id", user.id));'},
        [(VISITOR, "select from members")],
        [(USER, "select from members")],
    ),
]
_STATE = """select row_to_json(p) from pg_policies p;
select proname, prosrc, proconfig from pg_proc where pronamespace = 'public'::regnamespace;"""


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_stranger_is_refused_and_the_app_still_works(server, example):
    files = supabase_app(example.sql, **example.pages)
    result = fixed(files)
    server.run(example.sql)
    start = server.facts(), sorted(server.run(_STATE).splitlines())

    def reached(probes):
        return [server.rows_reached(sql, claims) > 0 for claims, sql in probes]

    assert all(reached(example.refused + example.allowed))
    server.run(sql_of(result))

    assert not any(reached(example.refused))
    assert all(reached(example.allowed))
    assert fixed(after(files, result)).patch == ""

    [migration] = (file.after.decode() for file in result.files)
    undo = migration.partition("as a new migration:\n")[2].splitlines()
    server.run("\n".join(line[3:] for line in undo))
    assert (server.facts(), sorted(server.run(_STATE).splitlines())) == start

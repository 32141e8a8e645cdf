"""Random tests of the caller, as policies and as guards in functions."""

import random
import re

SCHEMA = """
create table members (team int, user_id uuid, role text not null);
create table admins (id uuid);
create table profiles (id uuid primary key, role text default 'user', boss boolean);
create table notes (id int, owner uuid);
create function welcome() returns trigger language plpgsql as $$
  begin insert into profiles (id) values (new.id); return new; end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
create function is_admin() returns boolean language sql security definer
  as 'select exists (select 1 from admins where id = auth.uid())';
create function is_lead() returns boolean language sql security definer
  as $$ select role = 'lead' from members where user_id = auth.uid() $$;
create function role_of(who uuid default auth.uid()) returns text language plpgsql
security definer as $$ declare mine text;
begin
  select role into mine from members where user_id = who;
  if not found then return 'none'; end if;
  return mine;
end $$;
create function my_teams() returns setof int language sql security definer
  as 'select team from members where user_id = auth.uid()';
create function require_lead() returns void language plpgsql as $$
  begin if not is_lead() then raise exception 'no'; end if; end $$;
"""
_CHOICES = {
    "text": [
        "auth.role()",
        "current_user::text",
        "(auth.jwt() ->> 'role')",
        "(auth.jwt() -> 'app_metadata' ->> 'rank')",
        "(auth.jwt() #>> '{app_metadata,rank}')",
        "(select role from members where user_id = auth.uid())",
        "(select role from profiles where id = (select auth.uid()))",
        "role_of()",
        "role_of(who => auth.uid())",
        "coalesce(<text>, <word>)",
        "nullif(<text>, <word>)",
        "lower(<text>)",
    ],
    "word": ["'admin'", "'anon'", "'authenticated'", "'user'", "'none'", "'postgres'"],
    "is": ["is true", "is not true", "is false", "is not false", "is null", "is not unknown"],
    "equal": ["=", "<>", "!=", "is distinct from", "is not distinct from"],
    "not": ["", "not"],
    "test": [
        *["<text> <equal> <word>"] * 4,
        "<text> <not> in (<word>, <word>)",
        "<text> not in (<word>, null)",
        "<text> <> all (array[<word>, <word>])",
        "<text> = any ('{admin,user}')",
        "<text> is <not> null",
        "auth.uid() is <not> null",
        "auth.uid() <equal> <owner>",
        "auth.email() <equal> 'boss@example.com'",
        "is_admin()",
        "is_lead()",
        "(select boss from profiles where id = auth.uid())",
        "<not> exists (select 1 from members where user_id = auth.uid() and role = 'lead')",
        "(select count(*) from admins where id = auth.uid()) > 0",
        "7 <not> in (select my_teams())",
        "7 <not> in (select team from members where user_id = auth.uid())",
        *["(<test> and <test>)", "(<test> or <test>)", "(not <test>)"] * 2,
        "((<test>) <is>)",
        "coalesce(<test>, true)",
        "coalesce(<test>, false)",
        "(case when <test> then <test> else <test> end)",
        "(case <text> when <word> then <test> end)",
    ],
    "stop": ["raise exception 'no'", "raise exception 'no'", "return", "raise notice 'no'"],
    "guard": [
        *["if <test> then <stop>; end if;"] * 3,
        "if <test> then null; elsif <test> then null; else <stop>; end if;",
        "said := <text>; if said <equal> <word> then <stop>; end if;",
        "select role into said from members where user_id = auth.uid();"
        " if said <not> in (<word>, 'lead') then <stop>; end if;",
        "select * into mine from profiles where id = auth.uid();"
        " if not found or mine.role <equal> <word> then <stop>; end if;",
        "select role into strict said from profiles where id = auth.uid();",
        "if <test> then ok := true; end if; if not ok then <stop>; end if;",
        "for mine in select * from admins where id = auth.uid() loop ok := true; end loop;"
        " if ok <is> then <stop>; end if;",
        "if auth.uid() <not> in (select id from admins) then <stop>; end if;",
        "perform require_lead();",
        "assert <test>;",
        "begin <guard> exception when others then null; end;",
        "<guard> <guard>",
    ],
}


def _filled(template, rng, owner, depth=0):
    def one(slot):
        options = [owner] if slot[1] == "owner" else _CHOICES[slot[1]]
        simple = [option for option in options if slot[0] not in option]
        return _filled(rng.choice(simple if depth > 2 else options), rng, owner, depth + 1)

    return re.sub(r"<(\w+)>", one, template)


def random_policies(seed, count):
    rng = random.Random(seed)
    return [_filled("<test>", rng, "owner") for _ in range(count)]


def random_bodies(seed, count):
    """Each deletes the notes of `target`, before or after its guard."""
    rng = random.Random(seed)
    start = "declare said text; mine record; ok boolean := false; begin"
    write = "delete from notes where owner = target;"
    forms = [f"<guard> {write}"] * 3 + [f"{write} <guard>", f"if <test> then {write} end if;"]
    return [_filled(f"{start} {rng.choice(forms)} end", rng, "target") for _ in range(count)]

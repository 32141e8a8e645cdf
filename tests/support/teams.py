"""A small Supabase app, and what the gate says of a migration that is added to it."""

from tests.support.projects import findings_between

FIRST, SECOND = "supabase/migrations/1_start.sql", "supabase/migrations/2_next.sql"
SCHEMA = """
create table teams (id int primary key);
create table members (team_id int references teams, user_id uuid not null, role text not null,
  unique (team_id, user_id));
create table profiles (id uuid primary key, org int, role text default 'user');
create table admins (id uuid primary key);
create table projects (id int primary key, owner uuid not null);
create table notes (id int primary key, user_id uuid not null, team_id int references teams,
  project_id int references projects, status text, is_public boolean, body text);
alter table notes enable row level security;
alter table projects enable row level security;
create policy mine on projects using (owner = auth.uid());
create function welcome() returns trigger language plpgsql as $$
  begin insert into profiles (id) values (new.id); return new; end $$;
create trigger welcome after insert on auth.users for each row execute function welcome();
create function is_admin() returns boolean language sql security definer
  as 'select exists (select 1 from admins where id = auth.uid())';
create function is_member(t int) returns boolean language sql security definer
  as 'select exists (select 1 from members where team_id = t and user_id = auth.uid())';
create function has_role(t int, r text) returns boolean language plpgsql security definer as $$
declare mine text;
begin
  select role into mine from members m where m.team_id = t and m.user_id = auth.uid();
  if not found then return false; end if;
  return mine = r;
end $$;
create function my_teams() returns setof int language sql security definer
  as 'select team_id from members where user_id = auth.uid()';
create function my_org() returns int language sql security definer
  as 'select org from profiles where id = auth.uid()';
create function my_role() returns text language sql security definer
  as 'select role from profiles where id = auth.uid()';
"""


def worst(base, head):
    found = findings_between(base, head, "protection-removed")
    return min((finding.severity.value for finding in found), default="")


def verdict(before, migration):
    base = {FIRST: SCHEMA + before}
    return worst(base, base | {SECOND: migration})


def verdict_of_edit(before, after):
    return worst({FIRST: SCHEMA + before}, {FIRST: SCHEMA + after})

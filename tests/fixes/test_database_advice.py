"""What stays advice, and why. A real server tries what is fixed, in tests/database."""

import json

import pytest

from checkyourself.database.sql.conditions import alternatives
from tests.support.fixes import FIRST, fixed, reasons, sql_of, supabase_app
from tests.support.projects import findings_in

NOTES = "create table notes (id int primary key, user_id uuid not null references auth.users);"
OWN = 'show(await supabase.from("notes").select().eq("user_id", user.id));'
WALLETS = """
create table profiles (id uuid primary key references auth.users, credits int, bio text);
alter table profiles enable row level security;
create policy own on profiles using (auth.uid() = id);
"""
GRANT = """create function grant_credits(who uuid, n int) returns void language plpgsql
security definer as $$ begin update profiles set credits = n where id = who; end $$;"""
AT_HOME, IN_PUBLIC = "`src/pages/Home.tsx:4`", "`src/pages/Landing.tsx:4`"
FEED = 'show(await supabase.from("notes").select());'
LATER = """let query = supabase.from("notes").select();
query = query.eq("user_id", user.id);
show(await query);"""

KEPT_AS_ADVICE = {
    "a public page lists the rows": (
        supabase_app(NOTES, OWN, public=FEED),
        "rls-missing",
        f"select at {IN_PUBLIC}. Does it mean the user's own rows? Then filter or set `user_id`",
    ),
    "a page that anyone may open picks one by its id": (
        supabase_app(NOTES, OWN, public=FEED.replace("select()", 'select().eq("id", id)')),
        "rls-missing",
        IN_PUBLIC,
    ),
    "nothing says who owns a row": (
        supabase_app("create table orders (id uuid primary key);", FEED.replace("notes", "orders")),
        "rls-missing",
        "Which column holds the user's id?",
    ),
    "two columns may be the owner": (
        supabase_app(NOTES.replace(");", ", peer uuid not null references auth.users);"), FEED),
        "rls-missing",
        "Which of `user_id` and `peer`",
    ),
    "the owner may be null": (
        supabase_app(NOTES.replace(" not null", ""), OWN),
        "rls-missing",
        "`user_id` may be null",
    ),
    "nothing tells an administrator": (
        supabase_app(NOTES, OWN, admin=FEED),
        "rls-missing",
        "How does the database tell who is one?",
    ),
    "the table's name is computed": (
        supabase_app(NOTES, OWN, public='show("notes", await supabase.from(form.t).select());'),
        "rls-missing",
        IN_PUBLIC,
    ),
    "a router that is not known may show a page that nothing imports": (
        supabase_app(NOTES, OWN)
        | {"src/routes/feed.tsx": f"export default async () => {{ {FEED} }};"},
        "rls-missing",
        "`src/routes/feed.tsx:1`",
    ),
    "only some paths add the user's filter": (
        supabase_app(NOTES, LATER.replace("query = query", "if (id) query = query")),
        "rls-missing",
        AT_HOME,
    ),
    "a subscription gets every row": (
        supabase_app(NOTES, OWN, public='channel.on("postgres_changes", { table: "notes" }, f);'),
        "rls-missing",
        IN_PUBLIC,
    ),
    "an app in another language names it": (
        supabase_app(NOTES, OWN) | {"lib/feed.dart": "supabase.from('notes').select();"},
        "rls-missing",
        "`lib/feed.dart:1`",
    ),
    "a server queries with the public key and no token": (
        supabase_app(NOTES, OWN)
        | {
            "supabase/functions/list/index.ts": """\
import { createClient } from "npm:@supabase/supabase-js";
Deno.serve(async (req) => {
  const db = createClient(Deno.env.get("SUPABASE_URL"), Deno.env.get("SUPABASE_ANON_KEY"));
  const { data: { user } } = await db.auth.getUser(req.headers.get("Authorization"));
  return Response.json(await db.from("notes").select().eq("user_id", user.id));
});"""
        },
        "rls-missing",
        "`supabase/functions/list/index.ts:5`",
    ),
    "another table's policy reads others' rows": (
        supabase_app(
            NOTES
            + """create table tags (note_id int); alter table tags enable row level security;
            create policy p on tags using (exists (select from notes where id = note_id));""",
            OWN,
        ),
        "rls-missing",
        f"`{FIRST}:2`",
    ),
    "the browser spends the credits": (
        supabase_app(WALLETS, 'supabase.from("profiles").update({ credits: 1 }).eq("id", user.id)'),
        "rls-self-escalation",
        f"{AT_HOME} may write `credits`",
    ),
    "what the browser writes cannot be told": (
        supabase_app(WALLETS, 'supabase.from("profiles").update(load()).eq("id", user.id)'),
        "rls-self-escalation",
        f"{AT_HOME} may write `credits`",
    ),
    "a page calls the function for another user": (
        supabase_app(WALLETS + GRANT, 'await supabase.rpc("grant_credits", { who: id, n: 1 });'),
        "definer-function-open",
        f"Revoking it would break {AT_HOME}",
    ),
    "a guard would leave users their own balance": (
        supabase_app(WALLETS + GRANT, 'supabase.rpc("grant_credits", { who: user.id, n: 1 });'),
        "definer-function-open",
        f"Revoking it would break {AT_HOME}",
    ),
    "whoever signs up would still see the column": (
        supabase_app(
            WALLETS.replace("bio", "email")
            + "create policy r on profiles for select using (credits > 0);",
            'show(await supabase.from("profiles").select().eq("id", user.id));',
            public='show(await supabase.from("profiles").select("id"));',
        ),
        "rls-public-read-personal-data",
        AT_HOME,
    ),
    "others' rows are shown whole": (
        supabase_app(
            WALLETS.replace("bio", "email")
            + "create policy r on profiles for select using (true);",
            public=FEED.replace("notes", "profiles"),
        ),
        "rls-public-read-personal-data",
        "asks for every column",
    ),
}


@pytest.mark.parametrize("name", KEPT_AS_ADVICE)
def test_a_fix_that_may_break_the_app_stays_advice_and_names_the_place(name):
    files, rule, reason = KEPT_AS_ADVICE[name]
    result = fixed(files, rule)

    assert result.patch == ""
    assert reason in reasons(result)
    [finding] = findings_in(files, rule)
    assert reason in finding.fix
    assert ("\n" in finding.fix) == ("null" in reason)


def test_one_of_two_open_policies_is_never_closed_alone():
    twins = "".join(f"create policy {n} on profiles for select using (true);\n" for n in "ab")
    sql = WALLETS.replace("credits int, bio", "email") + twins
    shown = supabase_app(sql, public=FEED.replace("notes", "profiles"))
    assert fixed(shown).patch == ""
    [fix] = fixed(supabase_app(sql, OWN)).fixes
    assert len(fix.findings) == 2


def test_no_owner_is_guessed_from_a_column_s_name():
    files = {FIRST: "create table profiles (id uuid primary key, email text);"}
    [finding] = findings_in(files, "rls-missing")
    assert "enable row level security" in finding.fix
    assert "create policy" not in finding.fix


def test_the_app_s_own_filter_tells_the_owner():
    page = 'show(await supabase.from("profiles").select().eq("login", user.id));'
    result = fixed(
        supabase_app("create table profiles (id uuid primary key, login uuid not null);", page)
    )
    assert "using ((select auth.uid()) = login)" in sql_of(result)


def test_a_filter_that_is_added_later_and_an_owner_by_default_make_a_query_the_owner_s():
    sql = NOTES.replace("not null", "not null default auth.uid()")
    page = LATER + 'await supabase.from("notes").insert({ id });'
    assert "for insert" in sql_of(fixed(supabase_app(sql, page)))


def test_queries_with_the_service_key_need_no_policy():
    function = """import { createClient } from "npm:@supabase/supabase-js";
const need = (name) => Deno.env.get(name);
const db = createClient(need("SUPABASE_URL"), need("SUPABASE_SERVICE_ROLE_KEY"));
Deno.serve(async () => { await db.from("notes").delete().lt("id", 5); });"""
    files = supabase_app(NOTES, OWN) | {"supabase/functions/tidy/index.ts": function}
    sql = sql_of(fixed(files, "rls-missing"))
    assert "for select" in sql
    assert "delete" not in sql


def test_a_column_that_the_sql_lacks_is_not_lost_to_a_list_of_grants():
    page = 'supabase.from("profiles").update({ nickname: form.name }).eq("id", user.id);'
    sql = sql_of(fixed(supabase_app(WALLETS, page), "rls-self-escalation"))
    assert "revoke update" not in sql
    assert "as restrictive for update" in sql


def test_a_waived_finding_is_left_alone():
    sql = f"-- checkyourself: ignore[rls-missing] Public on purpose\n{NOTES}"
    assert fixed(supabase_app(sql, OWN)).patch == ""


@pytest.mark.parametrize(
    ("condition", "ways"),
    [
        ("((a) OR (b and (c or d)))", (("a",), ("b", "c"), ("b", "d"))),
        ("n between 1 and 2 and t = ' or '", (("n between 1 and 2", "t = ' or '"),)),
        ("case when a or b then c end -- or d", (("case when a or b then c end",),)),
        ("(select a or b) or (c) = (d)", (("(select a or b)",), ("(c) = (d)",))),
    ],
)
def test_a_condition_is_cut_only_at_its_own_operators(condition, ways):
    assert alternatives(condition) == ways


MEMBERS = """
create table profiles (
  id uuid primary key references auth.users, name text, email text, verification_token text
);
alter table profiles enable row level security;
create policy shown on profiles for select using (true);
"""
NAMES = 'show(await supabase.from("profiles").select("id, name"));'


def test_a_token_is_withheld_with_the_personal_columns():
    assert "grant select (id, name) on" in sql_of(fixed(supabase_app(MEMBERS, OWN, public=NAMES)))


@pytest.mark.parametrize("secret", ["reset_token", "invite_code", "backup_codes", "pin_hash"])
def test_no_grant_names_a_secret(secret):
    shown = supabase_app(MEMBERS.replace("verification_token", secret), OWN, public=NAMES)
    assert "grant select (id, name) on" in sql_of(fixed(shown))
    sql = WALLETS.replace("bio text", f"bio text, {secret} text")
    edit = 'supabase.from("profiles").update({ bio: form.bio }).eq("id", user.id);'
    assert "grant insert (id, bio), update (bio) on" in sql_of(fixed(supabase_app(sql, edit)))
    written = sql_of(fixed(supabase_app(sql, edit.replace("bio", secret))))
    assert "as restrictive for update" in written
    assert secret not in written


def test_a_column_that_a_first_row_may_still_set_is_not_called_fixed():
    sql = WALLETS.replace("create policy own on profiles", "create policy e on profiles for update")
    sql += """create policy a on profiles for insert with check (auth.uid() = id);
    create function welcome() returns trigger language plpgsql security definer as
      $$ begin insert into profiles (id) values (new.id); return new; end $$;
    create trigger welcome after insert on auth.users for each row execute function welcome();"""
    page = 'supabase.from("profiles").insert({ id: user.id, credits: form.credits });'
    result = fixed(supabase_app(sql, page), "rls-self-escalation")
    assert result.patch == ""
    assert f"any `credits`, and closing that would refuse {AT_HOME}" in reasons(result)


def test_a_price_that_the_app_never_sends_is_closed_to_inserts_too():
    sql = """create table orders (
      id int primary key, user_id uuid not null references auth.users, total_amount numeric,
      stripe_session_id text
    );
    alter table orders enable row level security;
    create policy own on orders using (auth.uid() = user_id);"""
    sql += "create table cart_items (id int);"
    page = 'supabase.from("orders").insert({ id, user_id: user.id });'
    assert "total_amount is null" in sql_of(fixed(supabase_app(sql, page), "rls-self-escalation"))


def test_the_json_names_every_query_to_edit(repo):
    spend = 'supabase.from("profiles").update({ credits: 1 }).eq("id", user.id);\n'
    repo.commit(supabase_app(WALLETS, spend * 7))
    for command in ("scan", "fix"):
        said = json.dumps(repo.json(command))
        assert all(f"`src/pages/Home.tsx:{line}`" in said for line in range(4, 11))

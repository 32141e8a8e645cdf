"""Advice for an open handler suits its callers, and names its neighbours' check."""

from checkyourself.assess.causes import gathered
from tests.support.fixes import supabase_app
from tests.support.projects import findings_in

IDENTITY = "caller-supplied-identity"
FORGETS = """import { createClient } from "npm:@supabase/supabase-js";
const db = createClient(Deno.env.get("SUPABASE_URL"), Deno.env.get("SUPABASE_SERVICE_ROLE_KEY"));
Deno.serve(async (req) => {
  const { user_id } = await req.json();
  await db.from("devices").delete().eq("user_id", user_id);
  return new Response();
});"""
TRIGGER = """create function tell() returns trigger language plpgsql as $$ begin
  perform net.http_post(url := 'https://app.example/functions/v1/push'); return new; end $$;"""


def advice_for(*names, sql=TRIGGER, page=""):
    functions = {f"supabase/functions/{name}/index.ts": FORGETS for name in names}
    [finding] = gathered(findings_in(supabase_app(sql, page) | functions, IDENTITY))
    return finding.fix


def test_what_only_triggers_call_needs_a_secret_and_no_user():
    both = TRIGGER + TRIGGER.replace("tell", "ring").replace("push", "ring")
    for advice in (advice_for("push"), advice_for("push", "ring", sql=both)):
        assert "send a secret" in advice
        assert not any(words in advice for words in ("getUser", "signed-in", "session"))


def test_a_shared_cause_names_the_part_that_a_session_would_break():
    advice = advice_for("push", "forget")
    assert advice.startswith("Verify a session")
    assert "For `/functions/v1/push`, the job at" in advice
    assert "forget" not in advice


def test_what_a_page_calls_too_takes_either():
    advice = advice_for("push", page='await supabase.functions.invoke("push", { body: form });')
    assert "send a secret" in advice
    assert "getUser" in advice


def test_each_router_of_next_js_is_told_its_own_call():
    start = """import { getServerSession } from "next-auth";
import { PrismaClient } from "@prisma/client";
import { authOptions } from "@/lib/auth";
const db = new PrismaClient();
"""
    wipe = "await db.coupon.deleteMany();"
    pages = start + f"export default async function handler(req, res) {{ %s {wipe} }}"
    app = start + f"export async function DELETE() {{ %s {wipe} }}"
    check = "const session = await getServerSession(%s); if (!session) return %s;"
    files = {
        "package.json": '{"dependencies": {"next": "14", "next-auth": "4"}}',
        "lib/auth.ts": "export const authOptions = {};",
        "pages/api/a.ts": pages % (check % ("req, res, authOptions", "res.status(401).end()")),
        "pages/api/b.ts": pages % "",
        "app/api/c/route.ts": app % (check % ("authOptions", "new Response('', { status: 401 })")),
        "app/api/d/route.ts": app % "",
    }
    advice = {finding.path: finding.fix for finding in findings_in(files, "handler-no-auth")}
    assert "`getServerSession(req, res, authOptions)`" in advice["pages/api/b.ts"]
    assert "`getServerSession(authOptions)`" in advice["app/api/d/route.ts"]

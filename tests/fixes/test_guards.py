"""An open handler gets its neighbours' guard, and a removed guard is put back."""

import pytest

from tests.support.fixes import FIRST, after, fixed, reasons, supabase_app
from tests.support.notes import ROUTES, notes_app, route
from tests.support.projects import findings_in

NO_AUTH = "handler-no-auth"
NEXT = {
    "package.json": '{"dependencies": {"next": "15", "next-auth": "5", "@prisma/client": "6"}}',
    "lib/db.ts": """import { PrismaClient } from "@prisma/client";
export const db = new PrismaClient();
""",
    "lib/auth.ts": """import NextAuth from "next-auth";
export const { auth } = NextAuth({});
export const withUser = (handler) => async (req) =>
  (await auth()) ? handler(req) : new Response(null, { status: 401 });
""",
}
WIPE = "await db.coupon.deleteMany();\n  return Response.json({});"
WIPES = "async (req, res) => res.json(await db.coupon.deleteMany())"
OPEN_ROUTE = "app/api/coupons/all/route.ts"
OPEN_NEXT = {
    OPEN_ROUTE: f"""import {{ db }} from "../../../../lib/db";

export async function DELETE() {{
  {WIPE}
}}
"""
}
INLINE = {
    "app/api/me/route.ts": """import { auth } from "../../../lib/auth";
export async function GET(request: Request) {
  const started = Date.now();
  const session = await auth();
  if (!session) return Response.json({ url: request.url }, { status: 401 });
  return Response.json({ name: session.user.name, started });
}
"""
}
MODELS = """from sqlalchemy import Column, Integer
from sqlalchemy.orm import Session, declarative_base
class Coupon(declarative_base()):
    __tablename__ = "coupons"
    id = Column(Integer, primary_key=True)
db = Session()
"""
WIPE_PY = "    db.query(Coupon).delete()\n    db.commit()\n"
EDGE = "supabase/functions/notify/index.ts"
PREFLIGHT = """const cors = { "Access-Control-Allow-Origin": "*" };
Deno.serve(async (req) => {
  if (req.method === "OPTIONS") return new Response(null, { headers: cors });
  try {
"""
EDGE_FUNCTIONS = {
    "supabase/functions/me/index.ts": f"""
import {{ createClient }} from "npm:@supabase/supabase-js";
const db = createClient(Deno.env.get("SUPABASE_URL"), Deno.env.get("SUPABASE_ANON_KEY"));
{PREFLIGHT}    const {{ data }} = await db.auth.getUser(req.headers.get("Authorization"));
    if (!data.user) return new Response(null, {{ status: 401, headers: cors }});
    return Response.json(data.user.id);
  }} catch {{}}
}});
""",
    EDGE: f"""import {{ Resend }} from "npm:resend";
{PREFLIGHT}    const data = await req.json();
    await new Resend(Deno.env.get("KEY")).emails.send({{ to: data.to, html: data.html }});
  }} catch {{}}
}});
""",
}
INVOKE = 'await supabase.functions.invoke("notify");'

FORMS = {
    "middleware": (
        notes_app(
            route("/notes/:id", "door"),
            f'router.delete("/coupons", {WIPES});',
        ),
        ['router.delete("/coupons", door, async'],
    ),
    "a role for an admin's route": (
        notes_app(
            route("/notes/:id", "door"),
            route("/admin/notes/:id", "door", 'only("admin")'),
            f'router.delete("/admin/all", {WIPES});',
        ),
        ['router.delete("/admin/all", door, only("admin"), async'],
    ),
    "statements, their import and their parameter": (
        NEXT | OPEN_NEXT | INLINE,
        [
            'import { auth } from "../../../../lib/auth";\n\nexport',
            "DELETE(request: Request) {\n  const session = await auth();\n  if (!session) return",
        ],
    ),
    "a wrapper": (
        NEXT
        | OPEN_NEXT
        | {
            "app/api/me/route.ts": """import { withUser } from "../../../lib/auth";
export const GET = withUser(async (req) => Response.json({ url: req.url }));
"""
        },
        ["export const DELETE = withUser(async function DELETE() {", "\n});\n"],
    ),
    "after the preflight, in a block of its own": (
        supabase_app("", f"if (!user) return; {INVOKE}") | EDGE_FUNCTIONS,
        ["  try {\n    {\n      const db = createClient(", "      if (!data.user) return new"],
    ),
    "middleware that is required": (
        {
            "package.json": '{"dependencies": {"express": "4", "@prisma/client": "6"}}',
            "auth.js": """const jwt = require("jsonwebtoken");
exports.protect = (req, res, next) => { jwt.verify(req.headers.token, process.env.K); next(); };""",
            "app.js": """const app = require("express")();
const { protect } = require('./auth');
app.get("/me", protect, (req, res) => res.json({}));
app.use("/coupons", require("./routes/coupons"));""",
            "routes/coupons.js": f"""const {{ PrismaClient }} = require("@prisma/client");
const db = new PrismaClient(), router = require("express").Router();
router.delete("/", {WIPES});
module.exports = router;""",
        },
        ["const { protect } = require('../auth');\nconst db", '"/", protect, async'],
    ),
    "a part of the parameter": (
        {
            "package.json": '{"dependencies": {"@sveltejs/kit": "2", "@prisma/client": "6"}}',
            "lib/db.ts": NEXT["lib/db.ts"],
            "src/routes/me/+server.ts": """export const GET = async ({ locals }) => {
  if (!locals.user) return new Response(null, { status: 401 });
  return Response.json(locals.user);
};""",
            "src/routes/coupons/+server.ts": f"""import {{ db }} from "../../../lib/db";
export const DELETE = async ({{ request }}) => {{
  {WIPE}
}};""",
        },
        ["({ locals, request }) => {\n  if (!locals.user)"],
    ),
    "a decorator": (
        {
            "requirements.txt": "flask\nflask-login\nsqlalchemy\n",
            "models.py": MODELS,
            "app.py": f"""from flask import Flask
from flask_login import login_required
from models import Coupon, db
app = Flask(__name__)
@app.get("/me")
@login_required
def me():
    return "Hello"
@app.delete("/coupons")
def wipe():
{WIPE_PY}""",
        },
        ['@app.delete("/coupons")\n@login_required\ndef wipe'],
    ),
    "a dependency": (
        {
            "requirements.txt": "fastapi\npyjwt\nsqlalchemy\n",
            "models.py": MODELS,
            "auth.py": """import os, jwt
from fastapi import Header
def current_user(token: str = Header()):
    return jwt.decode(token, os.environ["KEY"], algorithms=["HS256"])
""",
            "main.py": """from fastapi import Depends, FastAPI
from auth import current_user
import coupons
app = FastAPI()
app.include_router(coupons.router)
@app.get("/me")
def me(user: dict = Depends(current_user)):
    return user
""",
            "coupons.py": f'''"""Coupons."""
from fastapi import APIRouter
from models import Coupon, db

router = APIRouter()
@router.delete("/coupons")
def wipe(soon: bool = False):
{WIPE_PY}''',
        },
        [
            "from auth import current_user\n",
            "from fastapi import APIRouter, Depends\n",
            "def wipe(soon: bool = False, user: dict = Depends(current_user)):",
        ],
    ),
    "a procedure": (
        {
            "package.json": '{"dependencies": {"@trpc/server": "11", "@prisma/client": "6"}}',
            "lib/db.ts": NEXT["lib/db.ts"],
            "router.ts": """import { initTRPC, TRPCError } from "@trpc/server";
import { db } from "./lib/db";
const t = initTRPC.create();
const open = t.procedure;
const signedIn = t.procedure.use(({ ctx, next }) => {
  if (!ctx.session?.user) throw new TRPCError({ code: "UNAUTHORIZED" });
  return next();
});
export const router = t.router({
  me: signedIn.query(({ ctx }) => ctx.session.user),
  wipe: open.mutation(() => db.coupon.deleteMany()),
});
""",
        },
        ["wipe: signedIn.mutation("],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_open_handler_gets_the_guard_as_its_neighbours_have_it(form):
    files, expected = FORMS[form]
    result = fixed(files, NO_AUTH)

    [file] = result.files
    for text in expected:
        assert text in file.after.decode()
    assert "started" not in result.patch
    assert findings_in(after(files, result), NO_AUTH) == []


CRON = """select cron.schedule('x', '* * * * *',
  $$ select net.http_post('https://example.invalid/functions/v1/notify') $$);"""
OBJECTIONS = {
    "cron calls it": (supabase_app(CRON), f"the job at `{FIRST}:2` calls it with no user"),
    "another function calls it": (
        supabase_app("")
        | {"supabase/functions/sweep/index.ts": f"Deno.serve(async () => {{ {INVOKE} }});"},
        "It needs a shared secret",
    ),
    "a public page calls it": (supabase_app("", public=INVOKE), "`src/pages/Landing.tsx:4`"),
    "only one button of the page asks for a user": (
        supabase_app("", f"const buy = () => {{ if (!user) return; }}; {INVOKE}"),
        "Is that for visitors?",
    ),
    "the page sends no token": (
        supabase_app("", "if (!user) return; await fetch(`${base}/functions/v1/notify`);"),
        "`src/pages/Home.tsx:4` sends none",
    ),
    "it is set up for callers with no token": (
        supabase_app("") | {"supabase/config.toml": "[functions.notify]\nverify_jwt = false\n"},
        "need a secret instead",
    ),
    "only administrators call it, and no neighbour tests for one": (
        supabase_app("", admin=INVOKE),
        "tests for an administrator",
    ),
}


@pytest.mark.parametrize("name", OBJECTIONS)
def test_a_guard_that_would_refuse_a_rightful_caller_is_not_offered(name):
    files, reason = OBJECTIONS[name]
    result = fixed(files | EDGE_FUNCTIONS, NO_AUTH)
    assert result.patch == ""
    assert reason in reasons(result)


def test_the_advice_for_a_function_that_cron_calls_is_a_secret():
    [finding] = findings_in(supabase_app(CRON) | EDGE_FUNCTIONS, NO_AUTH)
    assert "secret" in finding.fix
    assert "getUser" not in finding.fix


def test_a_guard_that_only_trades_one_finding_for_another_is_not_offered():
    files = notes_app(route("/notes/:id", "door"), route("/drafts/:id"))
    result = fixed(files, NO_AUTH)
    assert result.patch == ""
    assert "a scan reports a new finding" in reasons(result)


GUARDED = f"""import {{ auth }} from "../../../../lib/auth";
import {{ db }} from "../../../../lib/db";

export async function DELETE() {{
  const session = await auth();
  if (session?.user.role !== "admin") return new Response(null, {{ status: 403 }});
  {WIPE}
}}
"""
LINES = GUARDED.splitlines(keepends=True)


@pytest.mark.parametrize(
    "head",
    [
        "".join(LINES[1:4] + LINES[6:]),
        GUARDED.replace("  if (session", "  // if (session"),
        GUARDED.replace('session?.user.role !== "admin"', "!session?.user"),
    ],
    ids=["deleted with its import", "commented out", "weakened"],
)
def test_a_removed_guard_is_put_back_and_other_work_is_kept(head):
    more = "export const dynamic = 'force-dynamic';\n"
    result = fixed(NEXT | {OPEN_ROUTE: head + more}, base=NEXT | {OPEN_ROUTE: GUARDED})
    assert [file.after.decode() for file in result.files] == [GUARDED + more]
    assert result.advice == ()


def test_removed_middleware_and_a_removed_filter_are_put_back():
    base = notes_app(route("/notes/:id", "door"))
    result = fixed(notes_app(route("/notes/:id")), base=base)
    assert [file.after.decode() for file in result.files] == [base[ROUTES]]


def test_a_line_that_took_a_check_s_place_is_replaced_and_not_kept_after_it():
    verified = "  const event = stripe.webhooks.constructEvent(body, req.headers.sig, key);\n"
    hook = """import Stripe from "stripe";
import { db } from "../../../../lib/db";
const key = process.env.KEY, stripe = new Stripe(key);
export async function POST(req) {
  const body = await req.text();
%s  await db.order.update({ where: { id: event.data.object.id }, data: { paid: true } });
}
"""
    base, head = (
        NEXT | {OPEN_ROUTE: hook % line}
        for line in (verified, "  const event = JSON.parse(body);\n")
    )
    assert after(head, fixed(head, base=base)) == base


def test_an_edit_that_also_does_other_work_is_not_undone():
    rewritten = (
        "  const { id } = await lookUp(cache, options), session = await auth(); if (session) {\n"
    )
    head = "".join([*LINES[:4], rewritten, *LINES[6:-1], "  }\n}\n"])
    result = fixed(NEXT | {OPEN_ROUTE: head}, base=NEXT | {OPEN_ROUTE: GUARDED})
    assert result.patch == ""
    assert "also does other work" in reasons(result)


def test_a_firebase_condition_is_put_back():
    rules = """service cloud.firestore { match /databases/{d}/documents {
  match /notes/{id} {
    allow read, write: if %s;
  }
} }
"""
    tests = (
        "request.auth != null && request.auth.uid == resource.data.owner",
        "request.auth != null",
    )
    base, head = ({"firestore.rules": rules % test} for test in tests)
    assert after(head, fixed(head, base=base)) == base


def test_a_widened_policy_is_put_back_by_a_new_migration():
    sql = """create table notes (id int, user_id uuid not null);
alter table notes enable row level security;
create policy own on notes for select using (auth.uid() = user_id);"""
    wider = {"supabase/migrations/20250102000000_b.sql": "alter policy own on notes using (true);"}
    [file] = fixed({FIRST: sql} | wider, base={FIRST: sql}).files
    assert file.before is None
    assert "using (auth.uid() = user_id);\n\n-- To roll back" in file.after.decode()


def test_with_a_base_older_findings_are_left_alone():
    files = FORMS["middleware"][0]
    assert fixed(files | {"README.md": "New"}, base=files).patch == ""
